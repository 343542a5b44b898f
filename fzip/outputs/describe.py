"""The parts of a report that state facts about the input and its scores."""

from dataclasses import asdict

import numpy as np

from fzip.findings.evidence import per_frame
from fzip.outputs.report import DamagedRange, Input, Moment
from fzip.spool import Spool
from fzip.text import count, printable, timecode
from fzip.video.reader import Video
from fzip.video.sampling import Sampler

_MOMENTS, _MOMENT_SPACING = 3, 0.5  # seconds


def describe_input(video: Video, sampler: Sampler) -> Input:
    coverage = sampler.coverage
    damaged = list(coverage.damaged)
    if coverage.truncated and not (damaged and damaged[-1][1] == coverage.last_index):
        damaged.append((coverage.last_index,) * 2 + (coverage.end_time,) * 2)
    return Input(
        path=printable(str(video.path), keep="\n\t"),
        sha256=video.sha256,
        frames_decoded=coverage.frames,
        duration=round(sampler.duration, 6),
        truncated=coverage.truncated,
        damaged=[
            DamagedRange(start_frame=a, end_frame=b, start_time=since, end_time=until)
            for a, b, since, until in damaged
        ],
        **asdict(video.info),
    )


def input_warnings(video: Video, sampler: Sampler) -> list[str]:
    info, coverage, reading = video.info, sampler.coverage, sampler.reading
    damaged = sum(last - first + 1 for first, last, _, _ in coverage.damaged)
    shown, declared = coverage.last_index + 1, info.frames_declared or 0
    conditions = [
        (coverage.truncated, f"The file is truncated after {timecode(coverage.end_time)}."),
        (damaged, f"Damage affects {count(damaged, 'frame')}, where no event is reported."),
        (
            coverage.reached_end and declared > 1.05 * shown + 4,
            f"The header declares {declared} frames, but {shown} are shown.",
        ),
        (
            info.streams > 1,
            f"The file has {info.streams} video streams; stream {info.stream} was read. "
            "Choose another with --stream.",
        ),
        (
            info.colour["hdr"],
            "The video is HDR and not tone-mapped: colours look flat and thresholds may not hold.",
        ),
        (info.interlaced, "The video is interlaced; frames were deinterlaced."),
        (
            reading.resized,
            f"The frame size changes; every frame was scaled to {info.width}x{info.height}.",
        ),
        (
            reading.guessed_times > max(2, 0.05 * coverage.frames),
            f"Timestamps are missing or repeat; those times assume {info.fps:.4g} frames a second.",
        ),
    ]
    return [warning for holds, warning in conditions if holds]


def frame_table(clock: np.ndarray, maps: dict[str, Spool]) -> np.ndarray:
    """A frame's score is its highest cell's; its birth and transport are means."""
    columns = {name: clock[name] for name in ("index", "time", "picture_type", "key")}
    values = {
        "score": per_frame(maps["score"], lambda block: block.max((1, 2))),
        "birth": per_frame(maps["birth"], lambda block: block.mean((1, 2))),
        "transport": per_frame(maps["cost"], lambda block: block.mean((1, 2))),
    }
    columns |= {name: column.astype(np.float64).round(6) for name, column in values.items()}
    return np.rec.fromarrays(list(columns.values()), names=",".join(columns)).view(np.ndarray)  # type: ignore[no-any-return, call-overload]


def top_moments(frames: np.ndarray, damaged: np.ndarray) -> list[Moment]:
    # The first frame borrows the second's term, so it is a moment only when it is all there is.
    free = ~damaged & ((np.arange(len(frames)) > 0) | (len(frames) == 1))
    moments: list[Moment] = []
    while free.any() and len(moments) < _MOMENTS:
        peak = frames[np.where(free, frames["score"], -np.inf).argmax()]
        moments.append(Moment(index=int(peak["index"]), time=peak["time"], score=peak["score"]))
        free &= np.abs(frames["time"] - peak["time"]) > _MOMENT_SPACING
    return moments
