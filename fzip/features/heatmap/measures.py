"""What transport measures in a step between two frames' tokens, on the cells of the score grid."""

import torch
from torch import Tensor

from fzip.common.images import enlarge
from fzip.forensiczip.transport import transport

Measures = dict[str, Tensor]  # each with a row for each frame or step
Solver = tuple[float, int, float, float]  # epsilon, iterations, birth cost, death cost


def measure_tokens(z: Tensor, solver: Solver) -> Measures:
    """Entropy makes even an unchanged frame give birth. These are unit tokens, and that bias."""
    bias = transport(z, z, *solver)
    return {"z": z, "cost": bias.cost, "birth": bias.birth, "death": bias.death}


def measure_transport(
    before: Measures, after: Measures, token_grid: tuple[int, int], grid: int, solver: Solver
) -> Measures:
    """What is born or dies in a step, beyond the bias."""

    def on_grid(per_token: Tensor) -> Tensor:
        return enlarge(per_token.view(-1, *token_grid), (grid, grid))

    moved = transport(before["z"], after["z"], *solver)
    return {
        "cost": on_grid(moved.cost - after["cost"]),
        "birth": on_grid(moved.birth - after["birth"]),
        "death": on_grid(moved.death - before["death"]),
    }


def gather(measures: list[Measures]) -> Measures:
    return {name: torch.stack([m[name] for m in measures]) for name in measures[0]}
