"""Parts of the picture that keep a high score."""

from collections.abc import Iterator

import numpy as np

from fzip.common.geometry import Box, peak_region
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
from fzip.examiners.ordinary import CAPTION_OR_LOGO
from fzip.exhibit.exhibit import Exhibit
from fzip.exhibit.motion import Motion

MAP = Threshold("map", floor=2.0)
REGION_INCONSISTENT = Kind(
    "region_inconsistent",
    "A region keeps changing in a way that its surroundings do not",
    "water, smoke, reflections, fast limbs or heavy compression",
    MAP,
    nature=Nature.UNREST,
)
_MIN_SECONDS = 0.4
_MIN_SCORE = 1.5


class Lasting(Examiner):
    name, version = "lasting", 1
    looks_for = "a region that keeps changing unlike its surroundings"
    kinds = (
        REGION_INCONSISTENT,
        CAPTION_OR_LOGO,
    )
    needs, settings = NEEDS_MOTION, TRANSPORT_SETTINGS | {"weights", "persistence"}

    def examine(self, exhibit: Exhibit) -> Opinion:
        motion = exhibit.motion
        return Opinion(list(find_lasting_regions(motion)))


def find_lasting_regions(motion: Motion) -> Iterator[Finding]:
    score, span = motion.score, motion.frames_in(_MIN_SECONDS, at_least=3)
    if len(motion) < span:
        return
    peak = score.reduce(lambda maps: maps.max((1, 2)))
    lasting = np.lib.stride_tricks.sliding_window_view(peak, span).min(1)
    for first, last in runs(lasting > _MIN_SCORE):
        best = first + int(lasting[first : last + 1].argmax())
        value, window = float(lasting[best]), slice(best, best + span)
        mean = score[window].mean(0)
        cues = {name: float(values[window].mean()) for name, values in motion.peak_cues.items()}
        start, end = next(run for run in runs(lasting >= 0.85 * value) if run[1] >= best)
        box = Box.around(peak_region(mean))
        yield Finding(REGION_INCONSISTENT, start, end + span - 1, value, box, cues)
