"""Pictures put aside on disk while they are decoded, so that few need a second decoding."""

import math
import shutil
import tempfile
import threading
from collections.abc import Container, Iterator, Sequence
from dataclasses import replace
from functools import partial

import numpy as np

from fzip.common.geometry import WHOLE_FRAME, Box
from fzip.common.spool import Scratch
from fzip.features.shots import beat_number
from fzip.media.reader import Frame, Video
from fzip.media.sampling import Sample

MAX_CACHE_BYTES = 2**30  # a VLM's 64 frames, both sides of 700 cuts, or 50 s for the heatmap
MAX_DISK_SHARE = 0.1  # of the free space: the cache only saves time, and other work needs the room


class FrameCache:
    """Frames that will probably be wanted, within `side` pixels. Others are found by seeking.

    Args:
        box: The part of each frame to give.
        expected: The numbers of the frames that are sure to be wanted.
        interval: The `glimpse_interval` whose beats will probably be wanted.
        with_neighbours: Whether a sample's other frames are held with its own.
        at_changes: Whether the frames on both sides of a sudden change will probably be wanted.
    """

    def __init__(
        self,
        video: Video,
        side: int,
        *,
        box: Box = WHOLE_FRAME,
        expected: Container[int] = (),
        interval: float | None = None,
        with_neighbours: bool = False,
        at_changes: bool = True,
    ) -> None:
        self._video, self.side, self._box = video, side, box
        self._expected, self._interval, self._with_neighbours = expected, interval, with_neighbours
        self._at_changes = at_changes
        self._start_time: float | None = None
        self._beat = -1
        free = shutil.disk_usage(tempfile.gettempdir()).free
        self._room = min(MAX_CACHE_BYTES, MAX_DISK_SHARE * free)
        self._scratch = Scratch()
        self._held: dict[int, Frame] = {}  # by number
        self._seeking = threading.Lock()
        self.met_damage = False  # in a frame that it had to seek

    def watch(self, sample: Sample) -> None:
        """See the next sample of a pass, and hold it if it is expected or on a beat."""
        beat = self._beat
        if self._interval:
            self._start_time = sample.frame.time if self._start_time is None else self._start_time
            self._beat = int(beat_number(sample.frame.time - self._start_time, self._interval))
        if sample.frame.index in self._expected or self._beat > beat:
            self._hold(sample)

    def notice_change(self, before: Sample, after: Sample) -> None:
        if self._at_changes:
            self._hold(before)
            self._hold(after)

    def _hold(self, sample: Sample) -> None:
        others = (sample.earlier, sample.before, sample.after) if self._with_neighbours else ()
        for frame in (sample.frame, *others):
            if frame and frame.index not in self._held and self._scratch.size < self._room:
                self._put_aside(frame)

    def hold_missing(self, indices: Sequence[int]) -> None:
        """Seek once those that will be read many times. They get as much room again."""
        with self._seeking:
            for frame in self._video.select([i for i in indices if i not in self._held]):
                if self._scratch.size >= 2 * self._room:
                    break
                self._put_aside(frame)

    def _put_aside(self, frame: Frame) -> None:
        rgb = self._paint(frame)
        read = partial(_read, self._scratch, self._scratch.write(rgb.tobytes()), rgb.shape)
        self._held[frame.index] = frame.showing(read)

    def release(self) -> None:
        """Give up the room. Frames can still be had, by seeking."""
        self._held, self._scratch = {}, Scratch()

    def frames(self, indices: Sequence[int]) -> Iterator[Frame]:
        """Of rising frame numbers, whether or not they were held. Only their `rgb` can be read."""
        held = dict(self._held)  # another thread may add to it
        sought = self._video.select([index for index in indices if index not in held])
        for index in indices:
            if index in held:
                yield replace(held[index])  # a copy, so that the cache keeps no pixels
            else:
                frame = next(sought)
                self.met_damage |= frame.damaged
                yield frame.showing(partial(self._paint, frame))
        next(sought, None)  # a pass closes its file when it ends

    def pictures(self, indices: Sequence[int]) -> Iterator[np.ndarray]:
        return (frame.rgb for frame in self.frames(indices))

    def _paint(self, frame: Frame) -> np.ndarray:
        return part_of(frame, self._video, self._box, self.side)


def part_of(frame: Frame, video: Video, box: Box, side: int) -> np.ndarray:
    """The RGB picture inside `box`, within about `side` pixels."""
    if box == WHOLE_FRAME:
        return frame.at(side)
    width, height = video.info.width, video.info.height
    longer = max(width * (box.right - box.left), height * (box.bottom - box.top))
    whole = frame.at(round(side * max(width, height) / longer))
    return np.ascontiguousarray(whole[box.window(whole.shape)])


def _read(scratch: Scratch, offset: int, shape: tuple[int, ...]) -> np.ndarray:
    writable = bytearray(scratch.read(offset, math.prod(shape)))
    return np.frombuffer(writable, np.uint8).reshape(shape)
