"""All that is known about one input, ready to be written."""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from fzip.common.spool import Rows
from fzip.judgement.judge import Judgement
from fzip.media.reader import Video
from fzip.outputs.report import Report
from fzip.vlm.kept import Kept


@dataclass(frozen=True)
class Analysis:
    """Rows are the frames that were scored or, with `kept`, those that were taken from them."""

    judgement: Judgement
    report: Report  # with `frames` empty: they are in the table below, which is far smaller
    frames: np.ndarray  # one record a row, with the fields of FrameRow
    maps: dict[str, Rows]  # the score and whatever was kept of its components, each [T, H, W]
    threshold: float | None  # of the score, if it is calibrated
    kept: Kept | None = None

    @property
    def video(self) -> Video:
        return self.judgement.exhibit.video

    @property
    def is_still(self) -> bool:
        return len(self.frames) == 1

    def pictures(self, max_side: int) -> Iterator[np.ndarray]:
        """Each row's RGB frame."""
        if self.kept and not self.is_still:  # a still is shown larger, and costs little to read
            return self.kept.previews.pictures(max_side)
        return (frame.rgb for frame in self.video.select(self.frames["index"].tolist(), max_side))
