"""Real workers: child processes, and actors of a real local Ray."""

import os
import signal
import subprocess
import sys
from pathlib import Path

import pytest
import ray

from fzip.batch import cluster
from fzip.batch.job import Job
from fzip.batch.local import LocalWorker
from fzip.batch.supervisor import supervise
from fzip.config import load_config
from fzip.errors import ConfigError
from tests.support import make_clip

# It calls the code that probes only once it has seen that the recorder is in place.
CHECK_THE_HOOK = """
import sitecustomize
from ray._common.usage import usage_lib
from ray._private.accelerators import tpu
assert usage_lib.get_cloud_from_metadata_requests is sitecustomize.recorder
assert tpu._get_tpu_metadata is sitecustomize.recorder
usage_lib.get_cluster_config_to_report("absent.yaml")
"""


@pytest.fixture
def no_probes(tmp_path, monkeypatch):
    """Every test that starts Ray needs this. A probe of a metadata host is recorded, never sent."""
    log, hook = tmp_path / "hook.log", Path(__file__).with_name("ray_hook")
    monkeypatch.setenv("RAY_HOOK_LOG", str(log))
    monkeypatch.setenv("PYTHONPATH", str(hook), prepend=os.pathsep)
    subprocess.run([sys.executable, "-c", CHECK_THE_HOOK], check=True)
    assert log.read_text().splitlines()[-1] == "probe"
    log.write_text("")
    probes = []
    for name in (
        "ray._common.usage.usage_lib.get_cloud_from_metadata_requests",
        "ray._private.accelerators.tpu._get_tpu_metadata",
    ):
        monkeypatch.setattr(name, lambda *arguments, **options: probes.append("probe"))
    yield
    lines = log.read_text().splitlines() + probes
    assert any("monitor.py" in line for line in lines), "the hook did not reach Ray's processes"
    assert [line for line in lines if line == "probe" or "dashboard.py" in line] == []


def run_killing_once(worker_class, kill, inputs, folder):
    job = Job(load_config("fast", device="cpu"), folder, frozenset({"report", "tensors"}))
    workers = []

    def start(slot):
        workers.append(worker_class(job, slot, 1))
        return workers[-1]

    def on_pulse(name, pulse):
        if len(workers) == 1:
            kill(workers[0])

    outcomes = list(supervise(inputs, start, 1, on_pulse=on_pulse))
    assert len(workers) == 2
    return outcomes


def test_ray_equals_the_local_engine_and_neither_loses_a_killed_workers_input(
    tmp_path, clip, no_probes
):
    from safetensors.numpy import load_file

    inputs = [str(clip), str(make_clip(tmp_path / "b.mp4", frames=7)), str(tmp_path / "absent")]
    local = run_killing_once(
        LocalWorker,
        lambda w: os.kill(w._child.process.pid, signal.SIGSEGV),
        inputs,
        tmp_path / "local",
    )
    with cluster.connect(None):
        remote = run_killing_once(
            cluster.RayWorker, lambda w: ray.kill(w._actor), inputs, tmp_path / "ray"
        )
    assert [o.status for o in local] == [o.status for o in remote] == ["ok", "ok", "error"]
    for ours, theirs in zip(local[:2], remote[:2], strict=True):
        a, b = Path(ours.output_dir), Path(theirs.output_dir)
        assert (a.name, ours.assessment) == (b.name, theirs.assessment)
        scores = [load_file(folder / "scores.safetensors")["score"] for folder in (a, b)]
        assert scores[0] == pytest.approx(scores[1], abs=1e-5)


def test_a_cluster_with_no_room_says_so_and_gives_up(tmp_path, monkeypatch, capsys, no_probes):
    monkeypatch.setattr(cluster, "_NOTICE_SECONDS", 0)
    monkeypatch.setattr(cluster, "_PLACEMENT_SECONDS", 2)
    job = Job(load_config("fast", device="cpu"), tmp_path, frozenset({"report"}))
    cluster.start_on_this_machine(num_cpus=0)
    try:
        with pytest.raises(ConfigError, match=r"1 CPU \(0 of 0 free\)"):
            list(supervise(["a.mp4"], lambda slot: cluster.RayWorker(job, slot, 1), 1))
    finally:
        ray.shutdown()
    assert capsys.readouterr().err.count("Waiting for Ray") == 1


@pytest.mark.parametrize(
    ("machines", "slots", "cores"), [([8], 2, 2), ([1, 1, 1, 1], 2, 1), ([3, 3], 3, 1), ([2], 5, 0)]
)
def test_every_actor_fits_on_some_machine(monkeypatch, machines, slots, cores):
    nodes = [{"Alive": True, "Resources": {"CPU": count}} for count in machines]
    monkeypatch.setattr(ray, "nodes", lambda: nodes)
    assert cluster._cores(slots, needs_gpu=False) == cores
