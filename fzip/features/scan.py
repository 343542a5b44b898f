"""The one cheap pass: every frame becomes a thumbnail, at about the cost of decoding it."""

from collections import deque
from collections.abc import Iterable, Iterator, Sequence
from typing import Protocol

import cv2
import numpy as np

from fzip.common.geometry import Box
from fzip.common.graphics import grey
from fzip.common.progress import Monitor
from fzip.common.spool import LevelSpool, Scratch, Spool
from fzip.config import Config
from fzip.features.frame_cache import part_of
from fzip.features.motion import Motion
from fzip.media.prefetch import prefetch
from fzip.media.reader import Video
from fzip.media.sampling import FRAME_RECORD, Sample, Sampler

PIXELS_PER_CELL = 4  # of the small square picture
CHANGE_NOISE = 4.0  # grey levels by which a cell changes for no reason
# A cell that changes this many times as much as in the two steps before will probably be looked at.
SUDDEN_RATIO = 2.5
MIN_SUDDEN_CELLS = 3
# The decoder works ahead on its own thread, so that a burst of sudden changes does not stop it.
PIXELS_AHEAD = 2**24
MIN_FRAMES_AHEAD = 2
MAX_FRAMES_AHEAD = 32
MIN_MOTION_FRAMES = 3  # a step between two frames is judged against another step


class Watcher(Protocol):
    """What wants something of the frames while they are decoded, such as a `FrameCache`."""

    def watch(self, sample: Sample) -> None:
        """Called for each sample in turn, on a thread of its own."""

    def notice_change(self, before: Sample, after: Sample) -> None:
        """Called where the picture changes suddenly."""


def scan(
    video: Video,
    footage: Box,
    sampler: Sampler,
    config: Config,
    watchers: Sequence[Watcher],
    scratch: Scratch,
    monitor: Monitor,
) -> tuple[np.ndarray, Motion | None]:
    """A record of each sampled frame, and their motion unless frames are skipped or too few."""
    records, greys, changes = Spool(scratch), Spool(scratch), Spool(scratch)
    thumbnails = LevelSpool(scratch)
    cells, side = (config.grid, config.grid), config.grid * PIXELS_PER_CELL
    recent_changes = deque[np.ndarray](maxlen=2)  # two, since one is 0 where frames are doubled
    previous: tuple[Sample, np.ndarray] | None = None
    samples = sampler.samples(None, adjacent=True)
    fitting = PIXELS_AHEAD // (video.info.width * video.info.height)
    ahead = min(max(fitting, MIN_FRAMES_AHEAD), MAX_FRAMES_AHEAD)
    with (
        monitor.stage("scan"),
        prefetch(samples, ahead) as decoded,
        prefetch(_watched(decoded, watchers), ahead) as watched,
    ):
        for sample in watched:
            records.append(np.array([sample.record], FRAME_RECORD))
            monitor.report("scanning", len(records), sampler.expected)
            if config.skips_frames:
                continue

            picture = part_of(sample.frame, video, footage, 2 * side)
            small = _shrunk(picture, (side, side))
            earlier_sample, earlier_small = previous or (sample, small)
            change = grey(_shrunk(cv2.absdiff(small, earlier_small), cells))
            thumbnails.append(_shrunk(small.astype(np.float32), cells).transpose(2, 0, 1)[None])
            greys.append(grey(small)[None])
            changes.append(change[None])
            if _is_sudden(change, recent_changes):
                for watcher in watchers:
                    watcher.notice_change(earlier_sample, sample)
            recent_changes.append(change)
            previous = sample, small

    frames = records[:]
    if config.skips_frames or len(frames) < MIN_MOTION_FRAMES:
        return frames, None
    return frames, Motion(
        time=frames["time"],
        key=frames["key"],
        damaged=frames["damaged"],
        after_gap=np.diff(frames["index"], prepend=frames["index"][0]) > 1,
        thumbnail=thumbnails,
        grey=greys,
        change=changes,
        heartbeat=monitor.heartbeat,
    )


def _watched(samples: Iterable[Sample], watchers: Sequence[Watcher]) -> Iterator[Sample]:
    """Putting every frame aside takes as long as decoding it, so this has a thread of its own."""
    for sample in samples:
        for watcher in watchers:
            watcher.watch(sample)
        yield sample


def _is_sudden(change: np.ndarray, recent: Sequence[np.ndarray]) -> bool:
    if len(recent) < 2:
        return False
    usual = np.maximum(*recent) + np.float32(CHANGE_NOISE)
    return bool(
        np.count_nonzero(change + np.float32(CHANGE_NOISE) > SUDDEN_RATIO * usual)
        >= MIN_SUDDEN_CELLS
    )


def _shrunk(picture: np.ndarray, size: tuple[int, int]) -> np.ndarray:
    return cv2.resize(picture, size, interpolation=cv2.INTER_AREA)
