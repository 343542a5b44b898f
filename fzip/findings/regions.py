"""Parts of the picture that change all at once, or that keep a high score."""

import math
from collections.abc import Callable, Iterator

import cv2
import numpy as np

from fzip.findings.events import Candidate
from fzip.findings.evidence import Evidence, blobs, bounds, peak_region, per_frame, runs

_MIN_RATIO = 2.0
_MIN_RESIDUAL, _NOISE = 5.0, 1.5  # grey levels
_MIN_AREA, _MAX_AREA = 0.004, 0.4  # of the frame
_MAX_PER_FRAME = 3
_MIN_SECONDS = 0.4
_MIN_SCORE = 1.5
_FULL_AREA, _FAST = 0.016, 0.03  # of the frame; frame sizes in one step
_POWERS = {"unexplained_change": 0.55, "picture_change": 0.3, "transport": 0.15}


def find_sudden_regions(evidence: Evidence) -> Iterator[Candidate]:
    """Change that motion does not explain, where the frames on either side show none.

    A real object that enters or is uncovered changes the cells beside it a frame earlier or later.
    """
    for row in evidence.fresh.tolist():
        residual = evidence.residual[row]
        others = np.concatenate(evidence.neighbours(row, 3)).tolist()
        if residual.max() < _MIN_RESIDUAL or len(others) < 2:
            continue
        # The second highest over time, so that a patch that soon goes again is still sudden.
        usual = np.sort([_widen(evidence.residual[t], 1) for t in others], axis=0)[-2]
        sudden = (residual > _MIN_RATIO * (usual + _NOISE)) & (residual > _MIN_RESIDUAL)
        smallest = max(2, _MIN_AREA * sudden.size)
        if smallest <= sudden.sum() <= _MAX_AREA * sudden.size:
            regions = sorted(blobs(sudden), key=np.count_nonzero, reverse=True)[:_MAX_PER_FRAME]
            yield from (_rate(evidence, row, r) for r in regions if r.sum() >= smallest)


def _rate(evidence: Evidence, row: int, region: np.ndarray) -> Candidate:
    """Hold the region against as many of the busiest cells near it, in the frames around."""
    earlier, later = evidence.neighbours(row, 2)
    others, side = [*earlier.tolist(), *later.tolist()], len(region)
    elsewhere = _widen(region.astype(np.uint8), 1) == 0
    counts = {t: elsewhere if _undoes(evidence, row, t, region) else True for t in others}

    def ratio(read: Callable[[int], np.ndarray], reach: float, noise: float) -> float:
        near = _widen(region.astype(np.uint8), round(reach * side)) > 0
        rival = max(np.sort((read(t) * counts[t])[near])[-region.sum() :].mean() for t in others)
        return float(max(read(row)[region].mean(), noise / 10) / (max(rival, 0) + noise))

    residual = evidence.residual.__getitem__
    cues = {
        "unexplained_change": math.sqrt(
            ratio(residual, 0.06, _NOISE) * ratio(residual, 0.16, _NOISE)
        ),
        "picture_change": ratio(evidence.difference, 0.06, _NOISE),
        "transport": ratio(evidence.novelty.__getitem__, 0.06, 0.01),
    }
    value = math.prod(cues[name] ** power for name, power in _POWERS.items())
    # Optical flow fails by itself on small and on fast things, so those count for less.
    speed = np.median([np.hypot(*evidence.flow[t])[region].mean() for t in others])
    value *= math.sqrt(min(1, region.mean() / _FULL_AREA) / max(1, speed / _FAST))
    if not (len(earlier) and len(later)):  # at a clip's ends, it may be the start of a movement
        value *= 0.7
    return Candidate("region_appears", row, row, value, bounds(region), cues)


def _undoes(evidence: Evidence, row: int, other: int, region: np.ndarray) -> bool:
    """Whether the two steps are one patch coming and going."""
    before, after = evidence.thumbnail[min(row, other) - 1], evidence.thumbnail[max(row, other)]
    return bool(
        np.abs(after - before)[:, region].mean() < 0.4 * evidence.difference(row)[region].mean()
    )


def _widen(cells: np.ndarray, reach: int) -> np.ndarray:
    return cv2.dilate(cells, np.ones((2 * reach + 1, 2 * reach + 1), np.uint8))


def find_lasting_regions(evidence: Evidence) -> Iterator[Candidate]:
    score, span = evidence.maps["score"], evidence.frames_in(_MIN_SECONDS, at_least=3)
    if len(evidence) < span:
        return
    peak = per_frame(score, lambda maps: maps.max((1, 2)))
    lasting = np.lib.stride_tricks.sliding_window_view(peak, span).min(1)
    for first, last in runs(lasting > _MIN_SCORE):
        best = first + int(lasting[first : last + 1].argmax())
        value, window = float(lasting[best]), slice(best, best + span)
        mean = score[window].mean(0)
        cues = {
            name: float(evidence.maps[name][window].mean(0).flat[mean.argmax()])
            for name in evidence.cues
        }
        start, end = next(run for run in runs(lasting >= 0.85 * value) if run[1] >= best)
        box = peak_region(mean)
        yield Candidate("region_inconsistent", start, end + span - 1, value, box, cues)
