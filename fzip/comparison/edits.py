"""Read the edits off the stretches: what was removed, inserted, moved or retimed."""

import numpy as np

from fzip.common.series import runs
from fzip.common.text import count
from fzip.comparison.reel import Reel
from fzip.comparison.result import Difference, Span
from fzip.comparison.stretch import Stretch

_SAME_SPEED = 0.005  # 30 frames a second taken for 29.97 is well within it
_RELABELLED = 1.26  # 24 frames a second played as 30 is a new rate; more is a new speed
_MIN_DRIFT = 2  # frames that a stretch must gain or lose to count as retimed
_PAUSE = 2.5  # of B's periods between two frames: more than an uneven frame rate leaves
_MISSED = 1.0  # of excess distance: a frame in such a pause that was no mere repeat
_FROZEN = 0.1  # of full speed
_AS_GOOD = 0.15  # of cost: another place for a join that is this close cannot be ruled out
EXACT = 2  # frames within which a join counts as placed


def overall_speed(stretches: list[Stretch]) -> float:
    """1, unless the copy plays A's very frames at a slightly different rate."""
    main = max(stretches, key=len)
    one_to_one = main.likeness.b.period / main.likeness.a.period
    drift = abs(main.speed - one_to_one) * len(main)
    relabelled = drift < _MIN_DRIFT and 1 / _RELABELLED < one_to_one < _RELABELLED
    return one_to_one if relabelled and main.speed != 1 else 1.0


def find_edits(stretches: list[Stretch]) -> list[Difference]:
    a, b = stretches[0].likeness.a, stretches[0].likeness.b
    in_order, speed = set(_in_order(stretches)), overall_speed(stretches)
    shown, matched = np.zeros(len(a), bool), np.zeros(len(b), bool)
    edits = []
    for stretch in sorted(stretches, key=lambda each: each not in in_order):
        matched[stretch.in_b] = True
        again = shown[stretch.in_a]
        for first, last in runs(again):
            if last - first + 1 > _slack(b, a):
                edits.append(_repeat(stretch.over(stretch.first + first, stretch.first + last)))
        if not again.all():
            fresh = stretch.over(*stretch.in_b[~again][[0, -1]].tolist())
            edits += _retimed(fresh, speed) + ([] if stretch in in_order else [_moved(fresh)])
        shown[_shown(stretch)] = True

    for first, last in runs(~matched):
        if not b.damaged[first : last + 1].any():
            words = f"B has {_length(b, (first, last))} not found in A."
            edits.append(Difference("inserted", None, (first, last), first, words))
    for first, last in runs(~shown):
        at_end = first == 0 or last == len(a) - 1
        if last - first + 1 > max(at_end, _slack(a, b)) and not a.damaged[first : last + 1].any():
            edits.append(_removed(stretches, (first, last)))
    return [edit for edit in edits if not _is_rounding(edit, edits)]


def _shown(stretch: Stretch) -> np.ndarray:
    """The frames of A that it covers. B may keep A's clock, and lack frames all the same."""
    likeness, in_a, (first, last) = stretch.likeness, stretch.in_a, stretch.span
    covered = np.ones(last - first + 1, bool)
    for k in np.flatnonzero(np.diff(likeness.b.times[stretch.in_b]) > _PAUSE * likeness.b.period):
        skipped = np.arange(in_a[k] + 1, in_a[k + 1])
        if (likeness.excess(skipped, stretch.in_b[k : k + 1]) > _MISSED).any():
            covered[skipped - first] = False
    return first + np.flatnonzero(covered)


def _is_rounding(edit: Difference, edits: list[Difference]) -> bool:
    """Whether it is only a frame or two, left over where a longer edit starts or ends."""
    first, last = edit.a or edit.b or (0, 0)
    if edit.kind not in {"removed", "inserted"} or last - first + 1 > EXACT:
        return False
    longer = (each.b for each in edits if each.b and each.b[1] - each.b[0] + 1 > EXACT)
    return any(since - EXACT <= edit.at <= until + EXACT for since, until in longer)


