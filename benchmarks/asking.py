"""`fzip ask` at --ratio 0.1 --max-frames 16: how much sooner, and how faithfully."""

from pathlib import Path

import numpy as np
import torch
from torch import Tensor

from benchmarks.footage import has_footage, held_out_clips
from benchmarks.material import sources
from fzip.common.progress import Monitor
from fzip.config import load_config
from fzip.errors import ConfigError
from fzip.exhibit.scan import scan
from fzip.media.reader import Video
from fzip.media.sampling import Sampler
from fzip.models.weights import locate
from fzip.signals.paper import top_k
from fzip.vlm.answering import Answer, Answerer
from fzip.vlm.costs import divergence
from fzip.vlm.language import Prompt, generate, log_probabilities
from fzip.vlm.pruning import on_token_grid

QUESTION, _CLIPS, _ANSWER_TOKENS = "Describe what happens in this video.", 10, 24


class _Recorder(Answerer):
    """Keeps the prompt and tokens that it answered from."""

    def _answer(self, prompt: Prompt, tokens: Tensor, started: float, monitor: Monitor) -> Answer:
        self.prompt, self.tokens = prompt, tokens
        return super()._answer(prompt, tokens, started, monitor)


def _kept_indices(answerer: Answerer, clip: Path) -> Tensor:
    models = answerer.pipeline.models
    score = scan(Sampler(Video(clip), models.config), models, Monitor()).maps["score"]
    pooled = on_token_grid(score, models.vlm.grid, (0, 0, 1, 1))[:]
    return top_k(torch.from_numpy(pooled).flatten(1), models.config.ratio)


@torch.no_grad()
def compare() -> None:
    try:
        locate(load_config().model)
    except ConfigError as error:
        print(f"Skipped, since answers need trained weights: {error}")
        return
    full, fast = (
        _Recorder(load_config("default", "ask", ratio=r, max_frames=16), 1) for r in (1, 0.1)
    )
    tower, rows = full.pipeline.models.vlm, []
    for clip in (held_out_clips() if has_footage() else sources())[:_CLIPS]:
        slow, quick = (each.from_video(clip, QUESTION, Monitor()).seconds for each in (full, fast))
        exact = full.tokens.take_along_dim(_kept_indices(fast, clip)[..., None], 1)
        unpruned = full.prompt.embed(full.tokens)
        answer = generate(tower, unpruned, _ANSWER_TOKENS).ids
        reference = log_probabilities(tower, unpruned, answer)
        row = {
            "first token, unpruned": slow["first_token"],
            "first token, fast": quick["first_token"],
            "prefill, unpruned": slow["prefill"],
            "prefill, fast": quick["prefill"],
            "cosine": float(torch.cosine_similarity(fast.tokens, exact, dim=-1).mean()),
        }
        for name, tokens in (("KL, exact", exact), ("KL, fast", fast.tokens)):
            row[name] = divergence(
                reference, log_probabilities(tower, fast.prompt.embed(tokens), answer)
            )
        rows.append(row)
        print(clip.name, *(f"{value:.2f}" for value in row.values()), flush=True)
    mean = {name: np.mean([row[name] for row in rows]) for name in rows[0]}
    print("\n".join(f"{name}: {value:.3f}" for name, value in mean.items()))
    for stage in ("first token", "prefill"):
        print(f"{stage}: {mean[f'{stage}, unpruned'] / mean[f'{stage}, fast']:.2f}x sooner")
