"""A clock that the recorder burnt into the picture: where it skips, stalls or runs back."""

from collections.abc import Iterator

import numpy as np

from fzip.examiners.base import Examiner, Finding, Kind, Nature, Opinion, Run
from fzip.examiners.clock.breaks import Break, find_breaks
from fzip.examiners.clock.dates import with_days
from fzip.examiners.clock.face import HALF_DAY, Reading, gain
from fzip.examiners.clock.interruptions import find_interruptions
from fzip.examiners.clock.rate import odd_rate
from fzip.examiners.clock.reader import Place, find_clocks, follow, regular_rows
from fzip.examiners.text.layout import box_in_footage
from fzip.examiners.text.lines import read_text
from fzip.features.text_frames import READING_SIDE_PIXELS, frames_to_read
from fzip.features.video import Feature, VideoFeatures

# New digits look to other examiners like a patch that pops in.
_NEW_DIGITS = frozenset({Nature.FLICKER, Nature.POP})
CLOCK_SKIPS = Kind(
    "clock_skips",
    "The clock in the picture skips ahead, as if a stretch were missing",
    "a recorder that runs only on motion, a change of camera or a clock being set",
    explains=_NEW_DIGITS,
    run=Run(3, 60.0, "Such a run is usual in a recorder that runs only on motion."),
    question="cut",
)
CLOCK_STALLS = Kind(
    "clock_stalls",
    "The clock in the picture stands still while the video runs on",
    "a stalled stream, a paused player or slow motion",
    run=Run(3, 60.0, "Such a run is usual in a stream that stalls."),
    question="cut",
)
CLOCK_RUNS_BACK = Kind(
    "clock_runs_back",
    "The clock in the picture goes back, as if a stretch were repeated, moved or reversed",
    "a replay, a change of camera or a clock being set",
    explains=_NEW_DIGITS,
    question="cut",
)
CLOCK_PACE = Kind(
    "clock_pace",
    "The video plays at another speed than the clock in its picture, as in a time-lapse, in slow "
    "motion or from a recorder that writes the wrong frame rate",
)

STRENGTH = 3.0  # of every break: a clock that was read either breaks or does not
MAX_CLOCKS_TRIED = 2
MAX_RATE_WITH_BREAKS = 2.5  # a faster video is a time-lapse, in which uneven steps are usual
MAX_FULLY_FOLLOWED_FRAMES = 3000  # in a longer clip, the frames between readings are not fetched
LINE_HEIGHT_PIXELS = 40  # a frame in which the clock is larger is fetched at a smaller size
MAX_REFINED_SECONDS = 1.5  # between two readings, in which the exact frame of a jump is sought


class Clock(Examiner):
    name = "clock"
    version = 2
    looks_for = "a burnt-in clock that skips, stalls or runs back"
    kinds = CLOCK_SKIPS, CLOCK_STALLS, CLOCK_RUNS_BACK, CLOCK_PACE
    needs = Feature.SEQUENCE | Feature.TEXT

    def examine(self, features: VideoFeatures) -> Opinion:
        # The whole frame is read, since many recorders put their clock in a bar beside the footage.
        lines = read_text(features.text_cache, frames_to_read(features.frames), features.footage)
        places = find_clocks(lines)
        if not places:
            return Opinion(skipped="no running clock was found in the picture")
        for place in places[:MAX_CLOCKS_TRIED]:
            if (findings := _findings(features, place)) is not None:
                return Opinion(findings)
        return Opinion(skipped="the clock in the picture is illegible, or does not run steadily")


