"""Import large libraries sooner."""

import gc
from collections.abc import Iterator
from contextlib import contextmanager


@contextmanager
def without_collecting() -> Iterator[None]:
    """Importing makes objects that last, and looking for garbage among them takes a fifth of it."""
    if not gc.isenabled():  # whoever turned it off will turn it on
        yield
        return
    gc.disable()
    try:
        yield
    finally:
        gc.enable()
