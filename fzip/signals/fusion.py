"""The fused score: the soft maximum of a few sums of cues, a block of frames at a time."""

import math
from collections.abc import Callable, Iterator, Mapping

import numpy as np
import torch
from torch import Tensor

from fzip.config import CueWeights
from fzip.signals.cues import CUES
from fzip.signals.measures import Measures
from fzip.signals.window import Window

# Fixed, so that no result depends on how the frames were chunked in decoding.
_BLOCK, _CONTEXT = 192, 64


def fuse(
    read: Callable[[slice], Measures],
    elapsed: np.ndarray,
    weights: CueWeights,
    persistence: float,
) -> Iterator[Measures]:
    """For each block of rows in turn: its `score`, and each weighted cue before its weight."""
    for start in range(0, len(elapsed), _BLOCK):
        rows = slice(max(0, start - _CONTEXT), start + _BLOCK + _CONTEXT)
        measures = read(rows)
        window = Window(measures, torch.from_numpy(elapsed[rows]).to(measures["flow"]), persistence)
        own = slice(start - rows.start, start - rows.start + _BLOCK)
        cues = {name: CUES[name](window)[own] for name in weighted_cues(weights)}
        yield {"score": combine(cues, weights)} | cues


def combine(cues: Mapping[str, Tensor], weights: CueWeights) -> Tensor:
    """It is 0 where every cue is 0, and follows whichever signature stands out."""
    sums = [
        torch.stack([weight * cues[name] for name, weight in signature.items()]).sum(0)
        for signature in weights.values()
    ]
    return torch.stack(sums).logsumexp(0) - math.log(len(sums))


def weighted_cues(weights: CueWeights) -> list[str]:
    return list(dict.fromkeys(name for signature in weights.values() for name in signature))
