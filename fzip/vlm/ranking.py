"""Which tokens are kept: those with most evidence, and a few that show the rest of the scene."""

from itertools import count, islice

import numpy as np
import torch

from fzip.common.geometry import WHOLE_FRAME, Box
from fzip.config import Config
from fzip.errors import ConfigError
from fzip.signals.images import pool
from fzip.signals.paper import kept_count

_FINE_GRID = 256  # on which a map is cut to the model's view
_STEP = 1.324717957244746 ** -np.array([1.0, 2.0])  # the plastic number: points never bunch up


def on_token_grid(values: np.ndarray, grid: tuple[int, int], view: Box = WHOLE_FRAME) -> np.ndarray:
    """Maps [..., G, G] of the whole frame -> [..., *grid]."""
    maps = torch.from_numpy(values)
    if view != WHOLE_FRAME:
        x0, y0, x1, y1 = (round(edge * _FINE_GRID) for edge in view)
        maps = pool(maps, (_FINE_GRID, _FINE_GRID))[..., y0:y1, x0:x1]
    return pool(maps, grid).numpy()


def grouped(maps: np.ndarray, frames_per_token: int) -> np.ndarray:
    """A token that covers two frames has the higher of their values."""
    return np.maximum.reduceat(maps, range(0, len(maps), frames_per_token))


def choose_tokens(scores: np.ndarray, config: Config) -> list[np.ndarray]:
    """Scores [T, H, W] -> each row's ascending indices. A tie goes to the lower index."""
    flat = scores.reshape(len(scores), -1)
    order = np.argsort(-flat, axis=1, kind="stable")
    if config.budget is not None and config.budget < len(flat):
        raise ConfigError(f"a budget of {config.budget} is under one token for each frame")
    if config.budget is None:
        shares = np.full(len(flat), kept_count(config.ratio, flat.shape[1]))
        context = (shares * config.context).astype(int)
    else:
        shares, context = _shares(flat, order, min(config.budget, flat.size), config.context)
    evidence = [row[:best] for row, best in zip(order, shares - context, strict=True)]
    return _with_context(evidence, context, scores.shape[1:])


def _shares(
    scores: np.ndarray, order: np.ndarray, budget: int, context: float
) -> tuple[np.ndarray, np.ndarray]:
    """Each row's tokens, and how many of those are context. Rows get equal context, and one token
    at least. The rest go to the highest scores of the whole clip."""
    rows, cells = scores.shape
    each = int(budget * context / rows)
    least = max(1, each)
    contenders = np.take_along_axis(scores, order, 1)[:, least - each : cells - each]
    won = np.argsort(-contenders, axis=None, kind="stable")[: budget - least * rows]
    extra = np.bincount(won // max(1, cells - least), minlength=rows)
    return least + extra, np.full(rows, each)


def _with_context(
    evidence: list[np.ndarray], counts: np.ndarray, grid: tuple[int, ...]
) -> list[np.ndarray]:
    """Each context token is the free one nearest to the next point of a well-spread sequence.

    The sequence runs on from frame to frame, so that together they show the whole scene.
    """
    centres = (np.indices(grid).reshape(2, -1).T + 0.5) / grid
    points, chosen = ((0.5 + n * _STEP) % 1 for n in count()), []
    for indices, wanted in zip(evidence, counts, strict=True):
        is_kept = np.isin(np.arange(len(centres)), indices)
        for point in islice(points, wanted):
            is_kept[np.where(is_kept, np.inf, np.square(centres - point).sum(1)).argmin()] = True
        chosen.append(np.flatnonzero(is_kept))
    return chosen
