"""A worker in a child process, so that a decoder that hangs or crashes takes only itself down."""

import signal
from contextlib import suppress

from fzip.batch.child import next_child
from fzip.batch.job import Job, Outcome, Pulse, WorkerDied
from fzip.errors import FzipError


class LocalWorker:
    def __init__(self, job: Job, slot: int, slots: int) -> None:
        self._child = next_child()
        self._send((job, slot, slots))

    def submit(self, name: str) -> None:
        self._send(name)

    def poll(self, seconds: float) -> Outcome | Pulse | None:
        pipe, process = self._child.pipe, self._child.process
        try:
            message = pipe.recv() if pipe.poll(seconds) else None
        except (EOFError, OSError) as error:
            process.join(1)
            code = process.exitcode or 0
            raise WorkerDied(signal.strsignal(-code) if code < 0 else f"exit {code}") from error
        if isinstance(message, FzipError):
            raise message
        return message

    def kill(self) -> None:
        self._child.kill()

    def _send(self, message: object) -> None:
        with suppress(OSError):  # the next poll says what became of it
            self._child.pipe.send(message)
