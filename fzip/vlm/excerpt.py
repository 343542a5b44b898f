"""`--frames`: examine the named frames and what lies just around them, and skip the rest."""

from collections.abc import Generator, Iterable, Iterator

import numpy as np

from fzip.config import Config
from fzip.errors import InputError
from fzip.media.index import FrameIndex
from fzip.media.reader import Frame, Reading, Video
from fzip.media.sampling import Sampler

# Frames on each side: as far as the cues look, or just the two steps that lead to a frame.
_MARGINS = {"evidence": 64, "even": 2}


class Excerpt(Video):
    """A video whose pass yields only some of its frames. Any frame can still be selected."""

    def __init__(self, video: Video, indices: list[int]) -> None:
        self.path, self.info, self.lead_in = video.path, video.info, video.lead_in
        self.reading, self._whole, self._indices = Reading(), video, indices

    @property
    def index(self) -> FrameIndex | None:
        return self._whole.index

    def verify_unchanged(self) -> None:
        self._whole.verify_unchanged()

    def select(self, indices: Iterable[int], max_side: int | None = None) -> Iterator[Frame]:
        return self._whole.select(indices, max_side)

    def frames(
        self, max_side: int | None = None, *, first: int = 0
    ) -> Generator[Frame, None, None]:
        yield from self.select((i for i in self._indices if i >= first), max_side)


def planned(video: Video, sampler: Sampler, config: Config) -> np.ndarray:
    """The index and time of each frame that is taken whatever the examination finds."""
    plan = sampler.plan()
    if not config.take:
        return plan
    first, last = plan[[0, -1], 0].astype(int).tolist()
    lowest, highest = config.named_frames[0][0], config.named_frames[-1][-1]
    if lowest < first or highest > last:
        raise InputError(
            f"--frames names frame {lowest if lowest < first else highest}, but {video.path} has "
            f"frames {first} to {last}" + " in the range" * bool(config.start or config.end),
            "empty_range",
        )
    return plan[np.concatenate([np.array(span) for span in config.named_frames]) - first]


def around(video: Video, sampler: Sampler, named: list[int], config: Config) -> Excerpt:
    # The paper compares each frame that it is given with the last, and needs no others.
    margin = 0 if config.has_one_model else _MARGINS[config.sampling]
    near = np.add.outer(named, np.arange(-margin, margin + 1))
    return Excerpt(video, np.intersect1d(near, sampler.plan()[:, 0].astype(int)).tolist())