def _findings(features: VideoFeatures, place: Place) -> list[Finding] | None:
    """None unless there is a running clock at this place."""
    regular = regular_rows(features.frames["time"])
    rows = np.arange(len(features)) if len(features) <= MAX_FULLY_FOLLOWED_FRAMES else regular
    wanted = set(regular.tolist())
    readings = list(follow(_crops(features, place, rows), wanted))
    rate = odd_rate([reading for reading in readings if reading.row in wanted])
    notes = [_pace_finding(features, place, rate)] if rate else []
    if rate and rate > MAX_RATE_WITH_BREAKS:
        return notes
    if rate:  # breaks are sought in the clock's own seconds
        readings = [reading._replace(time=reading.time * rate) for reading in readings]
    evenly = [reading for reading in readings if reading.row in wanted]
    if (breaks := find_breaks(evenly)) is None:
        return notes or None
    breaks = with_days(breaks, readings)
    breaks += [odd for odd in find_interruptions(readings) if not _is_known(odd, breaks)]
    return notes + [_break_finding(features, place, found, rate or 1.0) for found in breaks]


def _is_known(interruption: Break, breaks: list[Break]) -> bool:
    start, end = interruption.first.row, interruption.last.row
    return any(other.first.row <= end and start <= other.last.row for other in breaks)


def _crops(
    features: VideoFeatures, place: Place, rows: np.ndarray
) -> Iterator[tuple[int, float, np.ndarray]]:
    size = features.video.info.width, features.video.info.height
    left, top, right, bottom = place.box.in_pixels(*size)
    line_height = max(1, min(right - left, bottom - top))
    side = min(READING_SIDE_PIXELS, round(max(size) * LINE_HEIGHT_PIXELS / line_height))
    rows = rows[~features.frames["damaged"][rows]]
    frames = features.video.select(features.frames["index"][rows], side)
    for row, frame in zip(rows.tolist(), frames, strict=True):
        yield row, float(features.frames["time"][row]), place.crop(frame.rgb)


def _pace_finding(features: VideoFeatures, place: Place, rate: float) -> Finding:
    speed = f"{rate:,.0f}" if rate >= 10 else f"{rate:.2g}"
    detail = f"By that clock, it plays about {speed} times as fast as it was recorded."
    cues = {"clock_rate": rate}
    box = box_in_footage(place.box, features.footage)
    return Finding(CLOCK_PACE, 0, len(features) - 1, box=box, cues=cues, detail=detail)


def _break_finding(features: VideoFeatures, place: Place, found: Break, rate: float) -> Finding:
    times = features.frames["time"]
    first, last = found.first, found.last
    kind = CLOCK_SKIPS if found.gain > 0 else CLOCK_RUNS_BACK
    if found.kind == "jump":
        first, last = _nearest_readings(features, place, found, rate)
    start, end = first.row, last.row
    seconds = f"{times[end] - times[start]:.2f} s"
    detail = f"It goes from {first.text} to {last.text} over {seconds} of video."
    match found.kind:
        case "jump":
            start += 1
            if abs(found.gain) >= HALF_DAY and found.first.date != found.last.date:
                detail += f" Its date goes from {found.first.date} to {found.last.date}."
        case "interruption":
            end -= 1
            detail = f"It shows {first.text}, and after {seconds} it returns to {last.text}."
        case "stall":
            kind = CLOCK_STALLS
            if first.digits == last.digits:
                detail = f"It shows {first.text} over {seconds} of video."
    cues = {"seconds_gained": found.gain}
    return Finding(
        kind, start, end, STRENGTH, box_in_footage(place.box, features.footage), cues, detail
    )


def _nearest_readings(
    features: VideoFeatures, place: Place, jump: Break, rate: float
) -> tuple[Reading, Reading]:
    """The last legible frame before a jump, and the first after it."""
    before = jump.first
    if jump.last.time - before.time > MAX_REFINED_SECONDS * rate:
        return before, jump.last
    rows = range(before.row + 1, jump.last.row)
    for reading in follow(_crops(features, place, np.array(rows, int)), rows):
        reading = reading._replace(time=reading.time * rate)
        off_before, off_after = abs(gain(jump.first, reading)), abs(gain(reading, jump.last))
        has_new_date = reading.date == jump.last.date != jump.first.date and reading.date != ""
        if off_after < 1 and (off_before >= 1 or has_new_date):
            return before, reading
        if off_before < 1:
            before = reading
    return before, jump.last
