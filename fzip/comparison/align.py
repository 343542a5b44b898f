"""Explain B as the fewest stretches of A: propose some, choose among them, then join them up."""

from dataclasses import replace
from itertools import groupby

import numpy as np
from scipy.stats import theilslopes

from fzip.comparison.likeness import USUAL, Likeness
from fzip.comparison.stretch import EDIT, Stretch

_SEED = 10  # frames from which a stretch is grown
_EXPLAINED = 0.02  # mean cost of frames that need no further proposal
_FITTING = 0.3  # cost up to which a frame extends a stretch
_MARGIN = 45  # frames beyond its ends in which a proposal still competes
# The cost of leaving a frame unmatched falls as its best match worsens, in usual distances.
_UNMATCHED = (USUAL, 2.5), (0.6, 0.15)
_TRIM = EDIT / 2  # of not starting or ending where A does
_MAX_JOINED = 4  # stretches that are tried as one


def align(likeness: Likeness) -> list[Stretch]:
    """In B's order. A frame that lies in none of them is not from A."""
    unmatched = np.interp(likeness.least / likeness.usual, *_UNMATCHED) * ~likeness.foreign
    proposals = _propose(likeness)
    stretches = _join(_choose(proposals, unmatched), unmatched)
    # Joining finds better lines, and these may claim frames from their neighbours.
    widened = [each.over(each.first - _MARGIN, each.last + _MARGIN) for each in stretches]
    chosen = _choose([(each, each.costs()) for each in widened], unmatched)
    return _join(chosen, unmatched)


def _propose(likeness: Likeness) -> list[tuple[Stretch, np.ndarray]]:
    """Stretches and their costs. New ones are grown only where none so far explains B."""
    a, b = likeness.a, likeness.b
    proposals, best = [], np.full(len(b), np.inf)

    def add(stretch: Stretch) -> None:
        proposals.append((stretch, costs := stretch.costs()))
        best[stretch.in_b] = np.minimum(best[stretch.in_b], costs)

    for offset in (0.0, a.duration - b.duration):  # most copies start or end as the original does
        whole = Stretch(likeness, 0, len(b) - 1, offset)
        add(whole)
        if (fitted := whole.fitted(free=False)).in_a.tolist() != whole.in_a.tolist():
            add(fitted)
    for first in range(0, len(b), _SEED // 2):
        frames = np.arange(first, min(first + _SEED, len(b)))
        frames = frames[~likeness.foreign[frames]]
        for free in (False, True):
            if len(frames) > 2 * free and best[frames].mean() > _EXPLAINED:
                seed = _seed(likeness, frames, free=free)
                costs = seed.costs()
                if np.median(costs) < _FITTING and (best[seed.in_b] - costs).mean() > _EXPLAINED:
                    grown = _grow(seed, best, free=free)
                    add(grown.over(grown.first - _MARGIN, grown.last + _MARGIN))
    return proposals


def _seed(likeness: Likeness, frames: np.ndarray, *, free: bool) -> Stretch:
    """The line through these frames' nearest matches."""
    in_a, in_b = likeness.a.times[likeness.nearest[frames]], likeness.b.times[frames]
    speed = float(theilslopes(in_a, in_b).slope) if free else 1.0
    offsets = np.unique((in_a - speed * in_b).round(4)).tolist()
    seeds = [Stretch(likeness, int(frames[0]), int(frames[-1]), each, speed) for each in offsets]
    return min(seeds, key=Stretch.total)


def _grow(stretch: Stretch, rivals: np.ndarray, *, free: bool) -> Stretch:
    """Extend both ends, by up to the length so far, for as long as it fits and beats its rivals."""
    while True:
        stretch = stretch.fitted(free=free)
        wider = stretch.over(stretch.first - len(stretch), stretch.last + len(stretch))
        gains = np.minimum(rivals[wider.in_b], _FITTING) - wider.costs()
        # The run of frames that gains most, by Kadane's method.
        sums = np.concatenate([[0], np.cumsum(gains)])
        stop = int(np.argmax(sums - np.minimum.accumulate(sums)))
        start = stop - int(np.argmin(sums[stop::-1]))
        grown = stretch.over(wider.first + start, wider.first + stop - 1)
        if len(grown) < len(stretch) + max(2, len(stretch) // 8):
            return grown.fitted(free=free) if len(grown) > 2 else stretch
        stretch = grown


def _choose(proposals: list[tuple[Stretch, np.ndarray]], unmatched: np.ndarray) -> list[Stretch]:
    """The cheapest way through B, from proposal to proposal, by Viterbi's method."""
    nothing = len(proposals)
    prices = [stretch.price for stretch, _ in proposals] + [EDIT / 2]
    trims = _TRIM * np.array([stretch.trims for stretch, _ in proposals] + [(False, False)])
    options = [{nothing: cost} for cost in unmatched.tolist()]
    for k, (stretch, costs) in enumerate(proposals):
        for j, cost in enumerate(costs.tolist(), stretch.first):
            options[j][k] = cost

    totals = {k: prices[k] + trims[k][0] + cost for k, cost in options[0].items()}
    history = []  # for each step, the cheapest state and those that are best entered from it
    for offered in options[1:]:
        leader = min(totals, key=totals.__getitem__)
        entered = {k for k in offered if totals[leader] + prices[k] < totals.get(k, np.inf)}
        history.append((leader, entered))
        totals = {
            k: cost + (totals[leader] + prices[k] if k in entered else totals[k])
            for k, cost in offered.items()
        }
    path = [min(totals, key=lambda k: totals[k] + trims[k][1])]
    for leader, entered in reversed(history):
        path.append(leader if path[-1] in entered else path[-1])

    chosen = []
    for k, steps in groupby(enumerate(reversed(path)), key=lambda step: step[1]):
        frames = [j for j, _ in steps]
        if k != nothing:
            chosen.append(proposals[k][0].over(frames[0], frames[-1]))
    return chosen


def _join(stretches: list[Stretch], unmatched: np.ndarray) -> list[Stretch]:
    """Put one stretch for several wherever that is no dearer: a staircase becomes a slope."""
    joined: list[Stretch] = []
    for stretch in stretches:
        joined.append(stretch)
        for count in range(min(_MAX_JOINED, len(joined)), 0, -1):
            parts = joined[-count:]
            apart = sum(part.total() - unmatched[part.in_b].sum() for part in parts)
            apart += unmatched[parts[0].first : stretch.last + 1].sum()
            together = min(_through(parts), key=Stretch.total)
            if together.total() < apart:
                joined[-count:] = [together]
                break
    return joined


def _through(parts: list[Stretch]) -> list[Stretch]:
    """Lines that might stand for all the parts."""
    longest = max(parts, key=len).over(parts[0].first, parts[-1].last)
    in_a = np.concatenate([part.times for part in parts])
    in_b = longest.likeness.b.times[np.concatenate([part.in_b for part in parts])]
    lines = [longest, replace(longest, offset=float(np.median(in_a - in_b)), speed=1.0)]
    if len(parts) > 1:
        speed, offset = np.polyfit(in_b, in_a, 1).tolist()
        lines.append(replace(longest, offset=offset, speed=speed))
    return [longest, *(line.fitted(free=line.speed != 1) for line in lines)]
