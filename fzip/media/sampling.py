"""Which frames are scored, and which frame each is compared with."""

import math
from collections.abc import Iterable, Iterator
from contextlib import closing
from dataclasses import dataclass, field

import numpy as np

from fzip.config import Config
from fzip.errors import InputError
from fzip.media.reader import Frame, Reading, Video

_SLACK = 1e-6  # seconds: a bound typed in decimals should match the frame it names
_TICK_SLACK = 2e-3  # containers that count milliseconds put a frame just before its tick


@dataclass(frozen=True)
class Sample:
    """`frame` is scored by the step from `before` to `after`.

    `after` is `frame` itself, except for a first frame, which borrows the step to the next one.
    A still has neither neighbour, so all three are the same frame.
    """

    frame: Frame
    before: Frame
    after: Frame
    earlier: Frame | None = None  # the frame before `before`

    @property
    def is_still(self) -> bool:
        return self.before is self.after

    @property
    def damaged(self) -> bool:
        return self.before.damaged or self.after.damaged


@dataclass
class Coverage:
    """The frames in the chosen range, sampled or not."""

    frames: int = 0
    start_time: float = 0.0
    end_time: float = 0.0
    last_index: int = 0
    reached_end: bool = False
    truncated: bool = False
    damaged: list[tuple[int, int, float, float]] = field(default_factory=list)  # indices, times

    def add(self, frame: Frame) -> None:
        if not self.frames:
            self.start_time = frame.time
        self.frames, self.end_time, self.last_index = self.frames + 1, frame.time, frame.index
        if frame.damaged:
            continues = self.damaged and self.damaged[-1][1] == frame.index - 1
            first, _, since, _ = (
                self.damaged.pop() if continues else (frame.index, 0, frame.time, 0)
            )
            self.damaged.append((first, frame.index, since, frame.time))


class Sampler:
    def __init__(self, video: Video, config: Config) -> None:
        self._video, self._config = video, config
        self.coverage = Coverage()
        self.reading = Reading()
        self._plan: np.ndarray | None = None
        if config.max_frames is not None:
            self.plan()

    @property
    def expected(self) -> int | None:
        """How many samples to expect, for a progress bar."""
        config = self._config
        whole = config.fps is None and config.start is None and config.end is None
        if self._plan is not None:
            return len(self._plan)
        return self._video.info.frames_declared if whole else None

    @property
    def is_partial(self) -> bool:
        return self.coverage.truncated or bool(self.coverage.damaged)

    @property
    def duration(self) -> float:
        """Of the range that was read, with the time that its last frame is shown."""
        return self.coverage.end_time - self.coverage.start_time + 1 / self._video.info.fps

    def samples(self, max_side: int | None, *, adjacent: bool) -> Iterator[Sample]:
        """Pair each frame with the one just before it or, if not `adjacent`, the last sampled."""
        walk = self._walk(max_side)
        return _pair(walk if adjacent else (item for item in walk if item[1]))

    def plan(self) -> np.ndarray:
        """The index and time of each sample. Headers miscount, so this takes a pass of its own."""
        if self._plan is None:
            wanted = ((frame.index, frame.time) for frame, wanted in self._walk(None) if wanted)
            candidates = np.fromiter(wanted, (float, 2))
            count = min(self._config.max_frames or len(candidates), len(candidates))
            self._plan = candidates[np.linspace(0, len(candidates) - 1, count).round().astype(int)]
        return self._plan

    def _walk(self, max_side: int | None) -> Iterator[tuple[Frame, bool]]:
        """Every frame up to the first one past the range, and whether it is sampled."""
        config, last_tick, time = self._config, -1, 0.0
        start, end = config.start or 0.0, config.end or math.inf
        chosen = None if self._plan is None else set(self._plan[:, 0].astype(int).tolist())
        self.coverage = coverage = Coverage()
        with closing(self._video.frames(max_side)) as frames:
            for frame in frames:
                time = frame.time
                wanted = start - _SLACK <= time < end - _SLACK
                if wanted:
                    coverage.add(frame)
                    if chosen is not None:
                        wanted = frame.index in chosen
                    elif config.fps is not None:
                        tick = math.floor((time - coverage.start_time + _TICK_SLACK) * config.fps)
                        wanted, last_tick = tick > last_tick, tick
                yield frame, wanted
                if time >= end - _SLACK:
                    break
            else:
                coverage.reached_end = True
                coverage.truncated = self._video.reading.truncated
            self.reading = self._video.reading
        if not coverage.frames:
            where = f"its last frame is at {time:g} s" if time < start else f"--end is {end:g}"
            raise InputError(
                f"{self._video.path} has no frame in the range: --start is {start:g} and {where}",
                "empty_range",
            )


def _pair(frames: Iterable[tuple[Frame, bool]]) -> Iterator[Sample]:
    earlier = before = waiting = None
    for frame, wanted in frames:
        if waiting is not None:
            yield Sample(waiting, waiting, frame)
            waiting = None
        if wanted and before is None:
            waiting = frame
        elif wanted and before is not None:
            yield Sample(frame, before, frame, earlier)
        earlier, before = before, frame
    if waiting is not None:
        yield Sample(waiting, waiting, waiting)
