"""`fzip.compare`, and its result folder."""

import json
import os
from dataclasses import asdict
from functools import cached_property
from pathlib import Path
from typing import Any

from fzip import __version__
from fzip.common.progress import Monitor
from fzip.common.text import printable
from fzip.comparison.comparison import Comparison, compare_files
from fzip.comparison.reel import Reel
from fzip.comparison.result import Difference, Transform
from fzip.config import load_config
from fzip.outputs.folder import result_name, staged_folder, sweep
from fzip.outputs.side_by_side import write_page

StrPath = str | os.PathLike[str]
SCHEMA_VERSION = 1


class CompareResult:
    """How B differs from A. Frames count from 0, and a span includes both its ends."""

    def __init__(self, comparison: Comparison) -> None:
        self._comparison = comparison
        self.related: bool = comparison.related
        self.identical: bool = comparison.identical
        self.ambiguous: bool = comparison.ambiguous
        self.summary: str = comparison.summary
        self.transform: Transform | None = comparison.transform
        self.differences: list[Difference] = comparison.differences
        self.warnings: list[str] = comparison.warnings

    @cached_property
    def report(self) -> dict[str, Any]:
        """What report.json would hold."""
        return describe(self._comparison)

    def save(self, directory: StrPath = "fzip-out", *, page: bool = True) -> Path:
        """Write the result folder under `directory`, as the command would, and return its path."""
        return save(self._comparison, Path(directory), Monitor(), page=page)


def compare(
    a: StrPath, b: StrPath, *, config: StrPath = "default", **settings: Any
) -> CompareResult:
    """How the video or image `b` differs from `a`. It loads no model and no torch.

    The settings that matter are `stream`, `sequence` and the limits.
    """
    comparison = compare_files(Path(a), Path(b), load_config(config, **settings), Monitor())
    for reel in (comparison.a, comparison.b):
        reel.scratch.park()  # a result that is kept holds no file open
    return CompareResult(comparison)


def describe(comparison: Comparison) -> dict[str, Any]:
    report = {
        "schema_version": SCHEMA_VERSION,
        "version": __version__,
        "status": comparison.status,
        "a": _input(comparison.a),
        "b": _input(comparison.b),
        "related": comparison.related,
        "identical": comparison.identical,
        "ambiguous": comparison.ambiguous,
        "summary": comparison.summary,
        "transform": comparison.transform and asdict(comparison.transform),
        "differences": [
            asdict(each) | {"time": round(float(comparison.b.times[each.at]), 6)}
            for each in comparison.differences
        ],
        "warnings": comparison.warnings,
    }
    return json.loads(json.dumps(report, allow_nan=False))  # tuples become lists


def _input(reel: Reel) -> dict[str, Any]:
    video = reel.video
    return {
        "path": printable(str(video.path), keep="\n\t"),
        "sha256": video.sha256,
        "stream": video.info.stream,
        "size": (video.info.width, video.info.height),
        "frames": len(reel),
        "duration": round(reel.duration, 6),
    }


def save(comparison: Comparison, directory: Path, monitor: Monitor, *, page: bool) -> Path:
    report = describe(comparison)
    target = directory / result_name(comparison.b.video.path, "compare", [report, page])
    sweep(directory)
    with staged_folder(target, replace=True) as folder:
        if page:
            write_page(folder, comparison, monitor)
        (folder / "report.json").write_text(json.dumps(report, indent=1) + "\n", encoding="utf-8")
        for reel in (comparison.a, comparison.b):
            reel.video.verify_unchanged()
    return target
