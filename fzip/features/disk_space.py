"""Refuse work that the disks have no room for, before it starts."""

import math
import shutil
import tempfile
from collections import Counter
from pathlib import Path

from fzip.config import Config
from fzip.errors import OutputError
from fzip.media.reader import Video

SCAN_BYTES_PER_CELL = 34  # of each frame: its small picture, thumbnail, change and flow
MAPS_BYTES_PER_CELL = 68  # the score, its components and its cues, in float32
SMALL_TENSORS_BYTES_PER_CELL = 8  # four maps in float16


def check_disk_space(
    video: Video, config: Config, outputs: frozenset[str], output: Path | None
) -> None:
    """`output` is where the `outputs` will be written, if they will."""
    cells = _expected_frames(video, config) * config.grid**2
    maps = MAPS_BYTES_PER_CELL * cells if outputs & {"tensors", "cues"} else 0
    wanted = {Path(tempfile.gettempdir()): SCAN_BYTES_PER_CELL * cells + maps}
    written = maps if "cues" in outputs else min(maps, SMALL_TENSORS_BYTES_PER_CELL * cells)
    if output is not None:
        existing = next(path for path in (output, *output.absolute().parents) if path.exists())
        wanted[existing] = wanted.get(existing, 0) + written
    by_disk = Counter[int]()
    for folder, size in wanted.items():
        by_disk[disk := folder.stat().st_dev] += size
        if by_disk[disk] > (free := shutil.disk_usage(folder).free):
            raise OutputError(
                f"{video.path} needs about {by_disk[disk] / 1e6:,.0f} MB of space in {folder}, "
                f"which has {free / 1e6:,.0f} MB free; set TMPDIR, or use --outputs report"
            )


def _expected_frames(video: Video, config: Config) -> int:
    """By the header. Where that gives no length, a full disk is reported when it fills."""
    if config.deadline:  # which bounds the work by itself
        return 0
    declared = (video.info.frames_declared or 0) / video.info.fps
    seconds = min(declared, config.end or math.inf) - (config.start or 0)
    frames = max(0, round(seconds * min(video.info.fps, config.fps or math.inf)))
    return min(frames, config.max_frames or frames)
