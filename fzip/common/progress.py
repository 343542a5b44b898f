"""How far a job has come, and where its time went."""

import time
from collections import defaultdict
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field


@dataclass
class Monitor:
    """`report` hears the stage's name, the frames done and, where it is known, their total."""

    report: Callable[[str, int, int | None], None] = lambda stage, done, total: None
    heartbeat: Callable[[], None] = lambda: None
    seconds: defaultdict[str, float] = field(default_factory=lambda: defaultdict(float))

    @contextmanager
    def stage(self, name: str) -> Iterator[None]:
        started = time.perf_counter()
        try:
            yield
        finally:
            self.seconds[name] += time.perf_counter() - started
            self.heartbeat()
