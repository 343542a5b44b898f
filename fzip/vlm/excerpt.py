"""`--frames`: examine the named frames and what lies just around them, and skip the rest."""

from collections.abc import Generator

import numpy as np

from fzip.config import Config
from fzip.errors import InputError
from fzip.media.reader import Frame, Video
from fzip.media.sampling import Sampler

_MARGIN = 0.5  # seconds on each side: the cues give what lies further off almost no weight


class Excerpt(Video):
    """A video whose pass yields only some of its frames. Any frame can still be selected."""

    def __init__(self, video: Video, indices: list[int]) -> None:
        vars(self).update(vars(video))
        self._whole, self._indices = video, indices

    def frames(self, max_side: int | None = None, *, first: int = 0) -> Generator[Frame, None, None]:
        yield from self._whole.select((i for i in self._indices if i >= first), max_side)


def named_rows(video: Video, plan: np.ndarray, config: Config) -> np.ndarray:
    """Where the named frames are in `plan`, the index and time of every frame in the range."""
    first, last = plan[[0, -1], 0].astype(int).tolist()
    for span in config.named_frames:
        if span.start < first or span.stop - 1 > last:
            missing = span.start if span.start < first else span.stop - 1
            raise InputError(
                f"--frames names frame {missing}, but {video.path} has frames {first} to {last}"
                + " in the range" * bool(config.start or config.end),
                "empty_range",
            )
    return np.concatenate([np.arange(s.start, s.stop) for s in config.named_frames]) - first


def around_named(video: Video, sampler: Sampler, config: Config) -> Excerpt:
    plan = sampler.plan()
    # The paper compares each frame that it is given with the last, and needs no others.
    margin = 0 if config.has_one_model else max(2, round(_MARGIN * video.info.fps))
    wanted = np.zeros(len(plan), bool)
    for row in named_rows(video, plan, config):
        wanted[max(0, row - margin) : row + margin + 1] = True
    return Excerpt(video, plan[wanted, 0].astype(int).tolist())
