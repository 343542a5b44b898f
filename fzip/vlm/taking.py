"""Which frames a VLM is shown, and why each is."""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import reduce
from heapq import nlargest

import numpy as np

from fzip.common.geometry import Box, peak_region
from fzip.common.spool import Rows
from fzip.config import Config
from fzip.judgement.events import Event, ranked
from fzip.judgement.judge import Judgement

_SOON = 0.25  # seconds after an event within which any frame shows how it ended
_ADDED_PER_USUAL, _LEAST_ADDED = 2, 6  # frames: a busy clip costs at most three times a quiet one
# A place's score above that of both its neighbours in time. Nearly every pasted patch passes this,
# even where no event is raised, and ordinary video does about once in two seconds.
_SPIKE = 5.0
_SPIKES = 2  # a patch comes and goes


@dataclass(frozen=True)
class Focus:
    """Where an event shows best. All of its frames keep that place, so they can be compared."""

    row: int
    box: Box | None


@dataclass(frozen=True)
class Taken:
    row: int  # of the exhibit
    reason: str
    focus: Focus | None = None


@dataclass(frozen=True)
class _Wish:
    """For a frame, unless one of the rows `enough` is taken anyway."""

    frame: Taken
    enough: range = range(0)


def usual_reason(config: Config) -> str:
    return "named by --frames" if config.take else "even sampling"


def take_frames(judgement: Judgement, planned: list[int], config: Config) -> list[Taken]:
    """The frames with the indices `planned`, and those that show the events. These come first."""
    clock = judgement.exhibit.clock
    rows = np.flatnonzero(np.isin(clock["index"], planned)).tolist()
    usual = [Taken(row, usual_reason(config)) for row in rows]
    limit = min(config.max_frames or len(clock), config.budget or len(clock))
    wishes = _wishes(judgement, rows) if config.sampling == "evidence" else iter(())
    most_added = max(_LEAST_ADDED, _ADDED_PER_USUAL * len(rows)) * (not config.take)
    taken: dict[int, Taken] = {}
    for wish in wishes:
        is_affordable = wish.frame.row in rows or len(taken.keys() - set(rows)) < most_added
        if len(taken) < limit and is_affordable and not any(row in wish.enough for row in taken):
            taken.setdefault(wish.frame.row, wish.frame)
    spare = [frame for frame in usual if frame.row not in taken]
    room = limit - len(taken)
    taken |= {frame.row: frame for frame in _filling_gaps(spare, list(taken), room)}
    return [taken[row] for row in sorted(taken)]


def _wishes(judgement: Judgement, usual: list[int]) -> Iterator[_Wish]:
    """The most needed first: every event is shown once before any is shown three times."""
    clock, events = judgement.exhibit.clock, ranked(judgement.events)
    placed = [(e, _span(e, clock)) for e in events if e.suspicious or e.box]
    shown = [(e, span, _focus(judgement, e, span, usual)) for e, span in placed]
    suspicious = [item for item in shown if item[0].suspicious]
    for event, _, focus in suspicious:
        yield _Wish(Taken(focus.row, f"during {event.kind}", focus))
    for focus in (spikes := _spikes(judgement.score, clock["damaged"])):
        yield _Wish(Taken(focus.row, "sudden peak of the score", focus))
    for event, span, focus in suspicious:
        if span.start > 0:
            yield _Wish(Taken(span.start - 1, f"before {event.kind}", focus))
        if span.stop < len(clock):
            soon = int(clock["time"].searchsorted(clock["time"][span.stop] + _SOON))
            yield _Wish(Taken(span.stop, f"after {event.kind}", focus), range(span.stop, soon))
    # A pasted patch can pass for a caption or a flash, so what has a place is shown once.
    for event, _, focus in shown[len(suspicious) :]:
        yield _Wish(Taken(focus.row, f"during {event.kind}", focus))
    for focus in spikes:  # what vanished at a peak is only in the frame before it
        yield _Wish(Taken(focus.row - 1, "before a sudden peak of the score", focus))


def _spikes(score: Rows, damaged: np.ndarray) -> list[Focus]:
    """The sharpest few, which may lie under every examiner's threshold."""

    def rise(row: int) -> np.ndarray:
        before, now, after = score[row - 1 : row + 2]
        return now - np.maximum(before, after)

    heights = {row: rise(row).max() for row in range(1, len(score) - 1) if not damaged[row]}
    rows = [row for row in nlargest(_SPIKES, heights, heights.__getitem__) if heights[row] > _SPIKE]
    return [Focus(row, Box.around(peak_region(rise(row)))) for row in rows]


def _span(event: Event, clock: np.ndarray) -> range:
    return range(*clock["index"].searchsorted([event.start_frame, event.end_frame + 1]).tolist())


def _focus(judgement: Judgement, event: Event, span: range, usual: list[int]) -> Focus:
    """Its frame with the highest score. An event that lasts is seen in the usual frames."""
    box = None
    if event.box:
        box = Box(*np.divide(event.box, judgement.exhibit.size * 2).tolist())
    window = box.window(judgement.score.shape[1:]) if box else ()
    rows = [row for row in usual if row in span] or span
    return Focus(max(rows, key=lambda row: judgement.score[row][window].max(initial=-np.inf)), box)


def _filling_gaps(frames: list[Taken], taken: list[int], room: int) -> list[Taken]:
    """As many as there is room for, each as far as can be from all that are taken before it."""
    if len(frames) <= room:
        return frames
    rows, chosen = np.array([frame.row for frame in frames]), []
    gaps = reduce(np.minimum, (np.abs(rows - row) for row in taken), np.full(len(rows), np.inf))
    for _ in range(room):
        chosen.append(frames[best := int(gaps.argmax())])
        gaps = np.minimum(gaps, np.abs(rows - rows[best]))
    return chosen
