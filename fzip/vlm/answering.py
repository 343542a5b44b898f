"""`fzip ask`: from a video, or from saved tokens, to a VLM's answer."""

import time
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from pathlib import Path

import torch
from safetensors import SafetensorError, safe_open
from torch import Tensor

from fzip.common.progress import Monitor
from fzip.config import Config
from fzip.errors import ConfigError, InputError
from fzip.judgement.examination import Examination
from fzip.media.container import require_file
from fzip.media.sampling import Sampler
from fzip.signals.paper import kept_count
from fzip.vlm.kept import FORMAT_VERSION
from fzip.vlm.language import Prompt, generate
from fzip.vlm.pruning import encode_kept, prune

NOTICE = "A general model's answer is no forensic finding: it can be confidently wrong."


@dataclass(frozen=True)
class Answer:
    answer: str
    visual_tokens: int
    visual_tokens_unpruned: int
    seconds: dict[str, float]
    status: str = "ok"
    notice: str = NOTICE


class Answerer:
    def __init__(
        self, config: Config, max_new_tokens: int, on_text: Callable[[str], None] = lambda _: None
    ) -> None:
        self.examination = Examination(config, "ask")
        self._max_new_tokens, self._on_text = max_new_tokens, on_text

    def from_video(self, path: Path, question: str, monitor: Monitor) -> Answer:
        models, config = self.examination.models, self.examination.config
        self.examination.open(path, monitor)  # a bad file should fail before the slow loading
        self._load(monitor, scorer=config.ratio < 1)
        started = time.perf_counter()
        with monitor.stage("decoding"):
            video = self.examination.open(path, monitor)
            sampler = Sampler(video, config)
            plan = sampler.plan()
        per_frame = models.vlm.grid[0] * models.vlm.grid[1]
        prompt = self._prompt(
            question, plan[:, 1].tolist(), sampler.duration, kept_count(config.ratio, per_frame)
        )
        partial = sampler.is_partial
        if config.ratio < 1:
            kept = prune(self.examination.examine(video, monitor), models, monitor).tensors
        else:
            everything = torch.arange(per_frame, device=models.device)[None]
            frames = plan[:, 0].astype(int).tolist()
            kept = encode_kept(video, frames, lambda _: everything, models, monitor)
        answer = self._answer(prompt, torch.from_numpy(kept["tokens"][:]), started, monitor)
        return replace(answer, status="partial") if partial else answer

    def from_saved(self, path: Path, question: str, monitor: Monitor) -> Answer:
        require_file(path)
        try:
            with safe_open(path, "pt") as file:
                metadata = file.metadata() or {}
                tokens, times = file.get_tensor("tokens"), file.get_tensor("time").tolist()
            made_by, duration = (
                (metadata["model"], metadata["revision"]),
                float(metadata["duration"]),
            )
        except (SafetensorError, KeyError, ValueError) as error:
            raise InputError(f"{path} is not a tokens.safetensors from fzip prune") from error
        if (version := metadata.get("format_version")) != FORMAT_VERSION:
            raise InputError(f"{path} has format version {version}; upgrade fzip to read it")
        weights = self.examination.models.weights["model"]
        if made_by[1] != weights.revision:
            raise ConfigError(
                f"{path} holds tokens of the model {'@'.join(made_by)}, which "
                f"{weights.name}@{weights.revision} cannot read; name theirs with --model",
                "model",
            )
        self._load(monitor, scorer=False)
        started = time.perf_counter()
        prompt = self._prompt(question, times, duration, tokens.shape[1])
        return self._answer(prompt, tokens, started, monitor)

    def _load(self, monitor: Monitor, *, scorer: bool) -> None:
        monitor.report("loading", 0, None)
        with monitor.stage("load"):
            models = self.examination.models
            _ = models.vlm.processor, scorer and models.scorer

    def _prompt(self, question: str, times: Sequence[float], duration: float, kept: int) -> Prompt:
        prompt = Prompt(self.examination.models.vlm, question, times, duration, kept)
        prompt.check_fits(self._max_new_tokens)
        return prompt

    @torch.no_grad()
    def _answer(self, prompt: Prompt, tokens: Tensor, started: float, monitor: Monitor) -> Answer:
        tower = self.examination.models.vlm
        monitor.report("answering", 0, None)
        asked, arrivals = time.perf_counter(), []

        def on_text(text: str) -> None:
            arrivals.append(time.perf_counter())
            self._on_text(text)

        text = generate(tower, prompt.embed(tokens), self._max_new_tokens, on_text).text
        seconds = monitor.seconds | {
            "prefill": arrivals[0] - asked,
            "first_token": arrivals[0] - started,
            "generation": arrivals[-1] - arrivals[0],
            "total": monitor.seconds["load"] + arrivals[-1] - started,
        }
        return Answer(
            text,
            tokens.shape[0] * tokens.shape[1],
            len(tokens) * tower.grid[0] * tower.grid[1],
            {stage: round(spent, 4) for stage, spent in seconds.items()},
        )
