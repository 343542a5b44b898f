"""The fused score: a weighted sum of cues, worked out a block of frames at a time."""

from collections.abc import Callable, Iterator

import numpy as np
import torch

from fzip.scoring.cues import CUES
from fzip.scoring.measures import Measures
from fzip.scoring.window import Window

# Fixed, so that no result depends on how the frames were chunked in decoding.
_BLOCK, _CONTEXT = 192, 64


def fuse(
    read: Callable[[slice], Measures],
    elapsed: np.ndarray,
    weights: dict[str, float],
    persistence: float,
) -> Iterator[Measures]:
    """For each block of rows in turn: its `score`, and each weighted cue before its weight."""
    for start in range(0, len(elapsed), _BLOCK):
        rows = slice(max(0, start - _CONTEXT), start + _BLOCK + _CONTEXT)
        measures = read(rows)
        window = Window(measures, torch.from_numpy(elapsed[rows]).to(measures["flow"]), persistence)
        own = slice(start - rows.start, start - rows.start + _BLOCK)
        cues = {name: CUES[name](window)[own] for name in weights}
        score = torch.stack([weights[name] * cue for name, cue in cues.items()]).sum(0)
        yield {"score": score} | cues
