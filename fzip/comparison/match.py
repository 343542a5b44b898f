"""Match B's frames to A's: in space, then in time, and only where B is a copy."""

from dataclasses import dataclass
from typing import Literal

import numpy as np

from fzip.comparison.align import align
from fzip.comparison.edits import EXACT, find_edits
from fzip.comparison.joins import bridge, sharpen
from fzip.comparison.kinship import Kinship, kinship
from fzip.comparison.likeness import USUAL, Likeness
from fzip.comparison.placement import Placement
from fzip.comparison.register import polish
from fzip.comparison.stretch import Stretch

_ROUNDS = 3  # of aligning in time and then refitting in space
# Correlations of motion. The more freely a stretch was picked, the more it must show.
_PROOF, _PROOF_SECONDS = 0.85, 0.5  # in any one stretch; two cars in one lane reach 0.75
_STEADY = 0.65  # on average over the shorter input
_LIKELY = 0.5  # where nothing was picked to fit, or B is already known to be a copy
_LAG = 0.35  # of misfit: as much as a lagging picture shows
_MOST = 0.8  # of the shorter input, which a quiet scene must match
_AS_NEAR = 1.1  # times the least distance: such frames match a still equally well


@dataclass(frozen=True)
class Match:
    placement: Placement
    stretches: list[Stretch]
    basis: Literal["motion", "slight motion", "scene", "picture"]  # what ties the two together
    ambiguous: bool = False

    def pairs(self) -> np.ndarray:
        return np.vstack([stretch.pairs() for stretch in self.stretches])


def match(placement: Placement) -> Match | None:
    """None if the two only show the same place."""
    is_still = min(len(placement.a), len(placement.b)) == 1
    for _ in range(_ROUNDS):
        likeness = Likeness(placement)
        stretches = [_best_frame(likeness)] if is_still else sharpen(align(likeness))
        if not stretches:
            return None
        placement, moved = polish(placement, np.vstack([each.pairs() for each in stretches]))
        if not moved:
            break
    if not is_still:
        return _by_motion(placement, {stretch: kinship(stretch) for stretch in stretches})
    distances = _all_distances(likeness)
    rivals = np.flatnonzero(distances <= _AS_NEAR * distances.min())
    return Match(placement, stretches, "picture", bool(np.ptp(rivals) > 2 * EXACT))


def _by_motion(placement: Placement, stretches: dict[Stretch, Kinship]) -> Match | None:
    shorter = min(placement.a.duration, placement.b.duration)
    steady = sum(each.seconds * kin.broad for each, kin in stretches.items()) / shorter
    kept = {each: kin for each, kin in stretches.items() if _is_credible(each, kin)}
    if kept and (steady >= _STEADY or any(_is_proof(*each) for each in kept.items())):
        unplaced = [s for s, kin in kept.items() if max(kin.broad, kin.overall) < _LIKELY]
        ambiguous = any(each.speed == 1 for each in unplaced)
        return Match(placement, _simplest(list(kept), unplaced), "motion", ambiguous)

    bridged = {each: kinship(each) for each in bridge(list(stretches)) if each.speed == 1}
    calm = [each for each, kin in bridged.items() if kin.calm]
    if sum(each.seconds for each in calm) < _MOST * shorter:
        return None
    slight = any(bridged[each].overall >= _STEADY for each in calm)
    return Match(placement, calm, "slight motion" if slight else "scene", ambiguous=True)


def _simplest(stretches: list[Stretch], unplaced: list[Stretch]) -> list[Stretch]:
    """Without those that no motion places, if the others can run on over them with fewer edits.

    Where little moves, a codec lets the picture lag, and that passes for a jump in time.
    """
    whole, placed = bridge(stretches), [each for each in stretches if each not in set(unplaced)]
    if not (placed and unplaced):
        return whole
    simpler, misfit = bridge(placed), np.full(len(whole[0].likeness.b), np.inf)
    for each in simpler:
        misfit[each.in_b] = each.misfit()
    fits = all(np.median(misfit[each.in_b]) < _LAG for each in unplaced)
    return simpler if fits and len(find_edits(simpler)) < len(find_edits(whole)) else whole


def _is_proof(stretch: Stretch, kin: Kinship) -> bool:
    if stretch.spans_both:
        return kin.broad >= _LIKELY
    return kin.broad >= _PROOF and stretch.seconds >= _PROOF_SECONDS


def _is_credible(stretch: Stretch, kin: Kinship) -> bool:
    """Whether this is from A, given that B is a copy."""
    distance = np.median(stretch.likeness.distance(*stretch.pairs().T))
    return kin.broad >= _LIKELY or bool(distance <= USUAL * stretch.likeness.usual)


def _all_distances(likeness: Likeness) -> np.ndarray:
    """From the one frame of a still to each frame of the other input."""
    return likeness.distance(np.arange(len(likeness.a)), np.arange(len(likeness.b)))


def _best_frame(likeness: Likeness) -> Stretch:
    a, b, best = likeness.a, likeness.b, int(_all_distances(likeness).argmin())
    i, j = min(best, len(a) - 1), min(best, len(b) - 1)
    return Stretch(likeness, j, j, float(a.times[i] - b.times[j]))
