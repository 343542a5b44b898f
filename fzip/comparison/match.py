"""Match B's frames to A's: in space, then in time, and only where B is a copy."""

from dataclasses import dataclass
from typing import Literal

import numpy as np

from fzip.comparison import kinship
from fzip.comparison.align import align
from fzip.comparison.edits import bridge
from fzip.comparison.likeness import Likeness
from fzip.comparison.placement import Placement
from fzip.comparison.register import polish
from fzip.comparison.stretch import Stretch

_ROUNDS = 3  # of aligning in time and then refitting in space
_SETTLED = 0.004  # of the frame: a quarter of a thumbnail's cell, too little to alter an alignment
_MOST = 0.8  # of the shorter input, which a still scene must match
_AS_NEAR = 1.1  # times the least distance: such frames match a still equally well
_EXACT = 2  # frames on each side of a still's match that may do so


@dataclass(frozen=True)
class Match:
    """`basis` is what ties the two together: shared motion, a still scene, or one picture."""

    placement: Placement
    stretches: list[Stretch]
    basis: Literal["motion", "scene", "picture"]
    ambiguous: bool = False

    def pairs(self) -> np.ndarray:
        return np.vstack([stretch.pairs() for stretch in self.stretches])


def match(placement: Placement) -> Match | None:
    """None if the two only show the same place."""
    is_still = min(len(placement.a), len(placement.b)) == 1
    for _ in range(_ROUNDS):
        likeness = Likeness(placement)
        stretches = [_best_frame(likeness)] if is_still else align(likeness)
        if not stretches:
            return None
        rough, placement = placement, polish(placement, np.vstack([s.pairs() for s in stretches]))
        if placement.distance(rough) < _SETTLED:
            break

    if is_still:
        distances = _all_distances(likeness)
        rivals = np.flatnonzero(distances <= _AS_NEAR * distances.min())
        return Match(placement, stretches, "picture", bool(np.ptp(rivals) > 2 * _EXACT))
    if any(map(kinship.is_copy, stretches)):
        stretches = bridge([each for each in stretches if kinship.is_credible(each)])
        unplaced = any(each.speed == 1 and not kinship.is_placed(each) for each in stretches)
        return Match(placement, stretches, "motion", unplaced)
    main = bridge([max(stretches, key=len)])[0]
    shorter = min(likeness.a.duration, likeness.b.duration)
    covers = len(main) * likeness.b.period >= _MOST * shorter
    if covers and main.speed == 1 and kinship.is_calm(main):
        return Match(placement, [main], "scene", ambiguous=True)
    return None


def _all_distances(likeness: Likeness) -> np.ndarray:
    """From the one frame of a still to each frame of the other input."""
    return likeness.distance(np.arange(len(likeness.a)), np.arange(len(likeness.b)))


def _best_frame(likeness: Likeness) -> Stretch:
    a, b, best = likeness.a, likeness.b, int(_all_distances(likeness).argmin())
    i, j = min(best, len(a) - 1), min(best, len(b) - 1)
    return Stretch(likeness, j, j, float(a.times[i] - b.times[j]))
