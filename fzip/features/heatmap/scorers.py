"""The two methods, each as a step from a chunk of samples to maps."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from functools import partial
from itertools import pairwise
from typing import Protocol

import numpy as np
import torch
from torch import Tensor

from fzip.common.images import resize, to_floats
from fzip.common.progress import Monitor
from fzip.config import Config
from fzip.errors import ConfigError
from fzip.features.flow import FlowEstimator
from fzip.features.heatmap.cues import CUES
from fzip.features.heatmap.fusion import weighted_cues
from fzip.features.heatmap.measures import Measures, gather, measure_tokens, measure_transport
from fzip.features.heatmap.pixels import Picture, PixelMeasures, measure_picture, measure_step
from fzip.features.heatmap.recording import FusedRecorder, Recorder
from fzip.features.video import MODEL_MAX_SIDE
from fzip.forensiczip import paper
from fzip.forensiczip.smoothing import smoothed
from fzip.forensiczip.transport import normalise, transport
from fzip.media.reader import Frame
from fzip.media.sampling import Sample
from fzip.models.base import Encoder
from fzip.models.devices import to_images, upload
from fzip.models.loading import Models

_FUSED_PIXELS_PER_CELL = 20  # along the longer side: 640 pixels on a grid of 32


@dataclass(frozen=True)
class Prepared:
    """A sample whose work on the CPU is done."""

    sample: Sample
    measures: PixelMeasures = field(default_factory=dict)
    shown: dict[int, np.ndarray] = field(default_factory=dict)  # to the scorer, by frame number


def model_images(models: Models, encoder: Encoder, frames: Sequence[np.ndarray]) -> Tensor:
    """What the model that supplies the tokens is shown."""
    if models.config.preprocess == "native":
        return models.vlm.native_images(frames).to(models.device, torch.float32)
    return _shown_to(encoder, to_images(list(frames), models.device))


def _shown_to(encoder: Encoder, images: Tensor) -> Tensor:
    return to_floats(resize(images, encoder.size)).div_(255)


class _MeasureCache:
    """Measures each frame once, although two samples use it and chunks may part them."""

    def __init__(self) -> None:
        self._known: dict[int, Measures] = {}

    def __call__(
        self, samples: list[Sample], measure: Callable[[list[Frame]], Measures]
    ) -> tuple[Measures, Measures, Measures]:
        """Of the samples' own frames, of those before and of those after."""
        frames = {f.index: f for s in samples for f in (s.before, s.after)}
        known = {index: self._known[index] for index in frames if index in self._known}
        if new := [frame for index, frame in frames.items() if index not in known]:
            batch = measure(new)
            for row, frame in enumerate(new):
                known[frame.index] = {name: values[row] for name, values in batch.items()}
        self._known = known
        before = gather([known[s.before.index] for s in samples])
        after = gather([known[s.after.index] for s in samples])
        if all(s.frame is s.after for s in samples):
            return after, before, after
        return gather([known[s.frame.index] for s in samples]), before, after


class Scorer(Protocol):
    """Measures the frames of one input."""

    recorder: type[Recorder]

    def prepare(self, samples: Iterable[Sample]) -> Iterator[Prepared]:
        """Runs on the decoding thread."""
        ...

    def __call__(self, chunk: list[Prepared]) -> Measures: ...


class PaperScorer:
    """The seven steps as published. It also scores a still, under either method."""

    recorder = Recorder

    def __init__(self, models: Models, monitor: Monitor) -> None:
        self._models, self._monitor = models, monitor
        self._cache = _MeasureCache()
        self._latest_score: Tensor | None = None  # smoothing runs on from chunk to chunk

    def prepare(self, samples: Iterable[Sample]) -> Iterator[Prepared]:
        return map(Prepared, samples)

    def __call__(self, chunk: list[Prepared]) -> Measures:
        config, samples = self._models.config, [item.sample for item in chunk]
        own, before, after = self._cache(samples, self._measure)
        with self._monitor.stage("transport"):
            if samples[0].is_still:
                cost = paper.distance_from_mean(own["z"])
                birth = death = torch.zeros_like(cost)
            else:
                moved = transport(before["z"], after["z"], *config.solver, config.slack_mass)
                cost, birth, death = moved.cost, moved.birth, moved.death
            prior = own["prior"].flatten(1)
            score = paper.gate(cost, birth, prior, config.birth_weight, config.eta)
            if config.smoothing and not samples[0].is_still:
                score = smoothed(score, config.smoothing, self._latest_score)
        maps = {"score": score, "birth": birth, "cost": cost, "death": death, "prior": prior}
        result = {name: m.view_as(own["prior"]) for name, m in maps.items()}
        if self._models.keeps_tokens and config.has_one_model:
            # With a budget or context, which tokens are wanted is known only after the pass.
            ratio = 1 if config.budget or config.context else config.ratio
            indices = paper.top_k(score, ratio, config.rounding)
            result["tokens"] = own["patches"].take_along_dim(indices[..., None], 1).float()
            result["indices"] = indices
            if "global_tokens" in own:
                result["global_tokens"] = own["global_tokens"].float()
        self._latest_score = score[-1]  # last, since a chunk that runs out of memory is tried again
        return result

    def _measure(self, frames: list[Frame]) -> Measures:
        models, encoder = self._models, self._models.scorer
        pixels = [frame.rgb for frame in frames]
        with self._monitor.stage("scorer"):
            if models.config.has_one_model:
                images = model_images(models, encoder, pixels)
            else:
                images = _shown_to(encoder, to_images(pixels, models.device))
            tokens = encoder.encode(images)
        measures = {"patches": tokens.patches, "z": normalise(tokens.patches)}
        if tokens.global_token is not None:
            measures["global_tokens"] = tokens.global_token
        return measures | {"prior": paper.prior(images, encoder.grid)}


