"""What pruning costs a VLM: its answers at several ratios, for fzip's selection and for others."""

import re
import time
from collections.abc import Iterable, Iterator, Sequence
from functools import partial
from typing import Any

import numpy as np
import torch
from torch import Tensor

from fzip.common.progress import Monitor
from fzip.common.spool import Spool
from fzip.config import Config
from fzip.evaluation import metrics
from fzip.evaluation.baselines import attention_saliency, same_position_change
from fzip.evaluation.manifest import Entry, read_mask
from fzip.evaluation.summary import Table
from fzip.exhibit.scorers import MODEL_MAX_SIDE, model_images
from fzip.media.reader import Video
from fzip.models.roles import Models
from fzip.pipeline import Pipeline
from fzip.signals.images import pool
from fzip.signals.paper import top_k
from fzip.vlm.costs import divergence, peak_bytes, prefill_flops
from fzip.vlm.language import Prompt, generate, log_probabilities
from fzip.vlm.pruning import model_view, on_token_grid

_MAX_NEW_TOKENS = 16
_COLUMNS = "accuracy", "agreement", "kl", "forged_region_kept"
_COLUMNS_OF_COST = "llm_gflops", "llm_seconds", "llm_peak_mb"


def evaluate_answers(
    entries: Iterable[Entry], config: Config, question: str, ratios: Sequence[float]
) -> tuple[dict[str, Table], list[dict[str, Any]]]:
    """Every selection drops from the same exact tokens, so the tower's cost is left out."""
    pipeline, peaks = Pipeline(config, "ask"), dict[int, float]()
    records = [r for entry in entries for r in _ask(pipeline, entry, question, ratios, peaks)]
    table: Table = {
        row: {
            column: metrics.mean(
                [(r["scene"], r[column]) for r in records if r["row"] == row and column in r]
            )
            for column in _COLUMNS + _COLUMNS_OF_COST
        }
        for row in dict.fromkeys(record["row"] for record in records)
    }
    return {"pruning": table}, records


@torch.no_grad()
def _ask(
    pipeline: Pipeline,
    entry: Entry,
    question: str,
    ratios: Sequence[float],
    peaks: dict[int, float],
) -> Iterator[dict[str, Any]]:
    models, monitor = pipeline.models, Monitor()
    tower, video = models.vlm, pipeline.open(entry.clip, monitor)
    judgement = pipeline.examination.examine(video, monitor)
    scanned, sampler = judgement.exhibit, judgement.exhibit.sampler
    frames, times = scanned.clock["index"].tolist(), scanned.clock["time"].tolist()
    tokens, rules = _tokens_and_rules(models, video, frames)
    score = judgement.score
    if not scanned.tokens:
        score = on_token_grid(score, tower.grid, model_view(video, models))
    rules = {"fzip": torch.from_numpy(score[:])} | rules
    forged = _forged_share(entry, video, frames, models)
    runs = [("unpruned", 1.0, rules["fzip"])]
    runs += [(f"{name} at {r:g}", r, rule) for r in ratios if r < 1 for name, rule in rules.items()]
    reference = None
    for row, ratio, rule in runs:
        indices = top_k(rule.flatten(1).cpu(), ratio)
        prompt = Prompt(tower, question, times, sampler.duration, indices.shape[1])
        prompt.check_fits(_MAX_NEW_TOKENS)
        embeddings = prompt.embed(tokens.take_along_dim(indices[..., None].to(tokens.device), 1))
        started, arrivals = time.perf_counter(), list[float]()
        answer = generate(tower, embeddings, _MAX_NEW_TOKENS, partial(_note_time, arrivals))
        unpruned = reference[0] if reference else answer
        predicted = log_probabilities(tower, embeddings, unpruned.ids)
        reference = reference or (answer, predicted)
        length = embeddings.shape[1]
        if length not in peaks:
            peaks[length] = peak_bytes(tower, embeddings) / 2**20
        record = {
            "clip": str(entry.clip),
            "scene": entry.group,
            "row": row,
            "answer": answer.text,
            "agreement": float(_words(answer.text) == _words(unpruned.text)),
            "kl": divergence(reference[1], predicted),
            "llm_gflops": prefill_flops(tower, length) / 1e9,
            "llm_seconds": arrivals[0] - started,
            "llm_peak_mb": peaks[length],
        }
        if expected := _words(entry.answer or ""):
            record["accuracy"] = float(_words(answer.text)[: len(expected)] == expected)
        if forged.any():
            record["forged_region_kept"] = float(forged.gather(1, indices).sum() / forged.sum())
        yield record


def _note_time(arrivals: list[float], _: str) -> None:
    arrivals.append(time.perf_counter())


def _words(text: str) -> list[str]:
    return re.findall(r"\w+", text.casefold())


def _tokens_and_rules(
    models: Models, video: Video, frames: list[int]
) -> tuple[Tensor, dict[str, Tensor]]:
    tower = models.vlm
    with attention_saliency(tower.blocks[-1], (tower.side, tower.side)) as saliency:
        images = (
            model_images(models, tower, [f.rgb]) for f in video.select(frames, MODEL_MAX_SIDE)
        )
        tokens = torch.cat([tower.encode(image).patches for image in images])
    # The first frame borrows the second's change, as it does under the paper's method.
    change = same_position_change(tokens.roll(1, 0), tokens)
    change[0] = change[min(1, len(change) - 1)]
    return tokens, {
        "random": torch.rand(change.shape, generator=torch.Generator().manual_seed(0)),
        "attention": pool(torch.cat(saliency), tower.grid),
        "EVS": change,
    }


def _forged_share(entry: Entry, video: Video, frames: list[int], models: Models) -> Tensor:
    """[T, N]: how much of each token's area is forged."""
    files, masks = entry.masks(sum(1 for _ in video.frames())), Spool()
    for index in frames:
        mask = read_mask(files[index], metrics.GRID) if index in files else np.zeros(metrics.GRID)
        masks.append(mask[None].astype(np.float32))
    return torch.from_numpy(
        on_token_grid(masks, models.vlm.grid, model_view(video, models))[:]
    ).flatten(1)
