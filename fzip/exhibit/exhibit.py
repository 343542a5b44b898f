"""One input, and the signals that the examiners read from it."""

import math
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from enum import Enum, auto
from functools import cached_property

import numpy as np

from fzip.common.spool import Rows, Scratch, Spool
from fzip.config import Config
from fzip.exhibit.glimpses import GLIMPSE_SIDE, Glimpses
from fzip.exhibit.motion import Motion
from fzip.media.facts.gather import gather_facts
from fzip.media.facts.model import FileFacts
from fzip.media.reader import Video
from fzip.media.sampling import Sampler
from fzip.media.sound import read_sound
from fzip.signals.sound import measure_sound

CLOCK = np.dtype(
    [("index", "i8"), ("time", "f8"), ("picture_type", "U2"), ("key", "?"), ("damaged", "?")]
)
_MIN_MOTION_FRAMES = 3  # a step is judged against another


class Signal(Enum):
    """What an examiner can ask for, beyond the file and the clock that are always there."""

    MOTION = auto()  # `exhibit.motion`: small maps of each step from one frame to the next
    GLIMPSES = auto()  # `exhibit.glimpses`: what its `read` kept of about one frame a second


@dataclass(frozen=True)
class Exhibit:
    """A row is a scored frame. Every signal came from one decode."""

    video: Video
    config: Config
    sampler: Sampler
    clock: np.ndarray  # a CLOCK record for each row
    is_still: bool
    score: Rows  # [T, G, G] the method's own map
    means: dict[str, np.ndarray]  # [T] of `birth` and of `cost`
    components: dict[str, Spool]  # each [T, G, G]; empty unless the run asked for them
    tokens: dict[str, Spool]  # where the method keeps the very tokens that it scores
    glimpses: Glimpses
    scratch: Scratch
    measured: Motion | None  # None where the method or the sampling gives no motion

    def __len__(self) -> int:
        return len(self.clock)

    @property
    def size(self) -> tuple[int, int]:
        return self.video.info.width, self.video.info.height

    @property
    def consecutive(self) -> bool:
        return bool((np.diff(self.clock["index"]) == 1).all())

    @property
    def motion(self) -> Motion:
        assert self.measured is not None, "list Signal.MOTION in the examiner's `needs`"
        return self.measured

    @cached_property
    def facts(self) -> FileFacts:
        """What the file says of itself."""
        config = self.config
        return gather_facts(self.video, trust_list=config.trust_list, location=config.location)

    @cached_property
    def sound(self) -> Spool:
        """A HOP record for each hundredth of a second of the examined range that has sound."""
        hops, start = Spool(self.scratch), self.sampler.coverage.start_time
        end = min(start + self.sampler.duration, self.config.end or math.inf)
        for block in measure_sound(read_sound(self.video, start, end)):
            hops.append(block)
        return hops

    def lacks(self, needs: frozenset[Signal]) -> str | None:
        """Why these signals cannot be had from this input, if they cannot."""
        if Signal.MOTION not in needs:
            return None
        if self.is_still:
            return "a still image has no continuity to check"
        if not self.consecutive:
            return "not every frame was scored"
        if len(self) < _MIN_MOTION_FRAMES:
            return "there are too few frames"
        return None if self.measured else "this method measures no motion"

    def pictures(self, rows: Sequence[int]) -> Iterator[np.ndarray]:
        """The RGB frames of a few rising rows, for a second look. They are found by seeking."""
        indices = self.clock["index"][list(rows)].tolist()
        return (frame.rgb for frame in self.video.select(indices, GLIMPSE_SIDE))
