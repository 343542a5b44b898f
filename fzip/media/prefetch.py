"""Decode ahead on another thread while the caller computes."""

from collections import deque
from collections.abc import Iterable, Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from typing import TypeVar

Item = TypeVar("Item")


@contextmanager
def prefetch(items: Iterable[Item], depth: int) -> Iterator[Iterator[Item]]:
    """The same items, none of them None, made at most `depth` ahead of their use."""
    source = iter(items)
    thread = ThreadPoolExecutor(1, "fzip-decode")

    def results() -> Iterator[Item]:
        ahead = deque(thread.submit(next, source, None) for _ in range(depth))
        while (item := ahead.popleft().result()) is not None:
            ahead.append(thread.submit(next, source, None))
            yield item

    try:
        yield results()
    finally:
        thread.shutdown(cancel_futures=True)
