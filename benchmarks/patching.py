"""Three seconds of a real clip, with a piece of another pasted into six of its frames."""

import zlib
from dataclasses import dataclass
from itertools import takewhile
from pathlib import Path

import cv2
import numpy as np

from benchmarks.corpus import is_tuning
from benchmarks.footage import corpus
from fzip.common.geometry import Box
from fzip.media.reader import Video
from fzip.media.writer import VideoWriter

SECONDS, PATCH_FRAMES = 3.0, 6
_SIDES = 0.15, 0.3  # of the frame's shorter side: the smallest patch and the largest
_MAX_FPS = 31  # six frames of faster video are a blink


@dataclass(frozen=True)
class Patch:
    frames: range
    box: Box


def long_enough(folder: str, *, tuning: bool) -> list[Path]:
    """The corpus's clips of three seconds or more, in an order that mixes their collections."""
    clips = [clip for clip in corpus(folder).glob("*.mp4") if is_tuning(clip) == tuning]
    infos = {clip: Video(clip).info for clip in clips}
    return sorted(
        (
            clip
            for clip, info in infos.items()
            if info.fps < _MAX_FPS and (info.frames_declared or 0) >= SECONDS * info.fps
        ),
        key=lambda clip: zlib.crc32(clip.stem.encode()),
    )


def paste(clip: Path, donor: Path, target: Path) -> Patch:
    """The time, place and size are random, and the same for a clip on every run."""
    video, rng = Video(clip), np.random.default_rng(zlib.crc32(clip.name.encode()))
    frames = [f.rgb for f in takewhile(lambda f: f.time < SECONDS - 0.01, video.frames())]
    height, width = frames[0].shape[:2]
    side = round(rng.uniform(*_SIDES) * min(height, width))
    x, y = rng.integers(width - side), rng.integers(height - side)
    start = int(rng.integers(1, len(frames) - PATCH_FRAMES))
    source = cv2.resize(next(Video(donor).frames()).rgb, (width, height))
    piece = source[(height - side) // 2 :, (width - side) // 2 :][:side, :side]
    box = Box(x / width, y / height, (x + side) / width, (y + side) / height)
    patch = Patch(range(start, start + PATCH_FRAMES), box)
    with VideoWriter(target, (width, height), video.info.fps, preset="veryfast") as writer:
        for index, rgb in enumerate(frames):
            if index in patch.frames:
                rgb[y : y + side, x : x + side] = piece
            writer.write(rgb, index / video.info.fps)
    return patch
