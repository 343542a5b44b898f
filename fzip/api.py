"""`fzip.score`, `fzip.prune` and `fzip.ask`: the commands, from Python."""

import os
from collections.abc import Callable, Iterable
from functools import cached_property, partial
from pathlib import Path
from typing import TYPE_CHECKING, Any

import torch
from torch import Tensor

from fzip.common.progress import Monitor
from fzip.config import Command, Config, load_config
from fzip.errors import ConfigError
from fzip.judgement.events import Event
from fzip.judgement.examination import Examination
from fzip.media.memory import MemoryVideo
from fzip.media.reader import Video
from fzip.outputs.analysis import Analysis
from fzip.outputs.folder import OUTPUTS, parse_outputs
from fzip.outputs.report import frame_rows
from fzip.outputs.save import is_finished, save
from fzip.pipeline import Pipeline, folder_name

if TYPE_CHECKING:
    from fzip.vlm.answering import Answer

StrPath = str | os.PathLike[str]
Source = StrPath | Iterable[Any]  # a file, or RGB frames: arrays, tensors or PIL images
Frames = str | int | Iterable[int] | None  # as `--frames`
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
        self.tokens: Tensor = kept["tokens"]  # [T, K, D] after the projector; a budget gives [M, D]
        self.indices: Tensor = kept["indices"]  # [T, K], row x W + column, ascending
        self.positions: Tensor = kept["positions"]  # [T, K, 3]: frame, row and column
        self.global_tokens: Tensor | None = kept.get("global_tokens")  # [T, 1, D]
        self.grid: tuple[int, int] = analysis.kept.grid


def score(
    path: Source, *, config: StrPath = "default", frame_rate: float | None = None, **settings: Any
) -> ScoreResult:
    """Score one video or image, or frames in memory that are shown `frame_rate` a second.

    `config` is a preset or a YAML file; keywords override it.
    """
    return ScoreResult(*_run("score", path, frame_rate, load_config(config, "score", **settings)))


def prune(
    path: Source,
    ratio: float | None = None,
    *,
    config: StrPath = "default",
    frame_rate: float | None = None,
    frames: Frames = None,
    **settings: Any,
) -> PruneResult:
    """Keep `ratio` of each taken frame's tokens: 0.25, unless the config says otherwise."""
    chosen = load_config(config, "prune", ratio=ratio, **{"take": frames, **settings})
    return PruneResult(*_run("prune", path, frame_rate, chosen))


def ask(
    path: Source,
    question: str,
    ratio: float | None = None,
    *,
    config: StrPath = "default",
    frame_rate: float | None = None,
    frames: Frames = None,
    max_new_tokens: int = 128,
    **settings: Any,
) -> "Answer":
    """Have a VLM answer from `ratio` of an input's tokens (0.1), or from a tokens.safetensors."""
    from fzip.vlm.answering import Answerer

    chosen = load_config(config, "ask", ratio=ratio, **{"take": frames, **settings})
    answerer, monitor = Answerer(chosen, max_new_tokens), Monitor()
    if isinstance(path, str | os.PathLike) and Path(path).suffix == ".safetensors":
        return answerer.from_saved(Path(path), question, monitor)
    video = _open(path, frame_rate, answerer.examination, monitor)
    return answerer.from_video(video, question, monitor)


def _open(source: Source, rate: float | None, examination: Examination, monitor: Monitor) -> Video:
    if not isinstance(source, str | os.PathLike):
        limits = examination.config.model_dump(include={"max_pixels", "max_length"})
        return MemoryVideo(source, rate, **limits)
    if rate is not None:
        raise ConfigError("frame_rate is for frames in memory; a file has its own")
    return examination.open(Path(source), monitor)


def _run(
    command: Command, source: Source, frame_rate: float | None, config: Config
) -> tuple[Analysis, Namer]:
    pipeline = Pipeline(config, command)
    video = _open(source, frame_rate, pipeline.examination, monitor := Monitor())
    # Named first, so that the name and the hash in it are of the bytes that are then examined.
    name = partial(folder_name, video.path, command, pipeline.identity(video))
    analysis = pipeline.analyse(video, monitor)
    analysis.judgement.exhibit.scratch.park()
    return analysis, name
