"""Measure fzip and the baselines on each clip of a manifest."""

from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass, field
from functools import lru_cache
from pathlib import Path

import numpy as np
import torch

from fzip.common.progress import Monitor
from fzip.config import Config
from fzip.evaluation import metrics
from fzip.evaluation.baselines import Baselines, pyscenedetect_cuts
from fzip.evaluation.manifest import Entry, read_mask
from fzip.exhibit.scorers import MODEL_MAX_SIDE
from fzip.judgement.events import Event
from fzip.outputs.analysis import Analysis
from fzip.pipeline import Pipeline
from fzip.signals.fusion import combine, weighted_cues

ABLATED = "without "


@dataclass(frozen=True)
class ClipResult:
    entry: Entry
    seconds: float
    priority: float
    events: list[Event]
    baseline_cuts: list[int]
    localisation: dict[str, dict[str, float]] = field(default_factory=dict)  # by method, metric


def spread_masks(entry: Entry, length: int, scored: np.ndarray, most: int) -> dict[int, np.ndarray]:
    """Masks of up to `most` edited frames among `scored`, from the middle of equal parts."""
    files = entry.masks(length)
    masks = {i: read_mask(files[i], metrics.GRID) for i in scored.tolist() if i in files}
    usable = [index for index, mask in masks.items() if 0 < mask.sum() < mask.size]
    parts = np.array_split(usable, min(most, len(usable))) if usable else []
    return {int(part[len(part) // 2]): masks[part[len(part) // 2]] for part in parts}


def clip_length(analysis: Analysis) -> int:
    if analysis.report.input.frames_decoded == analysis.report.input.frames_declared:
        return analysis.report.input.frames_decoded
    return sum(1 for _ in analysis.video.frames())


class ClipEvaluator:
    def __init__(self, config: Config, frames_per_clip: int) -> None:
        self._pipeline, self._frames = Pipeline(config, "score"), frames_per_clip
        self._baselines = Baselines(config.device)
        # A twin serves all the clips of its scene.
        self._analyse = lru_cache(maxsize=4)(self._analyse_now)
        self._baseline_maps = lru_cache(maxsize=64)(self._baseline_maps_now)

    def __call__(self, entry: Entry) -> ClipResult:
        analysis = self._analyse(entry.clip)
        report, values = analysis.report, defaultdict[tuple[str, str], list[float]](list)
        masks = spread_masks(entry, clip_length(analysis), analysis.frames["index"], self._frames)
        for index, mask in masks.items():
            for method, scores in self._maps(entry.clip, index):
                values[method, "auc"].append(metrics.auc(scores, mask))
                values[method, "centre_matched_auc"].append(
                    metrics.centre_matched_auc(scores, mask)
                )
                values[method, "recall_10"].append(metrics.recall(scores, mask, 0.1))
                values[method, "recall_25"].append(metrics.recall(scores, mask, 0.25))
            for method, scores in self._maps(entry.twin, index) if entry.twin else ():
                values[method, "control_auc"].append(metrics.auc(scores, mask))
        localisation = defaultdict[str, dict[str, float]](dict)
        for (method, metric), per_frame in values.items():
            if defined := [value for value in per_frame if not np.isnan(value)]:
                localisation[method][metric] = round(float(np.mean(defined)), 4)
        cuts = pyscenedetect_cuts(analysis.video) if entry.label == "authentic" else []
        return ClipResult(
            entry, report.input.duration, report.priority, report.events, cuts, dict(localisation)
        )

    def _analyse_now(self, clip: Path) -> Analysis:
        monitor = Monitor()
        return self._pipeline.analyse(self._pipeline.open(clip, monitor), monitor)

    def _baseline_maps_now(self, clip: Path, index: int) -> dict[str, np.ndarray]:
        video, later = self._analyse(clip).video, max(index, 1)
        pair = [0, 0] if self._analyse(clip).is_still else [later - 1, later]
        frames = {f.index: f.rgb for f in video.select(sorted(set(pair)), MODEL_MAX_SIDE)}
        return self._baselines.maps(frames[pair[0]], frames[pair[1]])

    def _maps(self, clip: Path, index: int) -> Iterator[tuple[str, np.ndarray]]:
        analysis = self._analyse(clip)
        for row in np.flatnonzero(analysis.frames["index"] == index).tolist():
            score = analysis.maps["score"][row]
            weights = self._pipeline.config.weights
            names = [cue for cue in weighted_cues(weights) if cue in analysis.maps]
            cues = {cue: torch.from_numpy(analysis.maps[cue][row]) for cue in names}
            maps = {"fzip": score} | self._baseline_maps(clip, index)
            for cue, values in cues.items():
                maps[ABLATED + cue] = combine(cues | {cue: 0 * values}, weights).numpy()
            for method, scores in maps.items():
                yield method, metrics.on_grid(scores)
