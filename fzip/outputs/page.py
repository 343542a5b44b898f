"""report.html: the findings as one page that needs no network and no server."""

import shlex
from pathlib import Path
from typing import Any

import numpy as np
import yaml

from fzip.config import load_config
from fzip.judgement.events import ranked
from fzip.outputs.analysis import Analysis
from fzip.outputs.html import portable, render
from fzip.outputs.pictures import Stills
from fzip.outputs.report import Report

_WIDTH, _HEIGHT = 1000, 100  # of the timeline's drawing; an hour has no more points than this
_MAX_EVENTS = 500
_FLAGS = {"scorer", "model", "processor", "calibration", "device", "dtype", "preprocess", "ratio"}
_FLAGS |= {"fps", "start", "end", "max_frames", "stream", "max_pixels", "max_length"}


def write_page(path: Path, analysis: Analysis, stills: Stills) -> None:
    report, indices = analysis.report, analysis.frames["index"]
    events = [
        (event, *indices.searchsorted([event.start_frame, event.end_frame]).tolist())
        for event in ranked(report.events)[:_MAX_EVENTS]
    ]
    name = analysis.video.path.absolute().name
    page = render(
        "report.html",
        name=name,
        report=report,
        suspicious=sum(event.suspicious for event in report.events),
        events=events,
        stills=stills,
        still=analysis.is_still,
        timeline=_timeline(analysis),
        times=analysis.frames["time"].round(6).tolist(),
        indices=indices.tolist(),
        command=_command(report, name),
    )
    path.write_text(page, encoding="utf-8")


def _timeline(analysis: Analysis) -> dict[str, Any]:
    frames, events, threshold = analysis.frames, analysis.report.events, analysis.threshold
    start, end = frames["time"][[0, -1]]
    top = max(float(frames["score"].max()), threshold or 1e-6) * 1.2

    def x(time: Any) -> Any:
        return np.round((time - start) / max(end - start, 1e-6) * _WIDTH).astype(int)

    def y(score: float) -> str:
        return f"{(_HEIGHT - 7) * (1 - max(score, 0) / top):.1f}"

    columns, firsts = np.unique(x(frames["time"]), return_index=True)
    peaks = np.maximum.reduceat(frames["score"], firsts)  # the highest, so that no spike is lost
    bars = {
        ("suspicious" if e.suspicious else "ordinary", x(e.start_time) - 3, x(e.end_time) + 3)
        for e in events
    }
    cuts = sorted({x(event.start_time) for event in events if event.kind == "scene_cut"})
    keys = np.unique(x(frames["time"][frames["key"]]))
    return {
        "score": "M" + "L".join(f"{c} {y(peak)}" for c, peak in zip(columns, peaks, strict=True)),
        "threshold": f"M0 {y(threshold)}H{_WIDTH}" if threshold else "",
        "cuts": "".join(f"M{column} 0V{_HEIGHT}" for column in cuts),
        "key_frames": "".join(f"M{column} {_HEIGHT}v-6" for column in keys),
        "bars": [{"style": style, "x": a, "width": b - a} for style, a, b in sorted(bars)],
        "ticks": np.linspace(start, end, 1 if analysis.is_still else 5).tolist(),
    }


def _command(report: Report, name: str) -> str:
    """The preset, and a flag for each setting that differs from it."""
    settings = report.provenance.settings
    defaults = load_config(settings["preset"], report.command).model_dump()
    changed = {key for key, value in settings.items() if value != defaults[key]}
    if changed & (sampling := {"fps", "max_frames"}):  # naming one of these clears the other
        named = {key for key in sampling if settings[key] is not None}
        changed = changed - sampling | (named or {"fps"})
    words = ["fzip", report.command, f"./{name}" if name.startswith("-") else name]
    words += ["--config", settings["preset"]]
    for key in sorted(changed):
        value = settings[key]
        if key in _FLAGS and value is not None:
            words += [f"--{key.replace('_', '-')}", str(portable(value))]
        else:
            text = yaml.safe_dump([value], default_flow_style=True, width=10**6).strip()[1:-1]
            words += ["--set", f"{key}={text}"]
    return shlex.join(words)
