"""What the benchmark scripts share: running fzip, and choosing parts."""

import shutil
import subprocess
import sys
from collections.abc import Callable
from pathlib import Path

from benchmarks.footage import WORK

FZIP = [sys.executable, "-m", "fzip"]


def fzip(*arguments: object, capture: bool = False) -> str:
    stdout = subprocess.PIPE if capture else None
    return subprocess.run(
        [*FZIP, *map(str, arguments)], check=True, stdout=stdout, text=True
    ).stdout


def planted(name: str, clips: list[Path], *flags: object) -> Path:
    """The manifest of a planted set, which is made once. Delete its folder to plant again."""
    manifest = WORK / name / "manifest.csv"
    if not manifest.exists():
        shutil.rmtree(manifest.parent, ignore_errors=True)
        fzip("plant", *clips, "-o", manifest.parent, *flags)
    return manifest


def run_parts(parts: dict[str, Callable[[], object]]) -> None:
    for name in sys.argv[1:] or parts:
        if name not in parts:
            raise SystemExit(f"unknown part {name!r}; choose from {', '.join(parts)}")
        print(f"\n== {name} ==", flush=True)
        parts[name]()
