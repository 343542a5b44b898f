"""Where the real clips are, and where the benchmarks write."""

import os
from pathlib import Path

ROOT = Path(__file__).parent.parent
SAMPLES = ROOT / "sample_videos"
WORK = ROOT / "fzip-out" / "benchmarks"


def has_footage() -> bool:
    return bool(os.environ.get("FZIP_FOOTAGE"))


def footage(folder: str) -> list[Path]:
    if not has_footage():
        raise SystemExit("set FZIP_FOOTAGE to the evaluation footage (see docs/accuracy.md)")
    return sorted(Path(os.environ["FZIP_FOOTAGE"], folder).absolute().iterdir())


def corpus(folder: str = "") -> Path:
    """The corpus lies beside the footage."""
    return footage("authentic")[0].parents[2] / "corpus" / folder
