"""A worker in a Ray actor. Ray places it; inputs and results are on a shared file system."""

import logging
import math
import os
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

from fzip.batch.job import LOADING, Job, Outcome, Pulse, WorkerDied
from fzip.errors import ConfigError, FzipError

try:
    import ray
except ImportError as error:
    raise ConfigError("--engine ray needs Ray; install fzip with its `ray` extra") from error

_CORES_PER_ACTOR = 2


@contextmanager
def connect(address: str | None) -> Iterator[None]:
    """Join a cluster or, with no address, start one on this machine for the run."""
    os.environ.setdefault("RAY_USAGE_STATS_ENABLED", "0")
    options: dict[str, Any] = {} if address else {"include_dashboard": False}
    try:
        ray.init(address or "local", log_to_driver=False, logging_level=logging.ERROR, **options)
    except (OSError, ValueError, RuntimeError) as error:
        raise ConfigError(f"cannot reach Ray at {address or 'this machine'}: {error}") from error
    try:
        yield
    finally:
        ray.shutdown()


def capacity(job: Job) -> int:
    """How many actors the cluster has room for, unless --jobs says otherwise."""
    return _gpus(job) or max(1, int(ray.cluster_resources().get("CPU", 1)) // _CORES_PER_ACTOR)


def _gpus(job: Job) -> int:
    gpus = 0 if job.config.device in {"cpu", "mps"} else int(ray.cluster_resources().get("GPU", 0))
    if not gpus and job.config.device.startswith("cuda"):
        raise ConfigError(f"device {job.config.device!r} is absent: the cluster has no GPU")
    return gpus


class _Actor:
    def __init__(self, job: Job, directory: str) -> None:
        self._job, self._directory = job, directory
        self._runner: Any = None
        self._latest: Pulse | None = Pulse(LOADING)

    def run(self, name: str) -> Outcome | FzipError:
        from fzip.batch.runner import Runner

        try:
            if not os.path.isdir(self._directory):
                raise ConfigError(f"a Ray worker cannot see {self._directory}; it must be shared")
            os.chdir(self._directory)
            self._runner = self._runner or Runner(self._job, self._remember)
            outcome: Outcome = self._runner.run(name)
        except FzipError as error:
            return error
        return outcome

    def _remember(self, pulse: Pulse) -> None:
        self._latest = pulse

    def pulse(self) -> Pulse | None:
        latest, self._latest = self._latest, None
        return latest


class RayWorker:
    def __init__(self, job: Job, slot: int, slots: int) -> None:
        gpus, cores = _gpus(job), ray.cluster_resources().get("CPU", 1)
        actor: Any = ray.remote(_Actor)
        self._actor = actor.options(
            num_cpus=min(_CORES_PER_ACTOR, cores // slots),
            num_gpus=1 / math.ceil(slots / gpus) if gpus else 0,
            max_concurrency=2,  # one call works while the other reports
        ).remote(job, os.getcwd())
        self._result: Any = None
        self._pulse: Any = None

    def submit(self, name: str) -> None:
        self._result = self._actor.run.remote(name)

    def poll(self, seconds: float) -> Outcome | Pulse | None:
        self._pulse = self._pulse or self._actor.pulse.remote()
        message: Outcome | Pulse | FzipError | None = None
        try:
            if ray.wait([self._result], timeout=seconds)[0]:
                message = ray.get(self._result)
            elif ray.wait([self._pulse], timeout=0)[0]:
                message, self._pulse = ray.get(self._pulse), None
        except ray.exceptions.RayError as error:
            raise WorkerDied(type(error).__name__) from error
        if isinstance(message, FzipError):
            raise message
        return message

    def kill(self) -> None:
        ray.kill(self._actor)
