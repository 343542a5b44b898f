"""Arrays that grow on disk, so that memory does not grow with a video's length."""

import math
import tempfile
import weakref
from collections.abc import Iterator

import numpy as np

_MEMORY_BYTES = 2**19
_BLOCK_BYTES = 2**20


class Spool:
    """Rows of one shape and type. Index it as an array, with an integer or a plain slice."""

    def __init__(self) -> None:
        self._file = tempfile.SpooledTemporaryFile(_MEMORY_BYTES)  # noqa: SIM115
        weakref.finalize(self, self._file.close)
        self.shape: tuple[int, ...] = (0,)
        self.dtype: np.dtype = np.dtype(np.float32)

    def __len__(self) -> int:
        return self.shape[0]

    @property
    def _row_bytes(self) -> int:
        return math.prod(self.shape[1:]) * self.dtype.itemsize

    @property
    def nbytes(self) -> int:
        return len(self) * self._row_bytes

    def append(self, rows: np.ndarray) -> None:
        end = self.nbytes
        self.shape, self.dtype = (len(self) + len(rows), *rows.shape[1:]), rows.dtype
        self._file.seek(end)
        self._file.write(rows.tobytes())

    def __getitem__(self, rows: int | slice) -> np.ndarray:
        if not isinstance(rows, slice):
            return self[rows : rows + 1][0]
        start, stop, _ = rows.indices(len(self))
        array = np.empty((max(0, stop - start), *self.shape[1:]), self.dtype)
        self._file.seek(start * self._row_bytes)
        self._file.readinto(array.data)
        return array

    def spans(self) -> Iterator[slice]:
        """Slices that cover all rows, each small enough to hold in memory."""
        step = max(1, _BLOCK_BYTES // self._row_bytes)
        return (slice(i, min(i + step, len(self))) for i in range(0, len(self), step))

    def blocks(self) -> Iterator[np.ndarray]:
        return (self[span] for span in self.spans())
