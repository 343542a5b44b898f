"""A plain paragraph that an analyst can quote."""

from fzip.answers.events import Check, Event, in_words, ranked, when
from fzip.answers.judge import Judgement
from fzip.common.geometry import WHOLE_FRAME
from fzip.common.text import count, listed, some, timecode
from fzip.examiners.text.examiner import GENERATOR_MARK
from fzip.features.video import Feature, VideoFeatures
from fzip.media.facts.terms import in_plain_words

NEVER_CHECKED = ["who or what is shown", "whether a face was swapped", "whether the tags are true"]


def write_assessment(
    features: VideoFeatures,
    judgement: Judgement,
    limits: list[str],
    bound: tuple[float, float] | None,
    *,
    with_alarm_rate: bool = True,
) -> str:
    """`bound` is minutes of footage and the false alarms a minute that they support."""
    checks = judgement.checks
    if features.is_scanned:
        sentences = [f"fzip examined {_examined(features)}."]
    else:
        sentences = [
            "fzip read only the file's tags and layout, and looked at no picture.",
            f"The file holds {_examined(features)}.",
        ]
    if features.footage != WHOLE_FRAME:
        sentences.append(
            "The footage fills only a part of the frame, and the rest was not examined."
        )
    if has_searched := any(check.status == "ran" for check in checks.values()):
        sentences += _what_the_file_says(features) + _what_was_found(judgement.events, features)
    if limits:
        sentences.append(f"The result is inconclusive because {listed(limits)}.")
    if bound and features.measured and with_alarm_rate:
        sentences.append(
            f"On {bound[0]:.3g} minutes of ordinary footage, these checks raised "
            f"under {bound[1]:g} false alarms a minute; other footage can give more."
        )
    if bound is None and has_searched and features.measured:
        sentences.append("No calibration holds here, so the false-alarm rate is unknown.")
    return " ".join([*sentences, f"Not checked: {'; '.join(_not_checked(features, checks))}."])


def _not_checked(features: VideoFeatures, checks: dict[str, Check]) -> list[str]:
    skipped = {name: check for name, check in checks.items() if check.status == "skipped"}
    if not (features.is_file and features.facts.credentials):
        skipped.pop("credentials", None)  # there is nothing to check

    parts = []
    if aperture := features.video.info.aperture:
        parts.append(f"the {aperture.hidden_share:.0%} of the stored picture that is hidden")
    for check in skipped.values():
        if features.is_still and check.reason == features.lacks(Feature.SEQUENCE):
            parts.append("signs that only a moving picture can show")
        else:
            parts.append(check.looks_for)
    return list(dict.fromkeys(parts + NEVER_CHECKED))


def _examined(features: VideoFeatures) -> str:
    info, coverage = features.video.info, features.sampler.coverage
    size = f"{info.width}x{info.height}"
    if features.is_still:
        return f"one still image of {size}"
    share = f"{len(features):,} of " if len(features) < coverage.frames else ""
    span = f"from {timecode(coverage.start_time)} to {timecode(coverage.end_time)}"
    damage = ", which is all that this damaged file yields" if features.sampler.is_partial else ""
    return f"{share}{count(coverage.frames, 'frame')} of {size}, {span}{damage}"


def _what_the_file_says(features: VideoFeatures) -> list[str]:
    if not features.is_file:
        return []
    facts, sentences = features.facts, []
    if (capture := facts.screen_capture) and capture.tagged:
        sentences.append(f"It is a {capture.kind}, so its date is not that of what it shows.")
    if (credentials := facts.credentials) and credentials.integrity == "intact":
        signer = f'"{credentials.signer}"' if credentials.signer else "an unnamed signer"
        tool = f" with {credentials.generator}" if credentials.generator else ""
        sentences.append(f"Its Content Credentials are intact, and were signed{tool} by {signer}.")
        if not credentials.trusted:
            sentences.append("No trust list that was given confirms the signer.")
    if facts.declarations:
        words = in_plain_words(facts.declarations[0].words)
        sentences.append(f"The file says that it was generated ({words}).")
    return sentences


def _what_was_found(events: list[Event], features: VideoFeatures) -> list[str]:
    def named(event: Event) -> str:
        rows = features.frames["index"].searchsorted([event.start_frame, event.end_frame])
        return in_words(event.kind, when(features.frames, *rows.tolist()))

    sentences = []
    if cuts := [timecode(event.start_time) for event in events if event.kind == "scene_cut"]:
        sentences.append(f"fzip found {count(len(cuts), 'scene cut')}, at {some(cuts)}.")
    if suspicious := [named(event) for event in ranked(events) if event.suspicious]:
        sentences.append(
            f"fzip marks {count(len(suspicious), 'event')} for review: {some(suspicious)}. Such "
            "events can have innocent causes, and none is proof of tampering."
        )
        if marks := [event for event in events if event.kind == GENERATOR_MARK.name]:
            sentences.append(marks[0].explanation)
    else:
        sentences.append("fzip found nothing to review, which does not rule out editing.")
    return sentences
