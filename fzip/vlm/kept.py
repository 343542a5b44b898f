"""The tokens that were kept of one input."""

from dataclasses import dataclass

import numpy as np
from pydantic import BaseModel

from fzip.common.geometry import Box
from fzip.common.spool import Rows, Spool

FORMAT_VERSION = "1"  # of both tensor files


class Pruning(BaseModel, frozen=True):
    """As a report states it."""

    ratio: float
    grid: tuple[int, int]
    tokens_kept: int
    tokens_unpruned: int
    approximate: bool


@dataclass(frozen=True)
class Kept:
    summary: Pruning
    clock: np.ndarray  # the exhibit's record of each frame that was taken
    maps: dict[str, Rows]  # of those frames, on the grid of the tokens
    tensors: dict[str, Spool]  # tokens, indices and, if the model has them, global_tokens
    view: Box  # the part of the frame that the grid covers
    metadata: dict[str, str]

    @property
    def grid(self) -> tuple[int, int]:
        return self.summary.grid

    def indices(self, row: int) -> np.ndarray:
        """The tokens that were kept of one frame, as row x W + column."""
        return self.tensors["indices"][row]
