"""One input, and the features that examiners read from it. What is costly is made on demand."""

import threading
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from enum import Flag, auto
from functools import cached_property
from typing import TYPE_CHECKING

import numpy as np

from fzip.common.geometry import WHOLE_FRAME, Box
from fzip.common.spool import Scratch
from fzip.config import Config
from fzip.features.frame_cache import FrameCache
from fzip.features.motion import Motion
from fzip.features.shots import SHOT_FRAME_SIDE, ShotFrames, choose_shot_frames
from fzip.features.text_frames import READING_SIDE_PIXELS
from fzip.media.facts.gather import gather_facts
from fzip.media.facts.model import FileFacts
from fzip.media.memory import IN_MEMORY
from fzip.media.reader import Video
from fzip.media.sampling import FRAME_RECORD, Sampler
from fzip.models.heads import BACKBONES, Heads

if TYPE_CHECKING:
    from fzip.models.loading import Models

MODEL_MAX_SIDE = 2048  # pixels: larger frames are shrunk to this while they are decoded


class Feature(Flag):
    """What an examiner cannot do without. The file's facts are always at hand."""

    FILE = 0  # no picture is decoded
    SAMPLES = auto()  # `samples` and `pictures`, which a still or scattered frames have too
    SEQUENCE = auto()  # frames that follow each other
    _MOTION = auto()
    THUMBNAILS = SEQUENCE | _MOTION  # `motion`
    TEXT = auto()  # `text_cache`, filled with the frames whose text is read
    MODELS = auto()  # `models`, for which torch is imported


@dataclass(frozen=True)
class VideoFeatures:
    """A row is an examined frame. Pictures, motion and boxes are those of the footage."""

    video: Video
    config: Config
    sampler: Sampler
    frames: np.ndarray  # a FRAME_RECORD for each row
    text_cache: FrameCache  # of whole frames, at the size at which text is read
    footage: Box = WHOLE_FRAME  # the part of the frame that is examined
    cache: FrameCache | None = None  # None where no picture was decoded
    measured: Motion | None = None  # None for a still, and where frames are skipped
    loaded: "Models | None" = None
    scratch: Scratch = field(default_factory=Scratch)
    is_cut_short: bool = False  # by a deadline
    _head_maps: dict[str, list[np.ndarray]] = field(default_factory=dict)
    _passes: dict[str, threading.Lock] = field(  # by backbone
        default_factory=lambda: {name: threading.Lock() for name in BACKBONES}
    )

    @classmethod
    def of_file(cls, video: Video, config: Config) -> "VideoFeatures":
        """With no picture decoded. The frames' numbers and times come from the container."""
        sampler = Sampler(video, config)
        plan = sampler.plan()
        frames = np.zeros(len(plan), FRAME_RECORD)
        frames["index"], frames["time"] = plan.T
        return cls(video, config, sampler, frames, FrameCache(video, READING_SIDE_PIXELS))

    def __len__(self) -> int:
        return len(self.frames)

    @property
    def size(self) -> tuple[int, int]:
        """Of the footage, in pixels."""
        left, top, right, bottom = self.footage.in_pixels(
            self.video.info.width, self.video.info.height
        )
        return right - left, bottom - top

    @property
    def seconds(self) -> float:
        """How much was examined."""
        if self.measured and not self.consecutive:
            return len(self) * self.measured.interval
        return self.sampler.duration

    @property
    def is_file(self) -> bool:
        return self.video.path != IN_MEMORY

    @property
    def is_still(self) -> bool:
        return self.sampler.is_still

    @property
    def is_scanned(self) -> bool:
        return self.cache is not None

    @property
    def consecutive(self) -> bool:
        return bool((np.diff(self.frames["index"]) == 1).all())

    @property
    def motion(self) -> Motion:
        assert self.measured is not None, "list Feature.THUMBNAILS in the examiner's `needs`"
        return self.measured

    @property
    def models(self) -> "Models":
        assert self.loaded is not None, "list Feature.MODELS in the examiner's `needs`"
        return self.loaded

    @cached_property
    def facts(self) -> FileFacts:
        """What the file says of itself."""
        config = self.config
        return gather_facts(self.video, trust_list=config.trust_list, location=config.location)

    @cached_property
    def samples(self) -> ShotFrames:
        """The shots, and the few frames of them that get a close look."""
        cuts = self.measured.cut if self.measured else np.zeros(len(self), bool)
        return choose_shot_frames(self.frames, cuts, self.config.glimpse_interval)

    def release(self) -> None:
        """Give up the pictures and the flow that were put aside. They can be made again."""
        self.text_cache.release()
        if self.cache:
            self.cache.release()
        if self.measured:
            self.measured.forget_flow()

    def sample_pictures(self) -> Iterator[np.ndarray]:
        """The RGB picture of each of `samples.rows`."""
        if self.cache:  # several examiners read them, and a long video's did not all fit
            self.cache.hold_missing(self.frames["index"][self.samples.rows].tolist())
        return (rgb for (rgb,) in self.pictures([[row] for row in self.samples.rows]))

    def head_maps(self, heads: Heads, name: str) -> list[np.ndarray]:
        """What one head makes of each sample's tokens. Heads on one backbone share its pass."""
        backbone = heads.by_name[name].reads.backbone
        with self._passes[backbone]:
            if name not in self._head_maps:
                self._run_backbone(backbone, heads)
        return self._head_maps[name]

    def _run_backbone(self, backbone: str, heads: Heads) -> None:
        sharing = {n: head for n, head in heads.by_name.items() if head.reads.backbone == backbone}
        depth = max(max(head.reads.layers) for head in sharing.values())
        for rgb in self.sample_pictures():
            tokens = self.models.tokens(backbone, rgb, depth)
            for name, head in sharing.items():
                self._head_maps.setdefault(name, []).append(head(tokens))

    def pictures(
        self, groups: Sequence[Sequence[int]], side: int = SHOT_FRAME_SIDE
    ) -> Iterator[list[np.ndarray]]:
        """The RGB frames of each group of rows, within `side`. Groups rise by their first rows."""
        rows = sorted({row for group in groups for row in group})
        cache = self.cache
        if cache is None or cache.side != side:
            cache = FrameCache(self.video, side, box=self.footage)
        pictures = zip(rows, cache.pictures(self.frames["index"][rows].tolist()), strict=True)
        current: dict[int, np.ndarray] = {}
        for group in groups:
            current = {row: rgb for row, rgb in current.items() if row >= min(group)}
            while max(group) not in current:
                current.update([next(pictures)])
            yield [current[row] for row in group]

    def lacks(self, needs: Feature) -> str | None:
        """Why these features cannot be had from this input, if they cannot."""
        if Feature.SEQUENCE not in needs or self.measured:
            return None
        if self.is_still:
            return "a still picture has no continuity to check"
        return "there are too few frames" if self.consecutive else "not every frame was examined"
