"""A patch that shakes against the scene, as a badly tracked insert does."""

from collections.abc import Iterator

import cv2
import numpy as np

from fzip.common.geometry import Box, peak_region
from fzip.common.series import runs
from fzip.examiners.base import (
    GRID_SETTINGS,
    NEEDS_MOTION,
    Examiner,
    Finding,
    Kind,
    Nature,
    Opinion,
    Threshold,
)
from fzip.exhibit.exhibit import Exhibit
from fzip.exhibit.motion import Motion
from fzip.signals.measures import PIXELS_PER_CELL

SHAKE = Threshold("shake", floor=1.1, share=0.02)
REGION_SHAKES = Kind(
    "region_shakes",
    "A patch shakes back and forth against the scene around it",
    "a vibrating part, hot air or an animated overlay",
    SHAKE,
    nature=Nature.UNREST,
)
_SECONDS, _MIN_FRAMES = 0.5, 8
_MIN_SHAKE = 0.6


class Shaking(Examiner):
    name, version = "shaking", 1
    looks_for = "a patch that shakes against the scene"
    kinds = (REGION_SHAKES,)
    needs, settings = NEEDS_MOTION, GRID_SETTINGS

    def examine(self, exhibit: Exhibit) -> Opinion:
        motion = exhibit.motion
        return Opinion(list(find_shaking(motion)))


def find_shaking(motion: Motion) -> Iterator[Finding]:
    span = motion.frames_in(_SECONDS, at_least=_MIN_FRAMES)
    starts = range(3, len(motion) - span + 1, max(1, span // 4))
    # Repeated pictures make everything that moves stop and go.
    peaks = np.array(
        [
            0.0 if motion.repeated[t - 2 : t + span].any() else _shake(motion, t, span).max()
            for t in starts
        ]
    )
    for first, last in runs(peaks > _MIN_SHAKE):
        best = first + int(peaks[first : last + 1].argmax())
        value, shake = float(peaks[best]), _shake(motion, starts[best], span)
        since, until = next(
            run for run in runs(peaks > max(_MIN_SHAKE, value / 3)) if run[1] >= best
        )
        # A window counts once half of it shakes.
        start, end = starts[since] + span // 4, starts[until] + span - 1
        yield Finding(
            REGION_SHAKES, start, end, value, Box.around(peak_region(shake)), {"shake": value}
        )


def _shake(motion: Motion, first: int, span: int) -> np.ndarray:
    """[G, G]: how far the motion at each place reverses from frame to frame, in most frames.

    Real things keep their direction for a few frames. Flow also flickers where it fails, so the
    reversal is held against the distance that the flow leaves unexplained.
    """
    rows, cells = slice(first, first + span), motion.inside_bars(first)
    flow = motion.flow[first - 2 : rows.stop]
    own = _smooth(flow) * flow.shape[-1] * PIXELS_PER_CELL  # in pixels, as `slope` is
    own -= np.median(own[..., *cells], (2, 3), keepdims=True)
    change = np.diff(own, axis=0)
    reversal = np.sqrt((-change[1:] * change[:-1]).sum(1).clip(0))
    drift = np.linalg.norm(own[2:] + own[1:-1] + own[:-2], axis=1) / 3
    unexplained = _smooth(motion.residual[rows]) / (_smooth(motion.slope[rows]) + 0.1)
    shake = reversal / (drift + unexplained + 0.1)
    shake /= 1 + np.quantile(shake[:, *cells], 0.7, (1, 2), keepdims=True)
    # It has to hold over an area, away from the picture's edge, where flow is guesswork.
    usual = np.zeros_like(shake[0])
    usual[cells][1:-1, 1:-1] = np.quantile(shake, 0.5, 0, method="lower")[cells][1:-1, 1:-1]
    return cv2.morphologyEx(usual, cv2.MORPH_OPEN, np.ones((3, 3)))


def _smooth(maps: np.ndarray) -> np.ndarray:
    planes = maps.reshape(-1, *maps.shape[-2:])
    return np.array([cv2.GaussianBlur(plane, (5, 5), 0.8) for plane in planes]).reshape(maps.shape)
