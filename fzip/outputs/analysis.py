"""All that is known about one input, ready to be written."""

from dataclasses import dataclass

import numpy as np

from fzip.common.spool import Spool
from fzip.media.reader import Video
from fzip.outputs.report import Report


@dataclass(frozen=True)
class Kept:
    tensors: dict[str, Spool]  # tokens, indices and, if the model has them, global_tokens
    grid: tuple[int, int]
    view: tuple[float, float, float, float]  # the part of the frame that the grid covers
    metadata: dict[str, str]


@dataclass(frozen=True)
class Analysis:
    video: Video
    report: Report  # with `frames` empty: they are in the table below, which is far smaller
    frames: np.ndarray  # one record a scored frame, with the fields of FrameRow
    maps: dict[str, Spool]  # the score and its components, each [T, H, W]
    threshold: float | None  # of the score, if it is calibrated
    kept: Kept | None = None

    @property
    def is_still(self) -> bool:
        return len(self.frames) == 1
