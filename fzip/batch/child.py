"""A worker's own process. This module imports little, so that the process can start at once."""

import multiprocessing
import os
import signal
import threading
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from multiprocessing.connection import Connection

from fzip.common.imports import without_collecting
from fzip.errors import FzipError


class Child:
    """Send it a job with its slot and the number of slots, and then one input at a time."""

    def __init__(self) -> None:
        context = multiprocessing.get_context("spawn")  # CUDA does not survive a fork
        self.pipe, theirs = context.Pipe()
        self.process = context.Process(target=_serve, args=(theirs,), daemon=True)
        self.process.start()
        theirs.close()

    def kill(self) -> None:
        self.process.kill()
        self.process.join()


_started_early: list[Child] = []


@contextmanager
def one_started_early() -> Iterator[None]:
    """The first worker's process then imports its libraries while this one imports its own."""
    _started_early.append(Child())
    try:
        yield
    finally:
        while _started_early:
            _started_early.pop().kill()


def next_child() -> Child:
    with suppress(IndexError):
        return _started_early.pop()
    return Child()


def _serve(pipe: Connection) -> None:
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # the supervisor decides how a run ends
    os.dup2(2, 1)  # stdout carries results, and no library may print there
    threading.Thread(target=_die_with_parent, daemon=True).start()

    with without_collecting():
        from fzip.batch.runner import Runner, take_share

    lock = threading.Lock()  # the decoding thread sends pulses too

    def send(message: object) -> None:
        with lock:
            pipe.send(message)

    with suppress(EOFError, ConnectionError):
        try:
            job, slot, slots = pipe.recv()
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
