import time

import pytest

import fzip
from fzip.batch.job import Outcome, Pulse, WorkerDied
from fzip.batch.supervisor import supervise


class ScriptedWorker:
    """Does what each input's name says."""

    def __init__(self, log):
        self.log, self.dead = log, False

    def submit(self, name):
        assert not self.dead
        self.log.append(name)
        self.name, self.started = name, False

    def poll(self, seconds):
        if not self.started:
            self.started = True
            return Pulse("scoring")
        if self.name == "hangs":
            return time.sleep(seconds)
        if self.name == "crashes" or (self.name == "flaky" and self.log.count("flaky") == 1):
            raise WorkerDied("Segmentation fault")
        if self.name == "fills the disk":
            raise fzip.OutputError("full")
        return Outcome(self.name, "ok")

    def kill(self):
        self.dead = True


@pytest.mark.parametrize("workers", [1, 3])
def test_a_bad_input_costs_only_itself_and_two_attempts(workers):
    log, expected = [], {"hangs": "timeout", "crashes": "crashed", "flaky": None, "fine": None}
    outcomes = list(supervise(list(expected), lambda _: ScriptedWorker(log), workers, timeout=0.3))
    assert len(outcomes) == 4 and {o.input: o.error_code for o in outcomes} == expected
    assert [log.count(name) for name in expected] == [2, 2, 2, 1]


def test_a_full_disk_stops_the_run():
    log = []
    with pytest.raises(fzip.OutputError):
        list(supervise(["fills the disk", "fine"], lambda _: ScriptedWorker(log), 1))
    assert "fine" not in log
