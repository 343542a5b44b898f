"""Whole commands: start-up, and time and memory as inputs grow."""

import subprocess
import sys
from pathlib import Path
from tempfile import TemporaryDirectory

from benchmarks.material import reel, tiny_reel
from benchmarks.timing import side_by_side, whole_command


def _timed(command: str, label: str, clip: Path, *flags: object) -> tuple[float, float]:
    with TemporaryDirectory() as folder:
        seconds, megabytes = whole_command(command, clip, "-q", "-o", folder, *flags)
    print(f"{command}, {label}: {seconds:.1f} s, {megabytes:.0f} MB", flush=True)
    return seconds, megabytes


def start_up() -> None:
    print(f"fzip --help: {min(whole_command('--help')[0] for _ in range(5)):.2f} s")
    clip = reel(1280, 720, 30)
    jobs = {
        "score": lambda: _timed("score", "one second of 720p", clip),
        "torch": lambda: subprocess.run([sys.executable, "-c", "import torch"], check=True),
    }
    score, torch = side_by_side(jobs, 5).values()
    print(f"{score:.1f} s against {torch:.1f} s for `import torch`: {score / torch:.1f}x")


def length() -> None:
    for command, frames in (("score", 130), ("match", 900)):
        short, long = (
            _timed(command, f"{n} frames of 720p", reel(1280, 720, n))
            for n in (frames, 10 * frames)
        )
        time, memory = long[0] / short[0], long[1] / short[1]
        print(f"at ten times the length: time {time:.1f}x, memory {memory:.2f}x")


def large_frames() -> None:
    _timed("score", "12 frames of 8K", reel(7680, 4320, 12))


def many_frames() -> None:
    """With the smallest scorer, since a tiny frame costs the encoder as much as any other."""
    flags = "--config", "fast", "--set", "scorer_size=28", "--set", "grid=8", "--examiners", "jumps"
    for frames in (20_000, 200_000):
        label = f"{frames} frames of 32x32"
        _timed("score", label, tiny_reel(frames), *flags, "--outputs", "tensors,page")
