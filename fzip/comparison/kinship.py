"""Is a stretch a copy, or only the same place at another time? A copy repeats A's motion."""

from collections.abc import Iterator
from typing import NamedTuple

import cv2
import numpy as np
from scipy.ndimage import uniform_filter

from fzip.common.series import runs
from fzip.comparison.stretch import Stretch

_STEP = 0.2  # seconds over which motion is measured
_MIN_STEPS = 4  # two takes can cross for a moment
_BLOCK = 256  # steps that are held at once
_EXPOSURE = 7  # cells: a change that is broader is light, which drifts alike in any two clips
_TILES, _BEST_TILES = (5, 5), 6  # a clock fills fewer, and a changed region leaves more
_STILL = 0.1  # squared grey levels of change that are only rounding
_VISIBLE, _VISIBLE_CELLS = 10, 3  # grey levels, and cells: a movement that no compression hides


class Kinship(NamedTuple):
    """How B's changes from moment to moment correlate with A's."""

    broad: float  # in the quarter of the picture where they do so best
    overall: float  # in the whole picture, where what moves most counts most
    calm: bool  # whether nothing keeps moving in one of the two alone


def kinship(stretch: Stretch) -> Kinship:
    lag = max(1, min(stretch.likeness.b.frames_in(_STEP), len(stretch) // 3))
    if len(stretch) - lag < _MIN_STEPS:
        return Kinship(0.0, 0.0, calm=stretch.spans_both)
    sums, restless = [], []
    for a, b in _changes(stretch, lag):
        sums.append([each.sum(0) for each in (a, b, a * b, a * a, b * b)])
        restless += ((np.abs(a - b) > _VISIBLE).sum((1, 2)) >= _VISIBLE_CELLS).tolist()
    # Less their means: any two steady pans over one scene change alike.
    a, b, ab, aa, bb = np.sum(sums, axis=0) / len(restless)
    shared, in_a, in_b = (
        cv2.resize(each, _TILES, interpolation=cv2.INTER_AREA).ravel()
        for each in (ab - a * b, np.abs(aa - a * a), np.abs(bb - b * b))
    )
    tiles = shared / (np.sqrt(in_a * in_b) + _STILL)
    overall = shared.mean() / (np.sqrt(in_a.mean() * in_b.mean()) + _STILL)
    # A patch that appears, or a key frame, is one jolt, which `lag` steps straddle.
    calm = all(last - first < 2 * lag for first, last in runs(np.array(restless)))
    return Kinship(float(np.sort(tiles)[-_BEST_TILES:].mean()), float(overall), calm)


def _changes(stretch: Stretch, lag: int) -> Iterator[tuple[np.ndarray, np.ndarray]]:
    """Blocks of [steps, rows, columns]: how A changes in `lag` frames of B, and how B does."""

    def change(thumbnails: np.ndarray) -> np.ndarray:
        steps = (thumbnails[lag:] - thumbnails[:-lag]).reshape(-1, *likeness.shape)
        return steps - uniform_filter(steps, (1, _EXPOSURE, _EXPOSURE))

    likeness, pairs = stretch.likeness, stretch.pairs()
    for start in range(0, len(pairs) - lag, _BLOCK):
        in_a, in_b = pairs[start : start + _BLOCK + lag].T
        yield change(likeness.of_a(in_a)), change(likeness.of_b(in_b))
