"""`fzip.score` and `fzip.prune`: the commands, from Python."""

import os
from functools import cached_property
from pathlib import Path
from typing import Any

import torch
from torch import Tensor

from fzip.common.progress import Monitor
from fzip.config import Command, load_config
from fzip.findings.events import Event
from fzip.outputs.analysis import Analysis
from fzip.outputs.folder import OUTPUTS, parse_outputs
from fzip.outputs.report import frame_rows
from fzip.outputs.save import save
from fzip.pipeline import Pipeline

StrPath = str | os.PathLike[str]

_recent: dict[Command, Pipeline] = {}  # so that a loop over files loads its models once


class ScoreResult:
    """Where and when a video breaks continuity. Tensors are on the CPU, and load on first use."""

    def __init__(self, pipeline: Pipeline, analysis: Analysis) -> None:
        self._analysis = analysis
        self._names = pipeline.namer(analysis.video)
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
        if force or not (target / "report.json").exists():
            save(self._analysis, target, chosen, Monitor(), replace=target.exists())
        return target


class PruneResult(ScoreResult):
    """The tokens that a VLM should see, with the scores that chose them."""

    def __init__(self, pipeline: Pipeline, analysis: Analysis) -> None:
        super().__init__(pipeline, analysis)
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
) -> tuple[Pipeline, Analysis]:
    pipeline = Pipeline(load_config(source, command, **settings), command)
    monitor = Monitor()
    video = pipeline.open(Path(path), monitor)
    if command in _recent and _recent[command].models.serves(pipeline.models):
        pipeline.models = _recent[command].models
    _recent[command] = pipeline
    return pipeline, pipeline.analyse(video, monitor)
