"""Arrays that grow on disk, so that memory does not grow with a video's length."""

import math
import os
import tempfile
import threading
import weakref
from abc import ABC, abstractmethod
from array import array
from collections.abc import Callable, Iterator

import numpy as np

_MEMORY_BYTES = 2**20  # a scratch file that is smaller stays in memory
_SHARED_BYTES = 2**26  # a file of kept results takes no more once it is this large
_PAGE_BYTES = 2**16  # rows are written in pages of about this size
_BLOCK_BYTES = 2**20  # of rows that are held in memory at once


class _UnnamedFile:
    """A temporary file that has no name, so that a killed process leaves nothing behind."""

    def __init__(self) -> None:
        self._file = tempfile.TemporaryFile()  # noqa: SIM115
        weakref.finalize(self, self._file.close)
        self._lock = threading.Lock()
        self.owner = os.getpid()
        self.size = 0  # bytes

    def append(self, data: bytes | bytearray) -> int:
        with self._lock:
            offset = self.size
            self.size += self._file.write(data)
            self._file.flush()
        return offset

    def read(self, offset: int, length: int) -> bytes:
        # It uses no file position, which threads and forked children would share.
        return os.pread(self._file.fileno(), length, offset)


class Scratch:
    """Temporary bytes, shared by the spools of one input. They move to disk as they grow."""

    _shared: Callable[[], _UnnamedFile | None] = staticmethod(lambda: None)

    def __init__(self) -> None:
        self._memory = bytearray()
        self._file: _UnnamedFile | None = None
        self._origin = 0  # where its bytes start in that file
        self._lock = threading.Lock()
        self.size = 0  # bytes

    def write(self, data: bytes) -> int:
        """Returns where it starts."""
        with self._lock:
            offset = self.size
            self.size += len(data)
            if self.size <= _MEMORY_BYTES:
                self._memory += data
                return offset
            if self._file is None:
                self._file = _UnnamedFile()
                self._file.append(self._memory)
                self._memory.clear()
            self._file.append(data)
        return offset

    def read(self, offset: int, length: int) -> bytes:
        with self._lock:
            if self._file is None:
                return bytes(self._memory[offset : offset + length])
            return self._file.read(self._origin + offset, length)

    def park(self) -> None:
        """Move into a file that kept results share, so that thousands do not each hold one open.

        Nothing more may be written. The shared file goes when the last of its results does.
        """
        if self._file is None or self.size > _SHARED_BYTES:
            return
        shared = Scratch._shared()
        if shared is None or shared.size > _SHARED_BYTES or shared.owner != os.getpid():
            Scratch._shared = weakref.ref(self._file)
        elif shared is not self._file:
            self._origin = shared.append(self.read(0, self.size))
            self._file = shared


class Rows(ABC):
    """Rows of one shape and type. Index it as an array, with an integer or a plain slice."""

    shape: tuple[int, ...]
    dtype: np.dtype

    @abstractmethod
    def _read(self, start: int, stop: int) -> np.ndarray: ...

    def __len__(self) -> int:
        return self.shape[0]

    def __getitem__(self, rows: int | slice) -> np.ndarray:
        if not isinstance(rows, slice):
            row = range(len(self))[rows]
            return self._read(row, row + 1)[0]
        start, stop, _ = rows.indices(len(self))
        if start >= stop:
            return np.empty((0, *self.shape[1:]), self.dtype)
        return self._read(start, stop)

    @property
    def _row_bytes(self) -> int:
        return max(1, math.prod(self.shape[1:]) * self.dtype.itemsize)

    @property
    def nbytes(self) -> int:
        return math.prod(self.shape) * self.dtype.itemsize

    def spans(self) -> Iterator[slice]:
        """Slices that cover all rows, each small enough to hold in memory."""
        step = max(1, _BLOCK_BYTES // self._row_bytes)
        return (slice(i, min(i + step, len(self))) for i in range(0, len(self), step))

    def blocks(self) -> Iterator[np.ndarray]:
        return (self[span] for span in self.spans())

    def reduce(self, function: Callable[[np.ndarray], np.ndarray]) -> np.ndarray:
        """`function` turns a block of rows into something small for each."""
        return np.concatenate([function(block) for block in self.blocks()])


class Derived(Rows):
    """Rows that are worked out whenever they are read, and take no room."""

    def __init__(self, length: int, compute: Callable[[slice], np.ndarray]) -> None:
        self._compute = compute
        first = compute(slice(0, 1))
        self.shape = (length, *first.shape[1:])
        self.dtype = first.dtype

    def _read(self, start: int, stop: int) -> np.ndarray:
        return self._compute(slice(start, stop))


class Spool(Rows):
    def __init__(self, scratch: Scratch | None = None) -> None:
        self._scratch = scratch or Scratch()
        self._offsets = array("q")  # of each whole page
        self._last: bytes = b""  # the rows after those
        self.shape = (0,)
        self.dtype = np.dtype(np.float32)

    @property
    def _page_bytes(self) -> int:
        return max(1, _PAGE_BYTES // self._row_bytes) * self._row_bytes

    def append(self, rows: np.ndarray) -> None:
        self.shape = (len(self) + len(rows), *rows.shape[1:])
        self.dtype = rows.dtype
        data, size = self._last + rows.tobytes(), self._page_bytes
        whole = len(data) - len(data) % size
        for start in range(0, whole, size):
            self._offsets.append(self._scratch.write(data[start : start + size]))
        self._last = data[whole:]

    def _read(self, start: int, stop: int) -> np.ndarray:
        data, size = bytearray(), self._page_bytes
        position, end = start * self._row_bytes, stop * self._row_bytes
        while position < end:
            page, skipped = divmod(position, size)
            length = min(size - skipped, end - position)
            if page < len(self._offsets):
                data += self._scratch.read(self._offsets[page] + skipped, length)
            else:
                data += self._last[skipped : skipped + length]
            position += length
        return np.frombuffer(data, self.dtype).reshape(-1, *self.shape[1:])


class LevelSpool(Rows):
    """Floats from 0 to 255, to a sixteenth: a mean of 16 bytes is kept exactly, in 12 bits."""

    def __init__(self, scratch: Scratch) -> None:
        self._bytes = Spool(scratch)  # of a row: its whole levels, then its fractions two to a byte
        self.shape = (0,)
        self.dtype = np.dtype(np.float32)

    def append(self, rows: np.ndarray) -> None:
        sixteenths = (16 * rows).round().astype(np.uint16).reshape(len(rows), -1)
        wholes, fractions = np.divmod(sixteenths, 16)
        first_half, second_half = np.array_split(fractions, 2, axis=1)
        first_half[:, : second_half.shape[1]] += 16 * second_half
        self._bytes.append(np.hstack([wholes, first_half]).astype(np.uint8))
        self.shape = (len(self._bytes), *rows.shape[1:])

    def _read(self, start: int, stop: int) -> np.ndarray:
        stored, size = self._bytes[start:stop], math.prod(self.shape[1:])
        wholes, paired = stored[:, :size], stored[:, size:]
        fractions = np.concatenate([paired & 15, paired >> 4], axis=1)[:, :size]
        return (wholes + fractions * np.float32(1 / 16)).reshape(-1, *self.shape[1:])
