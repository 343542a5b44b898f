"""`fzip.score` and `fzip.prune`: the commands, from Python."""

import os
from collections.abc import Callable
from functools import cached_property, partial
from pathlib import Path
from typing import Any

import torch
from torch import Tensor

from fzip.common.progress import Monitor
from fzip.config import Command, load_config
from fzip.judgement.events import Event
from fzip.outputs.analysis import Analysis
from fzip.outputs.folder import OUTPUTS, parse_outputs
from fzip.outputs.report import frame_rows
from fzip.outputs.save import is_finished, save
from fzip.pipeline import Pipeline, folder_name

StrPath = str | os.PathLike[str]
Namer = Callable[[frozenset[str]], str]  # of the result folder, for a choice of outputs


class ScoreResult:
    """Where and when a video breaks continuity. Tensors are on the CPU, and load on first use."""

    def __init__(self, analysis: Analysis, name: Namer) -> None:
        self._analysis = analysis
        self._names = name
        self.events: list[Event] = analysis.report.events
        self.priority: float = analysis.report.priority
        self.assessment: str = analysis.report.assessment
        self.warnings: list[str] = analysis.report.warnings
        self.frame_index: Tensor = torch.from_numpy(analysis.frames["index"].copy())
        self.time: Tensor = torch.from_numpy(analysis.frames["time"].copy())

    @cached_property
    def report(self) -> dict[str, Any]:
        """What report.json would hold."""
        frames = list(frame_rows(self._analysis.frames))
        return self._analysis.report.model_dump(mode="json") | {"frames": frames}

    @cached_property
    def score(self) -> Tensor:
        """[T, H, W] over the whole upright frame."""
        return torch.from_numpy(self._analysis.maps["score"][:])

    @cached_property
    def components(self) -> dict[str, Tensor]:
        """`birth`, `cost`, `death`, `prior` and each further cue, in the shape of `score`."""
        maps = self._analysis.maps
        return {name: torch.from_numpy(maps[name][:]) for name in maps if name != "score"}

    def save(
        self, directory: StrPath = "fzip-out", *, outputs: str | None = None, force: bool = False
    ) -> Path:
        """Write the result folder under `directory`, as the command would, and return its path."""
        chosen = parse_outputs(outputs) if outputs else OUTPUTS
        target = Path(directory) / self._names(chosen)
        if force or not is_finished(target, chosen):
            save(self._analysis, target, chosen, Monitor(), replace=target.exists())
        return target


class PruneResult(ScoreResult):
    """The tokens that a VLM should see, with the scores that chose them."""

    def __init__(self, analysis: Analysis, name: Namer) -> None:
        super().__init__(analysis, name)
        assert analysis.kept is not None
        kept = {name: torch.from_numpy(spool[:]) for name, spool in analysis.kept.tensors.items()}
        self.tokens: Tensor = kept["tokens"]  # [T, K, D], after the projector
        self.indices: Tensor = kept["indices"]  # [T, K], row x W + column, ascending
        self.global_tokens: Tensor | None = kept.get("global_tokens")  # [T, 1, D]
        self.grid: tuple[int, int] = analysis.kept.grid


def score(path: StrPath, *, config: StrPath = "default", **settings: Any) -> ScoreResult:
    """Score one video or image. `config` is a preset or a YAML file; keywords override it."""
    return ScoreResult(*_run("score", path, config, settings))


def prune(
    path: StrPath, ratio: float | None = None, *, config: StrPath = "default", **settings: Any
) -> PruneResult:
    """Keep `ratio` of each sampled frame's tokens: 0.25, unless the config says otherwise."""
    return PruneResult(*_run("prune", path, config, settings | {"ratio": ratio}))


def _run(
    command: Command, path: StrPath, source: StrPath, settings: dict[str, Any]
) -> tuple[Analysis, Namer]:
    pipeline = Pipeline(load_config(source, command, **settings), command)
    video = pipeline.open(Path(path), monitor := Monitor())
    # Named first, so that the name and the hash in it are of the bytes that are then examined.
    name = partial(folder_name, video.path, command, pipeline.identity(video))
    analysis = pipeline.analyse(video, monitor)
    analysis.judgement.exhibit.scratch.park()
    return analysis, name
