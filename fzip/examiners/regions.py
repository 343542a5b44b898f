"""Parts of the picture that change all at once."""

import math
from collections.abc import Callable, Iterator

import numpy as np

from fzip.common.geometry import Box, blobs, widen
from fzip.common.series import runs
from fzip.examiners.base import (
    NEEDS_MOTION,
    TRANSPORT_SETTINGS,
    Examiner,
    Finding,
    Kind,
    Nature,
    Opinion,
    Threshold,
)
from fzip.examiners.ordinary import CAPTION_OR_LOGO, FLASH
from fzip.exhibit.exhibit import Exhibit
from fzip.exhibit.motion import Motion

REGION = Threshold("region", floor=2.0, share=0.1)
REGION_APPEARS = Kind(
    "region_appears",
    "Part of the picture appears between two frames with no motion leading to it",
    "a screen or lamp switching on, a very fast object or an inset picture",
    REGION,
    nature=Nature.POP,
)
REGION_VANISHES = Kind(
    "region_vanishes",
    "Part of the picture vanishes between two frames with no motion taking it away",
    "a screen or lamp switching off, a very fast object or an inset picture",
    REGION,
    nature=Nature.POP,
)
OBJECT_ENTERS = Kind(
    "object_enters",
    "Something comes into view over several frames, as when it walks in or out from cover",
    nature=Nature.UNREST,
)
_MIN_RATIO = 2.0
_MIN_RESIDUAL, _NOISE = 5.0, 1.5  # grey levels
_MIN_AREA, _MAX_AREA = 0.004, 0.4  # of the frame
_MAX_PER_FRAME = 3
_FULL_AREA, _FAST = 0.016, 0.03  # of the frame; frame sizes in one step
_POWERS = {"unexplained_change": 0.55, "picture_change": 0.3, "transport": 0.15}


class Regions(Examiner):
    name, version = "regions", 1
    looks_for = "a region that appears or vanishes at once"
    kinds = (
        REGION_APPEARS,
        REGION_VANISHES,
        OBJECT_ENTERS,
        CAPTION_OR_LOGO,
        FLASH,
    )
    needs, settings = NEEDS_MOTION, TRANSPORT_SETTINGS

    def examine(self, exhibit: Exhibit) -> Opinion:
        motion = exhibit.motion
        return Opinion([*find_sudden_regions(motion), *find_entrances(motion)])


def find_sudden_regions(motion: Motion) -> Iterator[Finding]:
    """Change that motion does not explain, where the frames on either side show none.

    A real object that enters or is uncovered changes the cells beside it a frame earlier or later.
    """
    for row in motion.fresh.tolist():
        residual = motion.residual[row]
        others = np.concatenate(motion.neighbours(row, 3)).tolist()
        if residual.max() < _MIN_RESIDUAL or len(others) < 2:
            continue
        # The second highest over time, so that a patch that soon goes again is still sudden.
        usual = np.sort([widen(motion.residual[t], 1) for t in others], axis=0)[-2]
        sudden = (residual > _MIN_RATIO * (usual + _NOISE)) & (residual > _MIN_RESIDUAL)
        smallest = max(2, _MIN_AREA * sudden.size)
        if smallest <= sudden.sum() <= _MAX_AREA * sudden.size:
            regions = sorted(blobs(sudden), key=np.count_nonzero, reverse=True)[:_MAX_PER_FRAME]
            yield from (_rate(motion, row, r) for r in regions if r.sum() >= smallest)


def _rate(motion: Motion, row: int, region: np.ndarray) -> Finding:
    """Hold the region against as many of the busiest cells near it, in the frames around."""
    earlier, later = motion.neighbours(row, 2)
    others, side = [*earlier.tolist(), *later.tolist()], len(region)
    elsewhere = widen(region.astype(np.uint8), 1) == 0
    counts = {t: elsewhere if _undoes(motion, row, t, region) else True for t in others}

    def ratio(read: Callable[[int], np.ndarray], reach: float, noise: float) -> float:
        near = widen(region.astype(np.uint8), round(reach * side)) > 0
        rival = max(np.sort((read(t) * counts[t])[near])[-region.sum() :].mean() for t in others)
        return float(max(read(row)[region].mean(), noise / 10) / (max(rival, 0) + noise))

    residual = motion.residual.__getitem__
    cues = {
        "unexplained_change": math.sqrt(
            ratio(residual, 0.06, _NOISE) * ratio(residual, 0.16, _NOISE)
        ),
        "picture_change": ratio(motion.difference, 0.06, _NOISE),
        "transport": ratio(motion.novelty.__getitem__, 0.06, 0.01),
    }
    value = math.prod(cues[name] ** power for name, power in _POWERS.items())
    # Optical flow fails by itself on small and on fast things, so those count for less.
    speed = np.median([np.hypot(*motion.flow[t])[region].mean() for t in others])
    value *= math.sqrt(min(1, region.mean() / _FULL_AREA) / max(1, speed / _FAST))
    if not (len(earlier) and len(later)):  # at a clip's ends, it may be the start of a movement
        value *= 0.7
    return Finding(REGION_APPEARS, row, row, value, Box.around(region), cues)


def _undoes(motion: Motion, row: int, other: int, region: np.ndarray) -> bool:
    """Whether the two steps are one patch coming and going."""
    before, after = motion.thumbnail[min(row, other) - 1], motion.thumbnail[max(row, other)]
    return bool(
        np.abs(after - before)[:, region].mean() < 0.4 * motion.difference(row)[region].mean()
    )


def find_entrances(motion: Motion) -> Iterator[Finding]:
    """New tokens that keep coming, frame after frame, where there were none."""
    span = motion.frames_in(0.3, at_least=3)
    peak = motion.novelty.reduce(lambda maps: maps.max((1, 2)))
    for first, last in runs(peak > 0.08):
        quiet = first > span and np.median(peak[max(1, first - 3 * span) : first]) < 0.03
        if quiet and last - first >= span:
            novelty = motion.novelty[first : first + span].mean(0)
            region = max(blobs(novelty >= novelty.max() / 3), key=np.count_nonzero)
            if region.mean() < 0.25:
                yield Finding(OBJECT_ENTERS, first, first + span, box=Box.around(region))
