"""Keep NumPy's matrix products on the thread that asks for them."""

import threading
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from functools import cache

from threadpoolctl import ThreadpoolController

# The limit is one for the whole process, so the first caller sets it and the last one lifts it.
_lock = threading.Lock()
_limit = ExitStack()
_callers = 0


@contextmanager
def one_blas_thread() -> Iterator[None]:
    """After each small product, OpenBLAS's threads spin on cores that other examiners need."""
    global _callers
    with _lock:
        if not _callers:
            _limit.enter_context(_openblas().limit(limits=1))
        _callers += 1
    try:
        yield
    finally:
        with _lock:
            _callers -= 1
            if not _callers:
                _limit.close()


@cache
def _openblas() -> ThreadpoolController:
    return ThreadpoolController().select(internal_api="openblas")
