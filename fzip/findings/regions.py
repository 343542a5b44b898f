"""Parts of the picture that change all at once, or that keep a high score."""

from collections.abc import Iterator

import cv2
import numpy as np

from fzip.findings.events import Candidate
from fzip.findings.evidence import Evidence, blobs, bounds, per_frame, runs

_MIN_RATIO = 2.0
_MIN_RESIDUAL, _NOISE = 5.0, 1.5  # grey levels
_MIN_AREA, _MAX_AREA = 0.004, 0.4  # of the frame
_MAX_PER_FRAME = 3
_MIN_SECONDS = 0.4
_MIN_SCORE = 1.5
_AROUND = np.ones((3, 3), np.uint8)


def find_sudden_regions(evidence: Evidence) -> Iterator[Candidate]:
    """Change that motion does not explain, where the frames on either side show none.

    A real object that enters or is uncovered changes the cells beside it a frame earlier or later.
    """
    for row in evidence.fresh.tolist():
        residual = evidence.residual[row]
        others = np.concatenate(evidence.neighbours(row, 3))
        if residual.max() < _MIN_RESIDUAL or len(others) < 2:
            continue
        ratio = residual / (_usual([evidence.residual[int(t)] for t in others]) + _NOISE)
        sudden = (ratio > _MIN_RATIO) & (residual > _MIN_RESIDUAL)
        cells = max(2, round(_MIN_AREA * sudden.size))
        if not cells <= sudden.sum() <= _MAX_AREA * sudden.size:
            continue
        novelty = evidence.novelty[row].clip(0)
        novel = novelty / (_usual([evidence.novelty[int(t)] for t in others]).clip(0) + 0.01)
        regions = sorted(blobs(sudden), key=np.count_nonzero, reverse=True)
        for region in (region for region in regions[:_MAX_PER_FRAME] if region.sum() >= cells):
            cues = {
                "unexplained_change": float(np.sort(ratio[region])[-cells:].mean()),
                "transport": float(np.sort(novel[region])[-cells:].mean()),
            }
            value = cues["unexplained_change"] ** (2 / 3) * cues["transport"] ** (1 / 3)
            yield Candidate("region_appears", row, row, value, bounds(region), cues)


def _usual(maps: list[np.ndarray]) -> np.ndarray:
    """The second highest over time, so that a patch that soon goes again is still sudden."""
    return np.asarray(np.sort([cv2.dilate(m, _AROUND) for m in maps], axis=0)[-2])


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
        region = next(r for r in blobs(mean >= 0.7 * mean.max()) if r.flat[mean.argmax()])
        cues = {name: float(evidence.maps[name][window].mean(0)[region].mean()) for name in evidence.cues}
        start, end = next(run for run in runs(lasting >= 0.85 * value) if run[1] >= best)
        yield Candidate("region_inconsistent", start, end + span - 1, value, bounds(region), cues)
