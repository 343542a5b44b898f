"""Small operations on one number a frame, and on stacks of maps."""

import numpy as np


def runs(mask: np.ndarray) -> list[tuple[int, int]]:
    """The first and last position of each stretch of True."""
    edges = np.flatnonzero(np.diff(mask, prepend=False, append=False)).tolist()
    return [(first, stop - 1) for first, stop in zip(edges[::2], edges[1::2], strict=True)]


def rms(rows: np.ndarray) -> np.ndarray:
    """The root mean square of each row, whatever its shape."""
    return np.asarray(np.sqrt(np.square(rows).mean(tuple(range(1, rows.ndim)))))


def correlation(a: np.ndarray, b: np.ndarray) -> float:
    """0 where either is flat."""
    a, b = a.ravel() - a.mean(), b.ravel() - b.mean()
    return float(a @ b / (np.linalg.norm(a) * np.linalg.norm(b) + 1e-6))
