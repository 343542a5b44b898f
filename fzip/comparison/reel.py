"""One input, decoded once into small pictures that can be fetched in any order."""

from collections.abc import Callable
from copy import copy
from functools import cached_property

import cv2
import numpy as np

from fzip.common.geometry import Box
from fzip.common.spool import Scratch, Spool
from fzip.media.reader import Video

_VIDEO_SIDE, _STILL_SIDE = 320, 800  # pixels; one picture can afford a closer look
_JPEG = [cv2.IMWRITE_JPEG_QUALITY, 92]  # a tenth of the disk space, at less loss than any repost's
_BAR_SAMPLES = 12  # frames
_BLACK, _RINGING = 28, 24  # grey levels: a black bar that was brightened, and a codec's ripples
_SOMETIMES = 0.25  # of the frames: an insert may have no bars
_EDGE_ROWS = 3  # over which scaling blurs an edge
_EDGE, _BLACK_EDGE = 0.5, 0.33  # of its length that must show; a picture is often black itself


def spread(length: int, count: int) -> np.ndarray:
    """At most `count` positions, each in the middle of an equal part of `length`."""
    count = min(count, length)
    return ((np.arange(count) + 0.5) * length / count).astype(int)


class Reel:
    def __init__(self, video: Video, on_frame: Callable[[int], None]) -> None:
        self.video = video
        self.scratch = Scratch()
        self._bytes, self._ends = Spool(self.scratch), [0]
        times, damaged = [], []
        is_still = sum(1 for _ in zip(range(2), video.frames(), strict=False)) == 1
        for frame in video.frames(_STILL_SIDE if is_still else _VIDEO_SIDE):
            jpeg = cv2.imencode(".jpg", cv2.cvtColor(frame.rgb, cv2.COLOR_RGB2BGR), _JPEG)[1]
            self._bytes.append(jpeg.ravel())
            self._ends.append(len(self._bytes))
            times.append(frame.time)
            damaged.append(frame.damaged)
            on_frame(frame.index)
        self.size: tuple[int, int] = frame.rgb.shape[1], frame.rgb.shape[0]
        self.times, self.damaged = np.array(times), np.array(damaged)
        self.truncated = video.reading.truncated
        # Seconds from one frame to the next, as a rule.
        self.period = 1 / video.info.fps if is_still else float(np.median(np.diff(times)))

    def __len__(self) -> int:
        return len(self.times)

    @property
    def duration(self) -> float:
        return self.seconds(0, len(self) - 1)

    def seconds(self, first: int, last: int) -> float:
        return float(self.times[last] - self.times[first]) + self.period

    def renamed(self, video: Video) -> "Reel":
        """The same frames, for another file with the same bytes."""
        twin = copy(self)
        twin.video = video
        return twin

    def frames_in(self, seconds: float) -> int:
        return max(1, round(seconds / self.period))

    def showing(self, times: np.ndarray | float) -> np.ndarray:
        """The frame on screen at each time, rounded as a change of frame rate rounds."""
        return np.maximum(np.searchsorted(self.times, times + self.period / 2) - 1, 0)

    def picture(self, index: int, *, colour: bool = False) -> np.ndarray:
        jpeg = self._bytes[self._ends[index] : self._ends[index + 1]]
        picture = cv2.imdecode(jpeg, cv2.IMREAD_COLOR if colour else cv2.IMREAD_GRAYSCALE)
        assert picture is not None
        return picture

    @cached_property
    def content(self) -> Box:
        """The frame without its bars."""
        rows = np.array([self.picture(i) for i in spread(len(self), _BAR_SAMPLES)], np.int16)
        columns = rows.swapaxes(1, 2)
        return Box(_bar(columns), _bar(rows), 1 - _bar(columns[:, ::-1]), 1 - _bar(rows[:, ::-1]))


def _bar(samples: np.ndarray) -> float:
    """The share of [frames, rows, columns] that a bar of one colour takes at the top.

    A bar ends in a straight edge, and a night sky or the margin of a page does not.
    """
    colour = np.median(samples[:, 0])
    lit = (np.mean(np.abs(samples - colour) > _RINGING, axis=0) > _SOMETIMES).mean(1)
    height = int(np.argmax(lit > 0))
    needed = _BLACK_EDGE * lit.max() if colour <= _BLACK else _EDGE
    return height / len(lit) if lit[height : height + _EDGE_ROWS].max() > needed else 0.0
