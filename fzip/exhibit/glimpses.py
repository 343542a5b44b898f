"""A close look at one frame about every second, and at least once in each shot."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from fzip.common.spool import Scratch, Spool
from fzip.media.reader import Frame
from fzip.models.backbone import Backbone, DeepTokens

GLIMPSE_SIDE = 640  # pixels along the longer side
_SETTLING = 0.25  # seconds into a shot: its first frames are often blurred by the cut
_SHORTEST_SHOT = 3  # frames; what is briefer is a flash or a whip, and shows nothing steady
_OPENING = 2.5  # intervals at the clip's start with twice the glimpses, so a short clip has a few


@dataclass
class Glimpse:
    rgb: np.ndarray
    _backbone: Backbone

    @cached_property
    def tokens(self) -> DeepTokens:
        """The deep pass. It runs once, and only if an examiner asks."""
        return self._backbone(self.rgb)


Reader = Callable[[Glimpse], np.ndarray]  # boils a glimpse down to what is worth keeping


class Glimpses:
    """`rows` and `shots` say where each was taken; `readings` hold what each reader kept of it."""

    def __init__(
        self, readers: Mapping[str, Reader], backbone: Backbone, interval: float, scratch: Scratch
    ) -> None:
        self.rows: list[int] = []
        self.shots: list[range] = []  # the rows of each shot, glimpsed or not
        self.readings = {name: Spool(scratch) for name in readers}
        self._readers, self._backbone, self._interval = readers, backbone, interval
        self._previous: Frame | None = None
        self._opened = self._due = 0.0

    def add(self, frame: Frame, *, new_shot: bool) -> None:
        if self._previous is None:
            self._opened, self.shots = frame.time, [range(0)]
        elif new_shot:
            self._close_shot()
            self.shots.append(range(self.shots[-1].stop, self.shots[-1].stop))
        if not (shot := self.shots[-1]):
            self._due = frame.time + _SETTLING
        self.shots[-1], self._previous = range(shot.start, shot.stop + 1), frame
        if frame.time >= self._due and not frame.damaged:
            opening = frame.time - self._opened < _OPENING * self._interval
            self._due = frame.time + self._interval / (2 if opening else 1)
            self._take(frame)

    def finish(self) -> None:
        self._close_shot()
        if self._previous is not None and not self.rows:
            self._take(self._previous)
        self._previous = None

    def by_shot(self) -> list[tuple[range, slice]]:
        """The rows of each shot that was glimpsed, and which of the readings are of it."""
        edges = np.searchsorted(
            self.rows, [(shot.start, shot.stop) for shot in self.shots]
        ).tolist()
        return [
            (shot, slice(a, b)) for shot, (a, b) in zip(self.shots, edges, strict=True) if a < b
        ]

    def _close_shot(self) -> None:
        shot, frame = self.shots[-1], self._previous
        missed = not self.rows or self.rows[-1] not in shot
        if frame is not None and missed and len(shot) >= _SHORTEST_SHOT and not frame.damaged:
            self._take(frame)

    def _take(self, frame: Frame) -> None:
        self.rows.append(self.shots[-1][-1])
        if self._readers:
            glimpse = Glimpse(frame.at(GLIMPSE_SIDE), self._backbone)
            for name, read in self._readers.items():
                self.readings[name].append(read(glimpse)[None])
