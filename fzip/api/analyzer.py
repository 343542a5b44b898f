"""The Analyzer: it holds the settings and the models, and hands each input to the pipeline."""

import os
import time
from collections.abc import Callable, Hashable, Iterable
from pathlib import Path
from typing import TYPE_CHECKING, Any

from fzip import pipeline
from fzip.api.results import PruneResult, ScoreResult
from fzip.api.sources import Source, StrPath, open_source
from fzip.common.imports import without_collecting
from fzip.common.progress import Monitor
from fzip.common.torch_state import default_torch_state
from fzip.config import Config, Task, for_task, load_config
from fzip.media.reader import Video
from fzip.outputs.folder import OUTPUTS, REPORT_ONLY
from fzip.plan import Plan

# torch and transformers take seconds to import, so what needs them is imported where it is used.
if TYPE_CHECKING:
    from torch import Tensor

    from fzip.vlm.answering import Answer

Frames = str | int | Iterable[int] | None  # as `--frames`


class Analyzer:
    """Scores and prunes any number of inputs. It loads each model once, and keeps no input.

    Args:
        config: A preset's name (`default`, `fast`, `paper`, `clip` or `authors`), or a YAML file.
        **settings: Any setting of docs/commands.md, such as `device` or `examiners`.

    Example:
        >>> analyzer = fzip.Analyzer(config="fast", device="cpu")
        >>> priorities = {path: analyzer.score(path).priority for path in ["a.mp4", "b.mp4"]}
    """

    def __init__(self, config: StrPath | Config = "default", **settings: Any) -> None:
        self.config = load_config(config, **settings)
        self._loaded: dict[Hashable, Any] = {}
        self._scoring = self.plan("score")  # so that a wrong setting is an error now
        if self.config.device not in ("auto", "cpu"):
            _ = self._scoring.models  # and likewise a device that is absent

    def score(self, source: Source, *, frame_rate: float | None = None) -> ScoreResult:
        """Examine one video or image.

        Args:
            source: A path, bytes or an open file; or RGB frames as arrays, tensors or PIL images.
            frame_rate: How many of the frames in memory are shown a second.

        Example:
            >>> result = analyzer.score("clip.mp4")
            >>> [(event.kind, event.start_time) for event in result.events if event.suspicious]
            [('region_appears', 1.5)]
        """
        video = open_source(source, self.config, frame_rate=frame_rate)
        return ScoreResult(
            pipeline.analyse(video, self._scoring, REPORT_ONLY, Monitor()), self._scoring
        )

    def prune(
        self,
        source: Source,
        ratio: float | None = None,
        *,
        frames: Frames = None,
        frame_rate: float | None = None,
    ) -> PruneResult:
        """Keep the visual tokens that a vision-language model should see.

        Args:
            source: A file, or RGB frames in memory.
            ratio: The share of each taken frame's tokens to keep: 0.25, unless the config says.
            frames: Take exactly these, as in `"12,36-40"` or `[12, 36]`.
            frame_rate: How many of the frames in memory are shown a second.

        Example:
            >>> analyzer.prune("clip.mp4", 0.25, frames="35-36").tokens.shape
            torch.Size([2, 16, 576])
        """
        plan = self.plan("prune", ratio=ratio, take=frames)
        video = open_source(source, plan.config, frame_rate=frame_rate)
        return PruneResult(pipeline.analyse(video, plan, OUTPUTS, Monitor()), plan)

    @default_torch_state()
    def ask(
        self,
        source: Source,
        question: str,
        ratio: float | None = None,
        *,
        frames: Frames = None,
        frame_rate: float | None = None,
        max_new_tokens: int = 128,
        on_text: Callable[[str], None] = lambda _: None,
        monitor: Monitor | None = None,
    ) -> "Answer":
        """Have a vision-language model answer from the pruned tokens.

        Args:
            source: A file, RGB frames in memory, or a `tokens.safetensors` from `prune`.
            question: What to ask.
            ratio: The share of each taken frame's tokens to keep: 0.1, unless the config says.
            frames: Take exactly these, as in `"12,36-40"` or `[12, 36]`.
            frame_rate: How many of the frames in memory are shown a second.
            max_new_tokens: The longest answer.
            on_text: Called with each piece of the answer as it comes.
            monitor: Hears the progress.

        Example:
            >>> print(analyzer.ask("clip.mp4", "What is shown?").answer)
        """
        with without_collecting():
            from fzip.vlm.answering import Question, answer

        plan, monitor = self.plan("ask", ratio=ratio, take=frames), monitor or Monitor()
        asked, shown = Question(question, max_new_tokens), _shown(source, plan, monitor, frame_rate)
        started = time.perf_counter()
        given = pipeline.model_input(shown, asked, plan, monitor)
        return answer(given, asked, plan.models, monitor, on_text, started)

    @default_torch_state()
    def prompt_embeds(
        self,
        source: Source,
        question: str,
        ratio: float | None = None,
        *,
        frames: Frames = None,
        frame_rate: float | None = None,
    ) -> "Tensor":
        """The whole prompt that `ask` would answer, as embeddings [L, D], for a server.

        Args:
            source: A file, RGB frames in memory, or a `tokens.safetensors` from `prune`.
            question: What to ask.
            ratio: The share of each taken frame's tokens to keep: 0.1, unless the config says.
            frames: Take exactly these, as in `"12,36-40"` or `[12, 36]`.
            frame_rate: How many of the frames in memory are shown a second.

        Example:
            >>> embeds = analyzer.prompt_embeds("clip.mp4", "What is shown?")
            >>> llm.generate({"prompt_embeds": embeds})  # vLLM
        """
        from fzip.vlm.answering import Question, embeddings

        plan, monitor = self.plan("ask", ratio=ratio, take=frames), Monitor()
        shown = _shown(source, plan, monitor, frame_rate)
        return embeddings(
            pipeline.model_input(shown, Question(question, 1), plan, monitor), plan.models
        )

    def plan(self, task: Task, **settings: Any) -> Plan:
        """For the commands and for evaluation. It is not part of the public API."""
        return Plan.of(task, for_task(self.config, task, **settings), self._loaded)


def _shown(source: Source, plan: Plan, monitor: Monitor, frame_rate: float | None) -> Video | Path:
    """A video, or the path of saved tokens."""
    if isinstance(source, str | os.PathLike) and Path(source).suffix == ".safetensors":
        return Path(source)
    return open_source(source, plan.config, monitor, frame_rate)
