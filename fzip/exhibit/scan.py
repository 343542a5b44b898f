"""Pass 1: stream the video through a scorer, a bounded chunk at a time, and keep the small maps."""

from collections import defaultdict
from collections.abc import Iterable, Iterator
from dataclasses import dataclass

import numpy as np
import torch

from fzip.common.progress import Monitor
from fzip.common.spool import Spool
from fzip.errors import InputError
from fzip.exhibit.scorers import FusedScorer, PaperScorer, Prepared
from fzip.media.prefetch import prefetch
from fzip.media.sampling import Sample, Sampler
from fzip.models.devices import chunk_bytes
from fzip.models.roles import Models
from fzip.signals.fusion import fuse
from fzip.signals.measures import Measures

_CLOCK = np.dtype(
    [("index", "i8"), ("time", "f8"), ("picture_type", "U2"), ("key", "?"), ("damaged", "?")]
)
_COMPONENTS = ("birth", "cost", "death", "prior")
_KEPT = ("tokens", "indices", "global_tokens")
_ACTIVATION_BYTES = 6  # per input pixel of the scorer: the least that a frame is charged


@dataclass(frozen=True)
class Scan:
    clock: np.ndarray  # one record a sample
    maps: dict[str, Spool]  # what is published: the score, its components and its cues
    measures: dict[str, Spool]  # all that was measured
    kept: dict[str, Spool]  # tokens, where the method keeps those that it scores
    is_still: bool

    @property
    def consecutive(self) -> bool:
        return bool((np.diff(self.clock["index"]) == 1).all())


@torch.no_grad()
def scan(sampler: Sampler, models: Models, monitor: Monitor) -> Scan:
    config = models.config
    fused = config.method == "fused"
    scorer = (FusedScorer if fused else PaperScorer)(models, monitor)
    samples = _decoded(sampler.samples(scorer.max_side, adjacent=fused), monitor)
    budget = config.chunk_bytes or chunk_bytes(models.device)
    least = _ACTIVATION_BYTES * models.scorer.size[0] * models.scorer.size[1]
    clock, spools, is_still = Spool(), defaultdict[str, Spool](Spool), False
    with prefetch(_chunks(scorer.prepare(samples), budget, least), depth=2) as chunks:
        runner = _ChunkRunner(scorer)
        for chunk in chunks:
            for measures in runner(chunk):
                _store(spools, measures)
            clock.append(np.array([_tick(item.sample) for item in chunk], _CLOCK))
            is_still = chunk[0].sample.is_still
            monitor.report("scoring", len(clock), sampler.expected)
    measured, ticks = dict(spools), clock[:]
    if fused and not is_still:
        with monitor.stage("fusion"):
            maps = fused_maps(measured, ticks, models, monitor)
    else:
        maps = {"score": measured["score"]}
    maps |= {name: measured[name] for name in _COMPONENTS}
    return Scan(ticks, maps, measured, {k: measured[k] for k in _KEPT if k in measured}, is_still)


def fused_maps(
    measured: dict[str, Spool], clock: np.ndarray, models: Models, monitor: Monitor
) -> dict[str, Spool]:
    def read(rows: slice) -> Measures:
        monitor.heartbeat()
        return {k: torch.from_numpy(spool[rows]).to(models.device) for k, spool in measured.items()}

    follows = np.diff(clock["index"], prepend=-2) == 1
    elapsed = np.where(follows, np.diff(clock["time"], prepend=0), np.inf)
    maps = defaultdict[str, Spool](Spool)
    for block in fuse(read, elapsed, models.config.weights, models.config.persistence):
        _store(maps, block)
    return dict(maps)


def _store(spools: defaultdict[str, Spool], measures: Measures) -> None:
    for name, values in measures.items():
        rows = values.cpu().numpy()
        if not np.isfinite(rows).all():
            raise InputError("the model gave values that are not finite; try --set dtype=float32")
        spools[name].append(rows)


def _tick(sample: Sample) -> tuple[int, float, str, bool, bool]:
    frame = sample.frame
    return frame.index, frame.time, frame.picture_type or "", frame.key, sample.damaged


def _decoded(samples: Iterator[Sample], monitor: Monitor) -> Iterator[Sample]:
    while True:
        with monitor.stage("decoding"):
            if (sample := next(samples, None)) is None:
                return
            _ = sample.before.rgb, sample.after.rgb
        yield sample


def _chunks(items: Iterable[Prepared], budget: int, least: int) -> Iterator[list[Prepared]]:
    chunk: list[Prepared] = []
    for item in items:
        chunk.append(item)
        if (len(chunk) + 1) * max(item.sample.frame.rgb.nbytes, least) > budget:
            yield chunk
            chunk = []
    if chunk:
        yield chunk


class _ChunkRunner:
    """Halves the batch for good whenever the device runs out of memory."""

    def __init__(self, scorer: FusedScorer | PaperScorer) -> None:
        self._scorer, self._limit = scorer, 2**31

    def __call__(self, chunk: list[Prepared]) -> Iterator[Measures]:
        while chunk:
            batch = chunk[: self._limit]
            try:
                measures = self._scorer(batch)
            except torch.OutOfMemoryError:
                if len(batch) == 1:
                    raise
                self._limit = len(batch) // 2
            else:
                chunk = chunk[len(batch) :]
                yield measures
