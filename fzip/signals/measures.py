"""Raw measurements of a frame and of a step between two, pooled to the score grid.

Pictures are in grey levels. The cues are built from these once a frame's neighbours are known.
"""

import torch
import torch.nn.functional as F
from torch import Tensor

from fzip.signals.images import enlarge, laplacian, luma, pool, warp
from fzip.signals.transport import transport

Measures = dict[str, Tensor]
Solver = tuple[float, int, float, float]  # epsilon, iterations, birth cost, death cost

PIXELS_PER_CELL = 8  # of the square picture on which flow is found


def measure_frames(images: Tensor, square: Tensor, z: Tensor, solver: Solver) -> Measures:
    """Of images, their square copies and their unit tokens. `_names` are not kept."""
    cells = square.shape[2] // PIXELS_PER_CELL, square.shape[3] // PIXELS_PER_CELL
    grey = luma(images)
    padded = F.pad(luma(square), (1, 1, 1, 1), mode="replicate")
    slope = (padded[:, 2:, 1:-1] - padded[:, :-2, 1:-1]).abs_()
    slope += (padded[:, 1:-1, 2:] - padded[:, 1:-1, :-2]).abs_()
    quarter = pool(grey, (max(1, grey.shape[1] // 4), max(1, grey.shape[2] // 4)))
    # Entropy makes even an unchanged frame give birth. This is that bias, to subtract.
    bias = transport(z, z, *solver)
    return {
        "thumbnail": pool(square, cells),
        "fine": pool(laplacian(grey).abs_(), cells),
        "coarse": pool(laplacian(quarter).abs_(), cells),
        "slope": pool(slope, cells) / 2,
        "_grey": grey,
        "_square": square,
        "_z": z,
        "_cost": bias.cost,
        "_birth": bias.birth,
        "_death": bias.death,
    }


def measure_steps(
    before: Measures,
    after: Measures,
    flow: Tensor,
    earlier_flow: Tensor,
    token_grid: tuple[int, int],
    solver: Solver,
) -> Measures:
    """`flow` [B, 2, S, S] leads from `after` back to `before`; `earlier_flow` one step further."""
    cells = after["fine"].shape[-2], after["fine"].shape[-1]

    def on_grid(per_token: Tensor) -> Tensor:
        return enlarge(per_token.view(-1, *token_grid), cells)

    moved = transport(before["_z"], after["_z"], *solver)
    residual = after["_square"] - warp(before["_square"], flow)
    halves = pool(flow, (2 * cells[0], 2 * cells[1]))
    full_flow = enlarge(halves, (after["_grey"].shape[1], after["_grey"].shape[2]))
    grain = after["_grey"] - warp(before["_grey"][:, None], full_flow)[:, 0]
    cell_flow = pool(halves, cells)
    return {
        "cost": on_grid(moved.cost - after["_cost"]),
        "birth": on_grid(moved.birth - after["_birth"]),
        "death": on_grid(moved.death - before["_death"]),
        "flow": cell_flow,
        "flow_change": cell_flow - warp(pool(earlier_flow, cells), cell_flow),
        "flow_bend": pool(laplacian(halves).abs_().sum(1), cells),
        "residual": pool(residual.abs(), cells).mean(1),
        "flicker": pool(residual, cells).abs_().mean(1),
        "grain": pool(laplacian(grain).abs_(), cells),
    }


def gather(measures: list[Measures]) -> Measures:
    return {name: torch.stack([m[name] for m in measures]) for name in measures[0]}
