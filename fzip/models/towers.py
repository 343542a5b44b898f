"""Bare vision towers from transformers: SigLIP and CLIP. They have no projector."""

import math
from typing import Any

import torch
import transformers
from torch import Tensor
from transformers.utils import constants

from fzip.models.base import Request, Tokens, standardise
from fzip.models.pretrained import keep_layers, load_config, load_model

SIGLIP_PIXELS = constants.IMAGENET_STANDARD_MEAN, constants.IMAGENET_STANDARD_STD
CLIP_PIXELS = constants.OPENAI_CLIP_MEAN, constants.OPENAI_CLIP_STD


class _Tower:
    projector = "identity (a bare encoder has no projector)"
    _class_name: str
    _pixels: tuple[Any, Any]

    def __init__(self, request: Request) -> None:
        config = load_config(request.weights)
        config = getattr(config, "vision_config", config)
        config.vision_use_head = False
        self.layers = keep_layers(config, request, default=config.num_hidden_layers - 1)
        side = request.size or self._trained_side(config)
        self.size = side, side
        self.grid = side // config.patch_size, side // config.patch_size
        self._resized = side != self._trained_side(config)
        self._standardise = standardise(request.weights, request, self._pixels)
        self.model = load_model(getattr(transformers, self._class_name), config, request)

    def encode(self, images: Tensor) -> Tokens:
        hidden = self._hidden_states(self._standardise(images))
        extra = hidden.shape[1] - self.grid[0] * self.grid[1]
        return Tokens(hidden[:, extra:], hidden[:, :1] if extra else None)

    def _trained_side(self, config: Any) -> int:
        return config.image_size

    def _hidden_states(self, pixels: Tensor) -> Tensor:
        """The output of the last loaded layer, before the final norm, as a VLM reads it."""
        raise NotImplementedError


class Siglip(_Tower):
    _class_name, _pixels = "SiglipVisionModel", SIGLIP_PIXELS

    def _hidden_states(self, pixels: Tensor) -> Tensor:
        hidden = self.model.embeddings(pixels, interpolate_pos_encoding=self._resized)
        return self.model.encoder(hidden).last_hidden_state


class NaFlex(_Tower):
    """The SigLIP 2 that takes any shape, as a list of patches. fzip gives it a square."""

    _class_name, _pixels = "Siglip2VisionModel", SIGLIP_PIXELS

    def _trained_side(self, config: Any) -> int:
        return math.isqrt(config.num_patches) * config.patch_size

    def _hidden_states(self, pixels: Tensor) -> Tensor:
        patch = self.model.config.patch_size
        tiles = pixels.unfold(2, patch, patch).unfold(
            3, patch, patch
        )  # [B, 3, rows, columns, y, x]
        patches = tiles.movedim(1, -1).flatten(3).flatten(1, 2)
        shapes = torch.tensor([self.grid] * len(pixels), device=pixels.device)
        return self.model.encoder(self.model.embeddings(patches, shapes)).last_hidden_state


class Clip(_Tower):
    _class_name, _pixels = "CLIPVisionModel", CLIP_PIXELS

    def _hidden_states(self, pixels: Tensor) -> Tensor:
        return self.model(pixels, interpolate_pos_encoding=self._resized).last_hidden_state
