"""What a file says of itself, in words."""

from collections.abc import Iterator

from fzip.common.text import count
from fzip.media.facts.model import Credentials, FileFacts, KeyFrames, Track

_INTEGRITY = {
    "intact": "intact: the bytes are as they were signed",
    "altered": "altered: the file was changed after it was signed",
    "unreadable": "unreadable: present, but they cannot be checked",
}
_DOUBTS = {
    "signingCredential.untrusted": "on no trust list that you gave",
    "signingCredential.expired": "the certificate has expired",
}

Row = tuple[str, str | None, bool]  # a label, its text, and whether it deserves attention


def origin_rows(facts: FileFacts) -> Iterator[Row]:
    """When, where and with what it was made, and who vouches for that."""
    place = f"{at.latitude:.6f}, {at.longitude:.6f}" if (at := facts.location) else None
    yield "created", facts.created, False
    yield "location", "withheld" if facts.location_withheld else place, False
    yield "device", facts.device, False
    yield "software", facts.software, False
    for declaration in facts.declarations:
        yield "generated", f"declared by its {declaration.source}: {declaration.words}", True
    if not facts.declarations:
        yield "generated", "not declared", False
    if facts.credentials:
        yield from _credentials(facts.credentials)
    else:
        yield "credentials", "none", False


def layout_rows(facts: FileFacts) -> Iterator[Row]:
    """How it is built."""
    yield (
        "container",
        f"{facts.container} ({facts.brand})" if facts.brand else facts.container,
        False,
    )
    for track in facts.streams:
        yield track.type, _track(track), False
    if facts.key_frames:
        yield "encoder", facts.encoder, False
        yield "key frames", _key_frames(facts.key_frames), False
    for odd in facts.inconsistencies:
        yield "inconsistent" if odd.suspicious else "noted", odd.detail, odd.suspicious
    if facts.truncated:
        yield "partial", "the file is truncated", True
    for part in facts.unread:
        yield "unreadable", part, True


def _credentials(credentials: Credentials) -> Iterator[Row]:
    yield "credentials", _INTEGRITY[credentials.integrity], credentials.integrity != "intact"
    if credentials.signer:
        doubts = "; ".join(words for code, words in _DOUBTS.items() if code in credentials.failures)
        trust = "trusted" if credentials.trusted else f"not trusted: {doubts}".rstrip(": ")
        yield "  signer", f"{credentials.signer} ({trust})", False
        yield "  signed", credentials.signed, False
    for claim in credentials.claims:
        yield "  claims", claim, False
    for failure in credentials.failures:
        if failure not in _DOUBTS:
            yield "  failed", failure, False


def _track(track: Track) -> str:
    parts = [
        track.codec,
        track.width and f"{track.width}x{track.height}",
        track.sample_rate and f"{track.sample_rate} Hz",
        track.channels and count(track.channels, "channel"),
        track.duration and f"{track.duration:.2f} s",
    ]
    return ", ".join(str(part) for part in parts if part)


def _key_frames(keys: KeyFrames) -> str:
    text = f"{keys.count:,} in {'' if keys.whole else 'the first '}{count(keys.frames, 'frame')}"
    if keys.interval:
        return f"{text}, one in every {keys.interval}"
    return f"{text}, up to {keys.longest} apart" if keys.count > 1 else text
