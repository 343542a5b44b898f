"""Ask each reader, and put their answers together."""

from collections.abc import Iterator
from contextlib import contextmanager
from datetime import UTC, datetime

from fzip.media.facts import inconsistencies as odd
from fzip.media.facts import tags as meaning
from fzip.media.facts.credentials import CARRIERS, read_credentials, read_trust_list
from fzip.media.facts.generation import declarations
from fzip.media.facts.layout import Layout, read_layout
from fzip.media.facts.mediainfo import mediainfo_tags
from fzip.media.facts.model import Date, Declaration, FileFacts
from fzip.media.facts.pictures import picture_tags
from fzip.media.facts.untrusted import tame
from fzip.media.facts.xmp import xmp_tags
from fzip.media.reader import Video, list_images


def gather_facts(video: Video, *, trust_list: str | None, location: bool) -> FileFacts:
    """Of the whole file, whatever range is examined. A folder of frames gives its first one's."""
    trust = read_trust_list(trust_list)
    path = list_images(video.path)[0] if video.path.is_dir() else video.path
    unread: list[str] = []
    layout, credentials, declared = Layout(), None, list[Declaration]()
    with _reading("container", unread):
        layout = read_layout(path, video.info.stream)
    tags = dict(layout.tags)
    with _reading("tags", unread):
        if layout.is_image:
            tags |= picture_tags(path, video.info.codec)
        else:
            tags |= mediainfo_tags(path, layout.format, video.info.stream)
    with _reading("XMP", unread):
        tags |= xmp_tags(tags["xmp"]) if tags.get("xmp") else {}
    with _reading("Content Credentials", unread):
        if layout.format in CARRIERS:
            credentials, declared = read_credentials(path, trust)

    declared = list(dict.fromkeys([*declared, *declarations(tags)]))
    dates = meaning.dates(tags)
    if credentials and credentials.signed:
        dates.append(Date(stage="signed", source="time of signing", value=credentials.signed))
    facts = FileFacts(
        created=next((date.value for date in dates if date.stage in {"recorded", "written"}), None),
        location=meaning.location(tags) if location else None,
        device=meaning.device(tags),
        software=meaning.software(tags, credentials.generator if credentials else None),
        declares_generated=bool(declared),
        credentials=credentials,
        declarations=declared,
        inconsistencies=[
            *odd.hidden_frames(layout, video.info.fps),
            *(() if layout.truncated else odd.unequal_lengths(layout.picture, layout.tracks)),
            *odd.odd_dates(dates, datetime.now(UTC)),
            *odd.key_frame_breaks(layout),
        ],
        dates=dates,
        container=tags.get("mediainfo:format") or _name(layout),
        brand=tags.get("major_brand", "").strip() or None if layout.format == "mov" else None,
        encoder=tags.get("mediainfo:video_encoder") or tags.get("video:encoder"),
        streams=layout.tracks,
        key_frames=odd.key_frame_pattern(layout),
        truncated=layout.truncated,
        location_withheld=not location,
        unread=unread,
    )
    return FileFacts(**tame(facts.model_dump(), location=location))


@contextmanager
def _reading(part: str, unread: list[str]) -> Iterator[None]:
    """The libraries raise nearly anything at a broken tag, which must not cost other facts."""
    try:
        yield
    except Exception as error:
        unread.append(f"{part}: {str(error) or type(error).__name__}")


def _name(layout: Layout) -> str | None:
    is_heif = layout.is_image and layout.format == "mov"
    return "HEIF" if is_heif else layout.format.removesuffix("_pipe").upper() or None
