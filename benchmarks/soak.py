"""`make soak`: 1,000 short inputs, a tenth of them bad, in a run that is killed twice.

`inspect` and `compare` then read the same inputs. Linux only.
"""

import json
import os
import signal
import subprocess
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np

import fzip
from benchmarks.commands import FZIP
from fzip.errors import InputError
from fzip.media.writer import VideoWriter

_INPUTS, _KILLED_AFTER = 1000, (150, 300)
_FILES = {"report.json", "report.html", "scores.safetensors", "overlay.mp4", "preview.mp4"}


def _make_inputs(folder: Path) -> None:
    rng = np.random.default_rng(0)
    for number in range(_INPUTS):
        path, picture = folder / f"{number:04d}.mp4", rng.integers(0, 256, (48, 64, 3), np.uint8)
        with VideoWriter(path, (64, 48), 10, preset="ultrafast") as writer:
            for t in range(4):
                writer.write(np.roll(picture, t, 1), t / 10)
        if number % 10 == 0:
            path.write_bytes([b"", b"not a video", path.read_bytes()[:200]][number % 3])


def _megabytes(pid: int) -> float:
    """Of a process and all below it."""
    tasks = Path(f"/proc/{pid}/task").iterdir()
    children = [int(child) for task in tasks for child in (task / "children").read_text().split()]
    pages = int(Path(f"/proc/{pid}/statm").read_text().split()[1])
    return pages * os.sysconf("SC_PAGE_SIZE") / 2**20 + sum(map(_megabytes, children))


def _run(arguments: list[str], kill_after: int | None = None) -> list[dict[str, str]]:
    command, lines = [*FZIP, *arguments, "--json"], []
    with subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.DEVNULL) as process:
        for line in process.stdout or ():
            lines.append(json.loads(line))
            if len(lines) == kill_after:
                process.send_signal(signal.SIGKILL)
                break
            if kill_after is None and len(lines) % 100 == 50:
                used = f"{_megabytes(process.pid):.0f} MB"
                print(f"{arguments[0]} after {len(lines)} inputs: {used}", flush=True)
    return lines


def _refused_by_compare(paths: list[Path]) -> int:
    """Each against the one before, in this process, where a leak would add up."""
    refused, last = 0, paths[-1]
    for number, path in enumerate(paths):
        try:
            assert not fzip.compare(last, path).related
            last = path
        except InputError:
            refused += 1
        if number % 100 == 50:
            print(f"compare after {number} inputs: {_megabytes(os.getpid()):.0f} MB", flush=True)
    return refused


def main() -> None:
    with TemporaryDirectory() as inbox, TemporaryDirectory() as out:
        _make_inputs(Path(inbox))
        score = ["score", inbox, "-o", out, "--config", "fast"]
        *_, lines = (_run(score, after) for after in (*_KILLED_AFTER, None))
        results = {Path(line["output_dir"]) for line in lines if line["status"] == "ok"}
        errors = sum(line["status"] == "error" for line in lines)
        assert len({line["input"] for line in lines}) == len(lines) == _INPUTS
        assert (len(results), errors) == (_INPUTS * 0.9, _INPUTS * 0.1)
        assert set(Path(out).iterdir()) == results | {Path(out, "index.html")}
        assert all({file.name for file in folder.iterdir()} == _FILES for folder in results)
        scored, inspected = (
            sorted((line["input"], line["status"], line["error_code"]) for line in each)
            for each in (lines, _run(["inspect", inbox]))
        )
        assert inspected == scored
        assert _refused_by_compare(sorted(Path(inbox).iterdir())) == errors
    print(f"{len(results)} whole results and {errors} errors; inspect and compare agree")


if __name__ == "__main__":
    main()
