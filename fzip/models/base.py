"""What every encoder offers."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any, Protocol

import torch
from torch import Tensor

from fzip.errors import ConfigError
from fzip.models.weights import Weights


@dataclass(frozen=True)
class Tokens:
    patches: Tensor  # [B, N, D], row by row
    global_token: Tensor | None = None  # [B, 1, D]


@dataclass(frozen=True)
class Request:
    """What to load. A family refuses what it cannot honour."""

    weights: Weights
    device: torch.device
    dtype: torch.dtype
    layers: int | None = None  # None: the layer that a VLM would read
    size: int | None = None  # None: the size that the model was trained at


class Encoder(Protocol):
    size: tuple[int, int]  # of the input, in pixels
    layers: int
    projector: str  # the method's g, in words

    @property
    def grid(self) -> tuple[int, int]:
        """Rows and columns of tokens."""
        ...

    def encode(self, images: Tensor) -> Tokens:
        """`images` is [B, 3, *size] in [0, 1], on the encoder's device."""
        ...


class Standardise:
    """Pixels in [0, 1] to the range and type that a model was trained on."""

    def __init__(self, mean: Sequence[float], std: Sequence[float], request: Request) -> None:
        self._mean, self._std = torch.tensor([mean, std], device=request.device)[..., None, None]
        self._dtype = request.dtype

    def __call__(self, images: Tensor) -> Tensor:
        return ((images - self._mean) / self._std).to(self._dtype)


def standardise(source: Weights, request: Request, default: tuple[Any, Any]) -> Standardise:
    """With the checkpoint's pixel statistics; one saved without a processor has its family's."""
    settings: dict[str, Any] = {}
    if (source.path / "preprocessor_config.json").exists():
        settings = source.read_json("preprocessor_config.json")
    elif (source.path / "processor_config.json").exists():
        settings = source.read_json("processor_config.json").get("image_processor", {})
    mean, std = default
    return Standardise(settings.get("image_mean", mean), settings.get("image_std", std), request)


def layers_to_run(request: Request, depth: int, default: int) -> int:
    layers = default if request.layers is None else request.layers
    if layers > depth:
        raise ConfigError(f"layers is {layers}, but {request.weights.name} has {depth}")
    return layers
