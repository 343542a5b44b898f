"""The paper's prior, gate and top-K: steps 5 to 7 of the method."""

import math
from fractions import Fraction

import numpy as np
import torch
from torch import Tensor

from fzip.errors import ConfigError
from fzip.signals.images import laplacian, luma, pool
from fzip.signals.transport import normalise, transport_scores


def prior(images: Tensor, grid: tuple[int, int]) -> Tensor:
    """Step 5: [B, 3, H, W] -> [B, *grid], scaled so that each frame's busiest cell is 1."""
    return scale_prior(pool(laplacian(luma(images)).abs_(), grid))


def scale_prior(energy: Tensor) -> Tensor:
    # The floor, far below one grey level, keeps a flat frame's rounding errors at zero.
    return energy / energy.amax((1, 2), keepdim=True).clamp(min=1e-4)


def gate(cost: Tensor, birth: Tensor, prior: Tensor, birth_weight: float, eta: float) -> Tensor:
    """Step 6."""
    return (cost + birth_weight * birth) * (1 + eta * prior)


def distance_from_mean(z: Tensor) -> Tensor:
    """What stands in for the transport cost in a still: unit tokens [B, N, D] -> [B, N]."""
    return (1 - (z * normalise(z.mean(1, keepdim=True))).sum(-1)).clamp(min=0)


def kept_count(ratio: float, tokens: int) -> int:
    """floor(ratio x tokens), at least 1, as on paper: in floats, 0.29 x 100 is below 29."""
    if not 0 < ratio <= 1:
        raise ConfigError(f"ratio must be in (0, 1], got {ratio}")
    return max(1, math.floor(Fraction(float(ratio)).limit_denominator(10**6) * tokens))


def top_k(scores: Tensor, ratio: float) -> Tensor:
    """Step 7: [T, N] -> ascending indices [T, K]. A tie goes to the lower index."""
    ranked = scores.argsort(dim=-1, descending=True, stable=True)
    return ranked[:, : kept_count(ratio, scores.shape[-1])].sort(-1).values


def select(
    tokens: Tensor,
    frames: Tensor | np.ndarray,
    ratio: float = 0.1,
    *,
    grid: tuple[int, int] | None = None,
    epsilon: float = 0.1,
    iterations: int = 20,
    birth_cost: float = 0.35,
    death_cost: float = 0.35,
    birth_weight: float = 0.75,
    eta: float = 1.0,
) -> Tensor:
    """Choose the tokens to keep, by the paper's seven steps. Returns ascending indices [T, K].

    `tokens` is [T, N, D]: projected patch tokens, row by row, without a global token. `frames` is
    what the encoder saw, [T, 3, H, W] or [T, H, W, 3], as bytes or floats on any scale. `grid` is
    (rows, columns), needed only when N is not a square.
    """
    r = transport_scores(tokens, epsilon, iterations, birth_cost, death_cost)
    count, n, _ = tokens.shape
    grid = grid or (math.isqrt(n), math.isqrt(n))
    if grid[0] * grid[1] != n:
        raise ConfigError(
            f"{n} tokens do not fill a grid of {grid[0]}x{grid[1]}; "
            "leave out any global token, or pass grid=(rows, columns)"
        )
    if not tokens.isfinite().all():
        raise ConfigError("tokens hold NaN or infinite values")
    if count == 1:
        cost = distance_from_mean(normalise(tokens))
        birth = torch.zeros_like(cost)
    else:  # the first frame borrows the second's temporal term
        cost, birth = torch.cat([r.cost[:1], r.cost]), torch.cat([r.birth[:1], r.birth])
    images = _channels_first(frames, count).split(1)  # one at a time: floats are four times bytes
    u = torch.cat([prior(image.to(tokens.device, torch.float32), grid) for image in images])
    return top_k(gate(cost, birth, u.flatten(1), birth_weight, eta), ratio)


def _channels_first(frames: Tensor | np.ndarray, count: int) -> Tensor:
    images = frames if isinstance(frames, Tensor) else torch.from_numpy(np.array(frames))
    if images.ndim != 4 or len(images) != count or 3 not in (images.shape[1], images.shape[3]):
        raise ConfigError(
            f"frames must be [{count}, 3, H, W] or [{count}, H, W, 3], got {list(images.shape)}"
        )
    return images if images.shape[1] == 3 else images.permute(0, 3, 1, 2)
