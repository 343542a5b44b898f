"""Every command and function that takes a video, on inputs of every size, against decoding them.

A cell is named as `score/4k` for a command, and as `fzip.score/4k` for a function. To run only
some, give patterns: `make bench PARTS=sweep CELLS="*/still fzip.match/*"`.

A command's time includes its start. A function is timed with its models loaded.
"""

import os
import subprocess
import time
from collections.abc import Callable, Iterable
from fnmatch import fnmatch
from functools import cache, partial
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import NamedTuple

import fzip
from benchmarks.commands import FZIP
from benchmarks.material import reel, repost, stills
from fzip.media.reader import Video

QUESTION = "What is shown?"
ANSWER_TOKENS = 8

INPUTS: dict[str, Callable[[], list[Path]]] = {
    "still": lambda: stills(1280, 720, 1),
    "5s": lambda: [reel(1280, 720, 150, per_source=150)],
    "10min": lambda: [reel(640, 360, 18_000, per_source=150)],
    "4k": lambda: [reel(3840, 2160, 30)],
    "hundred": lambda: stills(256, 144, 1000)[::10],
    "thousand": lambda: stills(256, 144, 1000),
}
CLIPS = ("5s", "10min", "4k")
ONE = ("still", *CLIPS)
MANY = (*ONE, "thousand")
MANY_FOR_A_VLM = (*ONE, "hundred")  # it takes seconds for each picture


class Task(NamedTuple):
    run: Callable[[list[Path]], object]
    inputs: tuple[str, ...]


def _command(name: str, *arguments: object) -> Callable[[list[Path]], None]:
    def run(paths: list[Path]) -> None:
        line = [*FZIP, name, *map(str, [*paths, *arguments]), "--quiet"]
        with TemporaryDirectory() as folder:
            subprocess.run(line, cwd=folder, stdout=subprocess.DEVNULL, check=True)

    return run


def _each(function: Callable[[Path], object]) -> Callable[[Iterable[Path]], None]:
    def run(paths: Iterable[Path]) -> None:
        for path in paths:
            function(path)

    return run


def _with_repost(run: Callable[[list[Path]], None]) -> Callable[[Iterable[Path]], None]:
    return _each(lambda path: run([path, repost(path)]))


TASKS = {
    "score": Task(_command("score"), MANY),
    "score-report": Task(_command("score", "--outputs", "report"), MANY),
    "inspect": Task(_command("inspect"), MANY),
    "compare": Task(_with_repost(_command("compare")), ONE),
    "match": Task(_command("match", "--library", "library.db"), MANY),
    "frames": Task(_command("frames"), ONE),
    "prune": Task(_command("prune"), MANY_FOR_A_VLM),
    "ask": Task(_command("ask", QUESTION, "--max-new-tokens", ANSWER_TOKENS), ONE),
    "calibrate": Task(_command("calibrate", "-o", "mine.yaml"), CLIPS),
    "plant": Task(_with_repost(_command("plant", "-o", "planted")), ("5s", "10min")),
    "fzip.score": Task(_each(fzip.score), MANY),
    "fzip.inspect": Task(_each(fzip.inspect), MANY),
    "fzip.compare": Task(_each(lambda path: fzip.compare(path, repost(path))), MANY),
    "fzip.match": Task(fzip.match, MANY),
    "fzip.prune": Task(_each(fzip.prune), MANY_FOR_A_VLM),
    "fzip.ask": Task(
        _each(lambda path: fzip.ask(path, QUESTION, max_new_tokens=ANSWER_TOKENS)), MANY_FOR_A_VLM
    ),
}


def every_cell() -> None:
    patterns = os.environ.get("CELLS", "*").split()
    for name, task in TASKS.items():
        for size in task.inputs:
            if any(fnmatch(cell := f"{name}/{size}", pattern) for pattern in patterns):
                seconds, decoding = _task_seconds(name, INPUTS[size]()), _decoding_seconds(size)
                ratio = f"{seconds / decoding:.1f}x the {decoding:.2f} s of decoding"
                print(f"{cell:24}{seconds:9.2f} s of CPU, {ratio}", flush=True)


def _task_seconds(name: str, paths: list[Path]) -> float:
    if name.endswith(("compare", "plant")):
        _each(repost)(paths)
    if name.startswith("fzip."):
        _load_models(name)
    return _cpu_seconds(partial(TASKS[name].run, paths))


@cache
def _load_models(name: str) -> None:
    TASKS[name].run([reel(256, 144, 4)])


@cache
def _decoding_seconds(size: str) -> float:
    paths = INPUTS[size]()
    return _cpu_seconds(lambda: [frame.rgb.size for p in paths for frame in Video(p).frames()])


def _cpu_seconds(job: Callable[[], object]) -> float:
    """Of this process and of those that it starts."""

    def spent() -> float:
        times = os.times()
        return time.process_time() + times.children_user + times.children_system

    before = spent()
    job()
    return spent() - before