class FusedScorer:
    """Measures frames and steps. The score follows in `heatmap.fusion`, which looks both ways."""

    recorder: type[Recorder] = FusedRecorder

    def __init__(self, models: Models, monitor: Monitor) -> None:
        self._models, self._monitor = models, monitor
        if unknown := set(weighted_cues(models.config.weights)) - CUES.keys():
            raise ConfigError(f"unknown cue {min(unknown)!r} in weights; use {', '.join(CUES)}")
        self._cache = _MeasureCache()

    def prepare(self, samples: Iterable[Sample]) -> Iterator[Prepared]:
        estimator, grid = FlowEstimator(finest_scale=1), self._models.config.grid
        pictures: dict[int, Picture] = {}
        flows: dict[int, np.ndarray] = {}  # by the number of the later frame
        for sample in samples:
            if sample.is_still:
                yield Prepared(sample)
                continue
            frames = [f for f in (sample.earlier, sample.before, sample.after) if f is not None]
            with self._monitor.stage("thumbnails"):
                pictures = {
                    f.index: pictures.get(f.index) or measure_picture(f.rgb, grid) for f in frames
                }
            with self._monitor.stage("flow"):
                flows = {
                    b: flows[b]
                    if b in flows
                    else estimator(pictures[a].square_grey, pictures[b].square_grey)
                    for a, b in pairwise(pictures)
                }
                before, after = sample.before.index, sample.after.index
                earlier_flow = flows.get(before, flows[after])
                step = measure_step(pictures[before], pictures[after], flows[after], earlier_flow)
            shown = {f.index: self._shown(f, pictures[f.index]) for f in frames}
            yield Prepared(sample, step | pictures[sample.frame.index].measures, shown)

    def __call__(self, chunk: list[Prepared]) -> Measures:
        models, config = self._models, self._models.config
        if chunk[0].sample.is_still:
            return PaperScorer(models, self._monitor)(chunk)
        shown = {index: rgb for item in chunk for index, rgb in item.shown.items()}
        samples = [item.sample for item in chunk]
        _, before, after = self._cache(samples, partial(self._measure, shown))
        with self._monitor.stage("cues"):
            measures = measure_transport(
                before, after, models.scorer.grid, config.grid, config.solver
            )
            for name in chunk[0].measures:
                measures[name] = upload([item.measures[name] for item in chunk], models.device)
            measures["novelty"] = measures["cost"] + config.birth_weight * measures["birth"]
            measures["prior"] = paper.scale_prior(measures["fine"] / 255)
        return measures

    def _shown(self, frame: Frame, picture: Picture) -> np.ndarray:
        is_large_enough = len(picture.square) >= max(self._models.scorer.size)
        return picture.square if is_large_enough else frame.rgb

    def _measure(self, shown: dict[int, np.ndarray], frames: list[Frame]) -> Measures:
        models = self._models
        with self._monitor.stage("scorer"):
            images = to_images([shown[frame.index] for frame in frames], models.device)
            z = normalise(models.scorer.encode(_shown_to(models.scorer, images)).patches)
        with self._monitor.stage("cues"):
            return measure_tokens(z, models.config.solver)


def scorer_for(models: Models, monitor: Monitor) -> Scorer:
    return (PaperScorer if models.config.has_one_model else FusedScorer)(models, monitor)


def frame_side(config: Config) -> int:
    """Pixels along the longer side of the frames that the method wants."""
    return MODEL_MAX_SIDE if config.has_one_model else config.grid * _FUSED_PIXELS_PER_CELL
