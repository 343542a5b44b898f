"""A worker in a child process, so that a decoder that hangs or crashes takes only itself down."""

import multiprocessing
import os
import signal
import threading
from contextlib import suppress
from multiprocessing.connection import Connection

from fzip.batch.job import Job, Outcome, Pulse, WorkerDied
from fzip.errors import FzipError


class LocalWorker:
    def __init__(self, job: Job, slot: int, slots: int) -> None:
        context = multiprocessing.get_context("spawn")  # CUDA does not survive a fork
        self._pipe, theirs = context.Pipe()
        self._process = context.Process(target=_serve, args=(theirs, job, slot, slots), daemon=True)
        self._process.start()
        theirs.close()

    def submit(self, name: str) -> None:
        with suppress(OSError):  # the next poll says what became of it
            self._pipe.send(name)

    def poll(self, seconds: float) -> Outcome | Pulse | None:
        try:
            message = self._pipe.recv() if self._pipe.poll(seconds) else None
        except (EOFError, OSError) as error:
            self._process.join(1)
            code = self._process.exitcode or 0
            raise WorkerDied(signal.strsignal(-code) if code < 0 else f"exit {code}") from error
        if isinstance(message, FzipError):
            raise message
        return message

    def kill(self) -> None:
        self._process.kill()
        self._process.join()


def _serve(pipe: Connection, job: Job, slot: int, slots: int) -> None:
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # the supervisor decides how a run ends
    os.dup2(2, 1)  # stdout carries results, and no library may print there
    threading.Thread(target=_die_with_parent, daemon=True).start()

    from fzip.batch.runner import Runner, take_share

    lock = threading.Lock()  # the decoding thread sends pulses too

    def send(message: object) -> None:
        with lock:
            pipe.send(message)

    with suppress(EOFError, ConnectionError):
        try:
            runner = Runner(take_share(job, slot, slots), send)
            while True:
                send(runner.run(pipe.recv()))
        except FzipError as error:
            send(error)
            threading.Event().wait()  # exiting with unread input would reset the pipe


def _die_with_parent() -> None:
    parent = multiprocessing.parent_process()
    assert parent is not None
    parent.join()
    os._exit(1)
