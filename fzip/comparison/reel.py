"""One input, decoded once into small pictures that can be fetched in any order."""

from collections.abc import Callable
from copy import copy
from functools import cached_property

import cv2
import numpy as np

from fzip.common.geometry import Box
from fzip.common.spool import Spool
from fzip.media.reader import Video

_VIDEO_SIDE, _STILL_SIDE = 320, 800  # pixels; one picture can afford a closer look
_JPEG = [cv2.IMWRITE_JPEG_QUALITY, 92]  # a tenth of the disk space, at less loss than any repost's
_BAR_SAMPLES = 12  # frames
_BLACK = 28  # grey levels: a bar that was brightened, or rings beside the picture, stays below it


def spread(length: int, count: int) -> np.ndarray:
    """At most `count` positions, each in the middle of an equal part of `length`."""
    count = min(count, length)
    return ((np.arange(count) + 0.5) * length / count).astype(int)


class Reel:
    def __init__(self, video: Video, on_frame: Callable[[int], None]) -> None:
        self.video = video
        self._bytes, self._ends = Spool(), [0]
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
        """The frame without its black bars."""
        samples = [self.picture(index) for index in spread(len(self), _BAR_SAMPLES)]
        lit = np.mean(np.array(samples) > _BLACK, axis=0) > 1 / 4  # an insert may have no bars
        (left, right), (top, bottom) = _between_bars(lit.mean(0)), _between_bars(lit.mean(1))
        return Box(left, top, right, bottom)


def _between_bars(lit: np.ndarray) -> tuple[float, float]:
    """From the lit share of each line. A bar ends in a straight edge, and a night sky does not."""

    def bar(lines: np.ndarray) -> float:
        width = int(np.argmax(lines > 0))
        return width / len(lines) if lines[width : width + 3].max() > lines.max() / 3 else 0.0

    return bar(lit), 1 - bar(lit[::-1])
