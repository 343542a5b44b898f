"""Settle where one stretch ends and the next begins."""

from itertools import pairwise

import numpy as np

from fzip.comparison.stretch import IMPOSSIBLE, Stretch

_REACH = 45  # frames by which a join may move
_REPLAY = 1.15  # times the distance of a first showing: a second one matches about as well
_MAX_CLAIMED, _MAX_FOREIGN = 0.5, 0.25  # of a gap's frames, for a stretch to run on over it


def sharpen(stretches: list[Stretch]) -> list[Stretch]:
    """Place each join by all the evidence, even that which is too faint to justify an edit."""
    stretches = list(stretches)
    for k in range(1, len(stretches)):
        early, late = stretches[k - 1 : k + 1]
        stretches[k - 1 : k + 1] = _parted(*_best_join(early, late))
    return stretches


def _best_join(early: Stretch, late: Stretch) -> tuple[Stretch, Stretch]:
    first = max(early.first + 1, late.first - _REACH)
    last = min(late.last - 1, early.last + _REACH)
    if first > last or early.last + 1 < late.first:
        return early, late
    as_early, as_late = (
        np.where(each.outside, IMPOSSIBLE, each.misfit().clip(max=1))
        for each in (early.over(first, last), late.over(first, last))
    )
    join = first + int(np.argmin(np.cumsum([0, *(as_early - as_late)])))
    return early.over(early.first, join - 1), late.over(join, late.last)


def _parted(early: Stretch, late: Stretch) -> tuple[Stretch, Stretch]:
    """Where both claim the same frames of A, give up those of B that only resemble them.

    Frames that were cut from A look much like their neighbours, but they are no replay.
    """
    first, last = late.span[0], early.span[1]
    if not (early.span[0] < first <= last < late.span[1] and min(early.speed, late.speed) > 0):
        return early, late

    def summed(stretch: Stretch) -> np.ndarray:
        """Its distance from those frames of A, added up to each of them."""
        frames = np.arange(first, last + 1)
        showing = stretch.first + np.searchsorted(stretch.in_a, frames)
        return np.cumsum([0, *stretch.likeness.distance(frames, showing)])

    as_early, as_late = summed(early), summed(late)
    kept = as_early + as_late[-1] - as_late
    given_up = as_early[-1] + as_late[-1] - kept.min()
    if early.last + 1 == late.first and given_up < _REPLAY * kept.min():
        return early, late
    split = first + int(kept.argmin())
    return (
        early.over(early.first, early.first + int((early.in_a < split).sum()) - 1),
        late.over(late.first + int((late.in_a < split).sum()), late.last),
    )


def bridge(stretches: list[Stretch]) -> list[Stretch]:
    """Carry stretches over gaps in which A goes on in step and is still the same picture.

    Such frames were not replaced: a large or busy region in them was changed.
    """
    a, b = stretches[0].likeness.a, stretches[0].likeness.b
    stretches, claimed = list(stretches), np.zeros(len(a), bool)
    for each in stretches:
        claimed[each.span[0] : each.span[1] + 1] = True

    def carries(gap: Stretch) -> bool:
        if len(gap) < 1 or gap.outside.any() or claimed[gap.in_a].mean() > _MAX_CLAIMED:
            return False
        return sum(gap.likeness.is_foreign(i, j) for i, j in gap.pairs()) < _MAX_FOREIGN * len(gap)

    if carries(stretches[0].over(0, stretches[0].first - 1)):
        stretches[0] = stretches[0].over(0, stretches[0].last)
    if carries(stretches[-1].over(stretches[-1].last + 1, len(b))):
        stretches[-1] = stretches[-1].over(stretches[-1].first, len(b))
    for k, (early, late) in enumerate(pairwise(list(stretches))):
        apart = abs(early.over(late.first, late.first).times[0] - late.times[0])
        if apart < max(a.period, b.period) and carries(early.over(early.last + 1, late.first - 1)):
            stretches[k] = early.over(early.first, late.first - 1)
    return stretches
