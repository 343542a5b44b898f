"""Clocks and gauges for the speed benchmarks."""

import os
import statistics
import subprocess
import time
from collections.abc import Callable

from benchmarks.commands import FZIP
from fzip.devices import resolve_device, synchronise

DEVICE = resolve_device("auto")


def side_by_side(jobs: dict[str, Callable[[], object]], rounds: int) -> dict[str, float]:
    """Median seconds. The jobs take turns, so that a slow spell of the machine hits them all."""
    seconds: dict[str, list[float]] = {name: [] for name in jobs}
    for _ in range(rounds):
        for name, job in jobs.items():
            started = time.perf_counter()
            job()
            synchronise(DEVICE)
            seconds[name].append(time.perf_counter() - started)
    return {name: statistics.median(times) for name, times in seconds.items()}


def whole_command(*arguments: object) -> tuple[float, float]:
    """The seconds that an fzip command takes, and the peak megabytes of its largest process."""
    started = time.perf_counter()
    process = subprocess.Popen([*FZIP, *map(str, arguments)], stdout=subprocess.DEVNULL)
    _, status, usage = os.wait4(process.pid, 0)
    if status:
        raise SystemExit(f"fzip {arguments} failed")
    return time.perf_counter() - started, usage.ru_maxrss / 1024
