"""The frame of each shot that a reverse image search has the best chance with."""

import math

import cv2
import numpy as np

from fzip.answers.events import Event
from fzip.common import graphics
from fzip.common.geometry import Box
from fzip.examiners.continuity.jumps import SCENE_CUT
from fzip.examiners.continuity.transitions import FADE
from fzip.features.frame_cache import part_of
from fzip.features.shots import MIN_SHOT_FRAMES, SHOT_FRAME_SIDE
from fzip.features.video import VideoFeatures
from fzip.media.reader import Video
from fzip.media.sampling import Sample

CUT_EXAMINERS = ["stream", "transitions", "repeats", "jumps"]  # with those that can explain a jump
CANDIDATES_PER_SHOT = 24  # so that a long shot costs no more than a short one


class SharpnessGauge:
    """Measures the footage in each frame during the scan, which saves decoding it again."""

    def __init__(self, video: Video, footage: Box) -> None:
        self._video, self._footage = video, footage
        self.values: list[float] = []

    def watch(self, sample: Sample) -> None:
        rgb = part_of(sample.frame, self._video, self._footage, SHOT_FRAME_SIDE)
        self.values.append(_sharpness(graphics.grey(rgb)))

    def notice_change(self, before: Sample, after: Sample) -> None:
        """Both were measured like any other."""


def sharpest_of_each_shot(
    features: VideoFeatures, events: list[Event], measured: list[float]
) -> list[int]:
    """`measured` is each row's sharpness. Shots end at the cuts and fades among `events`."""
    frames = features.frames
    indices = frames["index"]
    usable = ~frames["damaged"]
    starts = {0}
    for event in events:
        first, last = indices.searchsorted([event.start_frame, event.end_frame]).tolist()
        if event.kind in (SCENE_CUT.name, FADE.name):
            starts.add(first)
        if event.kind == FADE.name:
            usable[first : last + 1] = False
    sharpness = np.where(usable, measured, -1.0)
    shots = np.split(np.arange(len(indices)), sorted(starts)[1:])
    best = [rows[sharpness[rows].argmax()] for rows in shots]
    # A shot of nothing but a fade or damage is left out, unless there is no other.
    return indices[[row for row in best if usable[row]] or best[:1]].tolist()


def rows_to_search_with(features: VideoFeatures, most: int) -> list[int]:
    """A sharp row of each of the longest shots, rising, judged on the small pictures."""
    if features.measured is None:
        return features.samples.rows[:most]
    grey, damaged = features.measured.grey, features.frames["damaged"]
    sound = (np.array(shot)[~damaged[shot]] for shot in features.samples.shots)
    shots = sorted((rows for rows in sound if len(rows) >= MIN_SHOT_FRAMES), key=len, reverse=True)
    best = []
    for rows in shots[:most]:
        candidates = rows[:: math.ceil(len(rows) / CANDIDATES_PER_SHOT)].tolist()
        best.append(max(candidates, key=lambda row: _sharpness(grey[row])))
    return sorted(best) or features.samples.rows[:most]


def _sharpness(grey: np.ndarray) -> float:
    """The spread of the Laplacian, which blur of any kind lowers."""
    edges = cv2.Laplacian(grey, cv2.CV_16S)
    return float(cv2.meanStdDev(edges)[1].item())