def _slack(own: Reel, other: Reel) -> float:
    """How many of its frames a change of frame rate alone can leave over at a join."""
    same_rate = abs(own.period / other.period - 1) < _SAME_SPEED
    return 0 if same_rate else 1 + other.period / own.period


def _length(reel: Reel, span: Span) -> str:
    return f"{count(span[1] - span[0] + 1, 'frame')} ({reel.seconds(*span):.2f} s)"


def _in_order(stretches: list[Stretch]) -> list[Stretch]:
    """The stretches that keep A's order and together show most of it. The others were moved."""
    best: list[tuple[int, list[Stretch]]] = []  # for each stretch, of the chains that end in it
    for stretch in stretches:
        first, last = stretch.span
        chains = [(last - first + 1, [stretch])]
        for frames, chain in best:
            since, until = chain[-1].span
            if since <= first and until <= last:
                chains.append((frames + last - max(first - 1, until), [*chain, stretch]))
        best.append(max(chains, key=lambda each: each[0]))
    return max(best, key=lambda each: each[0])[1]


def _repeat(stretch: Stretch) -> Difference:
    span, (first, last) = (stretch.first, stretch.last), stretch.span
    how = f"holds A's frame {first}" if first == last else f"shows A's frames {first}-{last} again"
    words = f"For {_length(stretch.likeness.b, span)}, B {how}."
    return Difference("inserted", None, span, stretch.first, words)


def _moved(stretch: Stretch) -> Difference:
    words = f"B shows {_length(stretch.likeness.a, stretch.span)} of A out of order."
    return Difference("moved", stretch.span, (stretch.first, stretch.last), stretch.first, words)


def _retimed(stretch: Stretch, overall: float) -> list[Difference]:
    speed, span = stretch.speed / overall, (stretch.first, stretch.last)
    if abs(speed - 1) < max(_SAME_SPEED, _MIN_DRIFT / len(stretch)):
        return []
    how = f"plays A{' backwards' * (speed < 0)} at {abs(speed):.2f} times its speed"
    how = "stands still" if abs(speed) < _FROZEN else how
    words = f"For {_length(stretch.likeness.b, span)}, B {how}."
    return [Difference("retimed", stretch.span, span, stretch.first, words, speed=round(speed, 3))]


def _removed(stretches: list[Stretch], span: Span) -> Difference:
    a, b = stretches[0].likeness.a, stretches[0].likeness.b
    before = next((each for each in stretches if each.span[1] == span[0] - 1), None)
    after = next((each for each in stretches if each.span[0] == span[1] + 1), None)
    seconds = a.seconds(*span)
    # The same number of frames might have gone from a little earlier, or later.
    doubt = max(
        _as_good(before, seconds, from_end=True) if before else 0,
        _as_good(after, -seconds, from_end=False) if after else 0,
    )
    where = "the start of " if span[0] == 0 else "the end of " if span[1] == len(a) - 1 else ""
    words = f"B lacks {_length(a, span)} from {where}A."
    if doubt > EXACT:
        words += f" Little moves there, so the place is uncertain by {count(doubt, 'frame')}."
    earlier = next((each for each in stretches if each.span[0] < span[0] <= each.span[1] + 1), None)
    resumes = earlier.first + int((earlier.in_a < span[0]).sum()) if earlier else 0
    at = after.first if after else min(resumes, len(b) - 1)
    return Difference("removed", span, None, at, words, ambiguous=doubt > EXACT)


def _as_good(stretch: Stretch, seconds: float, *, from_end: bool) -> int:
    """How many frames at one end of a stretch fit as well `seconds` further on in A."""
    dearer = stretch.shifted(seconds).costs() - stretch.costs()
    fitting = np.flatnonzero(np.cumsum(dearer[::-1] if from_end else dearer) <= _AS_GOOD)
    return int(fitting[-1]) + 1 if len(fitting) else 0
