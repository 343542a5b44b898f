"""What is reported, and the words for each kind of event."""

from collections.abc import Iterable
from dataclasses import dataclass, field


@dataclass(frozen=True)
class Event:
    """A break in continuity. `strength` is in thresholds: at 1 it is just worth reporting."""

    kind: str
    suspicious: bool
    start_frame: int
    end_frame: int
    start_time: float
    end_time: float
    box: tuple[int, int, int, int] | None
    strength: float
    explanation: str
    cues: dict[str, float] = field(default_factory=dict)


@dataclass(frozen=True)
class Candidate:
    """What a detector saw, in rows of the results, before it is held against a threshold."""

    kind: str
    start: int
    end: int
    value: float = 1.0  # on the scale of its kind's threshold; ordinary kinds have none
    box: tuple[float, float, float, float] | None = None  # in fractions of the frame
    cues: dict[str, float] = field(default_factory=dict)


@dataclass(frozen=True)
class Kind:
    explanation: str
    threshold: str | None = None  # its name in a calibration; None for what is not suspicious


KINDS = {
    "region_appears": Kind(
        "Part of the picture appears between two frames with no motion leading to it, which a "
        "screen or lamp switching on, a very fast object or an inset picture can also cause.",
        "region",
    ),
    "region_vanishes": Kind(
        "Part of the picture vanishes between two frames with no motion taking it away, which a "
        "screen or lamp switching off, a very fast object or an inset picture can also cause.",
        "region",
    ),
    "region_inconsistent": Kind(
        "A region keeps changing in a way that its surroundings do not, which water, smoke, "
        "reflections, fast limbs or heavy compression can also cause.",
        "map",
    ),
    "region_shakes": Kind(
        "A patch shakes back and forth against the scene around it, which a vibrating part, hot "
        "air or an animated overlay can also cause.",
        "shake",
    ),
    "frames_missing": Kind(
        "The scene jumps as if frames were missing, which a recorder dropping frames, a knock to "
        "the camera or an ordinary jump cut can also cause.",
        "jump",
    ),
    "frames_foreign": Kind(
        "The scene is interrupted by frames that do not belong to it, which something passing "
        "right before the lens or a deliberate flash cut can also cause.",
        "jump",
    ),
    "frames_reversed": Kind(
        "A stretch of frames joins its neighbours only if played backwards, which a replay "
        "effect can also cause.",
        "jump",
    ),
    "frames_frozen": Kind(
        "A moving scene stops dead and then moves on, which a stalled stream, a busy recorder or "
        "a deliberate freeze-frame can also cause.",
        "freeze",
    ),
    "frames_looped": Kind(
        "A stretch of moving frames repeats an earlier one, which a replay, an animation or a "
        "machine's exact cycle can also cause.",
        "loop",
    ),
    "scene_cut": Kind("The picture changes to another shot, as in any edited video."),
    "fade": Kind("The picture fades or dissolves, an ordinary transition."),
    "flash": Kind("The brightness changes but the content does not, as with a flash or a lamp."),
    "key_frame_pulse": Kind("Fine detail shifts on a key frame, as compression makes it do."),
    "frame_rate_conversion": Kind(
        "Frames repeat or are skipped again and again, as after a change of frame rate."
    ),
    "timestamp_gap": Kind(
        "The timestamps skip ahead, as when a recorder drops frames or varies its rate."
    ),
    "caption_or_logo": Kind(
        "Text or a flat graphic comes, goes or scrolls, as captions, tickers and logos do."
    ),
    "object_enters": Kind(
        "Something comes into view over several frames, as when it walks in or out from cover."
    ),
    "decoder_damage": Kind("The file is damaged here, so these frames were not examined."),
}


def ranked(events: Iterable[Event]) -> list[Event]:
    """Suspicious ones first, then the stronger, then the earlier."""
    return sorted(events, key=lambda e: (not e.suspicious, -e.strength, e.start_frame))
