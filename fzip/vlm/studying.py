"""Examine an input for a VLM: one pass gives the judgement and the frames that are taken."""

from collections.abc import Iterator, Sized
from dataclasses import dataclass, replace

import numpy as np

from fzip.common.geometry import WHOLE_FRAME, Box
from fzip.common.progress import Monitor
from fzip.common.spool import Rows
from fzip.judgement.examination import Examination
from fzip.judgement.judge import Judgement
from fzip.media.reader import Video
from fzip.media.sampling import Sampler
from fzip.models.projected import ProjectedTower
from fzip.models.roles import Models
from fzip.vlm.excerpt import around, planned
from fzip.vlm.kept import Choice
from fzip.vlm.ranking import grouped, on_token_grid
from fzip.vlm.shelf import Shelf
from fzip.vlm.taking import Taken, take_frames, usual_reason

_IN_BOX = 100.0  # added to the score inside an event's box: more than any score


@dataclass(frozen=True)
class Study:
    """An input that was examined, and the frames that are taken from it."""

    judgement: Judgement
    taken: list[Taken]
    shelf: Shelf
    view: Box  # the part of the frame that the model's grid covers
    grid: tuple[int, int]
    frames_per_token: int

    @property
    def rows(self) -> list[int]:
        return [frame.row for frame in self.taken]

    def on_grid(self, maps: Rows) -> Iterator[np.ndarray]:
        """One of the judgement's maps, for each frame that is taken."""
        return (self._on_grid(maps[row]) for row in self.rows)

    def on_tokens(self, maps: np.ndarray) -> np.ndarray:
        """Any map of each taken frame, [T, H, W] -> a value for each token, [groups, N]."""
        pooled = grouped(on_token_grid(maps, self.grid, self.view), self.frames_per_token)
        return pooled.reshape(len(pooled), -1)

    def ranking(self) -> np.ndarray:
        """[groups, H, W] what tokens are ranked by: the score, raised at their event's place."""
        score, ranks = self.judgement.score, []
        for frame, rank in zip(self.taken, self.on_grid(score), strict=True):
            if focus := frame.focus:
                rank = np.maximum(rank, self._on_grid(score[focus.row]))
                if focus.box:
                    cells = focus.box.cells(score.shape).astype(np.float32)
                    rank = rank + _IN_BOX * self._on_grid(cells)
            ranks.append(rank)
        return grouped(np.array(ranks), self.frames_per_token)

    def choice(self, indices: list[np.ndarray]) -> Choice:
        exhibit = self.judgement.exhibit
        return Choice(
            frames=exhibit.clock["index"][self.rows].tolist(),
            times=exhibit.clock["time"][self.rows].tolist(),
            reasons=[frame.reason for frame in self.taken],
            duration=exhibit.sampler.duration,
            grid=self.grid,
            frames_per_token=self.frames_per_token,
            indices=indices,
        )

    def _on_grid(self, values: np.ndarray) -> np.ndarray:
        is_on_tokens = bool(self.judgement.exhibit.tokens)
        return values if is_on_tokens else on_token_grid(values, self.grid, self.view)


def study(
    video: Video, examination: Examination, monitor: Monitor, *, components: bool = False
) -> Study:
    config, models = examination.config, examination.models
    with monitor.stage("decoding"):
        sampler = Sampler(video, config)
        frames = planned(video, sampler, config)[:, 0].astype(int).tolist()
    shelf = Shelf(video, set(frames))
    source = around(video, sampler, frames, config) if config.take else video
    judgement = examination.examine(source, monitor, components=components, watch=shelf.watch)
    if config.take:  # the result is about the whole range, of which a part was scored
        exhibit, coverage = judgement.exhibit, sampler.coverage
        coverage.damaged = coverage.damaged or exhibit.sampler.coverage.damaged
        judgement = replace(judgement, exhibit=replace(exhibit, video=video, sampler=sampler))
    taken = take_frames(judgement, frames, config)
    return Study(judgement, taken, shelf, model_view(video, models), *_shape(video, models, taken))


def unpruned(video: Video, sampler: Sampler, examination: Examination) -> Choice:
    """Every token of the planned frames, for which nothing needs examining."""
    plan = planned(video, sampler, examination.config)
    grid, per_token = _shape(video, examination.models, plan)
    return Choice(
        frames=plan[:, 0].astype(int).tolist(),
        times=plan[:, 1].tolist(),
        reasons=[usual_reason(examination.config)] * len(plan),
        duration=sampler.duration,
        grid=grid,
        frames_per_token=per_token,
        indices=[np.arange(grid[0] * grid[1])] * len(plan[::per_token]),
    )


def _shape(video: Video, models: Models, frames: Sized) -> tuple[tuple[int, int], int]:
    """The model's grid for these frames, and how many of them one token covers."""
    if not isinstance(tower := models.model, ProjectedTower):
        return tower.grid, 1
    fitted = tower.fitted(video.info.width, video.info.height, len(frames))
    return fitted.grid, fitted.frames_per_token


def model_view(video: Video, models: Models) -> Box:
    if models.config.preprocess == "native":
        return models.vlm.native_view(video.info.width, video.info.height)
    return WHOLE_FRAME
