"""The single pass: stream a video through a scorer, a bounded chunk at a time, into an exhibit."""

from collections.abc import Callable, Iterable, Iterator, Mapping

import numpy as np
import torch

from fzip.common.progress import Monitor
from fzip.common.spool import Scratch, Spool
from fzip.exhibit.exhibit import CLOCK, Exhibit
from fzip.exhibit.glimpses import Glimpses, Reader
from fzip.exhibit.recording import Recording
from fzip.exhibit.scorers import Prepared, Scorer
from fzip.media.prefetch import prefetch
from fzip.media.reader import Video
from fzip.media.sampling import Sample, Sampler
from fzip.models.devices import chunk_bytes
from fzip.models.roles import Models
from fzip.signals.measures import Measures

_ACTIVATION_BYTES = 6  # per input pixel of the scorer: the least that a frame is charged

Watcher = Callable[[Sample], None]  # sees each sample in order, while its frame is still decoded


@torch.no_grad()
def scan(
    video: Video,
    scorer: Scorer,
    models: Models,
    monitor: Monitor,
    *,
    readers: Mapping[str, Reader],
    components: bool,
    watch: Watcher = lambda _: None,
) -> Exhibit:
    config, scratch = models.config, Scratch()
    with monitor.stage("decoding"):
        sampler = Sampler(video, config)
    samples = _decoded(sampler.samples(scorer.max_side, adjacent=scorer.adjacent), monitor)
    budget = config.chunk_bytes or chunk_bytes(models.device)
    least = _ACTIVATION_BYTES * models.scorer.size[0] * models.scorer.size[1]
    glimpses = Glimpses(readers, lambda rgb: models.backbone(rgb), config.glimpse_interval, scratch)
    clock, run = Spool(scratch), _ChunkRunner(scorer)
    recording = scorer.recording(config, scratch, components=components)
    with prefetch(_chunks(scorer.prepare(samples), budget, least), depth=2) as chunks:
        for batch, measures in (result for chunk in chunks for result in run(chunk)):
            if is_still := batch[0].sample.is_still:  # under any method it gets the paper's score
                recording = Recording(config, scratch, components=components)
            clock.append(ticks := np.array([_tick(item.sample) for item in batch], CLOCK))
            with monitor.stage("fusion"):
                cuts = recording.add(measures, ticks)
            with monitor.stage("glimpses"):
                for item, cut in zip(batch, cuts, strict=True):
                    glimpses.add(item.sample.frame, new_shot=cut)
                    watch(item.sample)
            monitor.report("scoring", len(clock), sampler.expected)
    with monitor.stage("glimpses"):
        glimpses.finish()
    with monitor.stage("fusion"):
        motion = recording.finish(ticks := clock[:])
    return Exhibit(
        video=video,
        config=config,
        sampler=sampler,
        clock=ticks,
        is_still=is_still,
        score=recording.score,
        means={name: spool[:] for name, spool in recording.means.items()},
        components=dict(recording.components),
        tokens=dict(recording.tokens),
        glimpses=glimpses,
        scratch=scratch,
        measured=motion,
    )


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

    def __init__(self, scorer: Scorer) -> None:
        self._scorer = scorer
        self._limit: int | None = None

    def __call__(self, chunk: list[Prepared]) -> Iterator[tuple[list[Prepared], Measures]]:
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
                yield batch, measures
