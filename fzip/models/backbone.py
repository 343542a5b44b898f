"""The deep pass that the learned examiners share: all of DINOv2-S, on one picture."""

import math
from collections.abc import Callable

import cv2
import numpy as np
import torch
import torch.nn.functional as F
from torch import Tensor

from fzip.models.dinov2 import Dinov2

# The heads are trained on these very weights, layers and token count.
BACKBONE = "facebook/dinov2-small@ed25f3a31f01632728cabb09d1542f84ab7b0056"
LAYERS, CHANNELS = (2, 4, 6, 9, 12), 384
_TOKENS = 484  # a square picture of 308 pixels; other shapes keep their own proportions
_MAX_ASPECT = 3.0  # a picture that is longer than this is squeezed

DeepTokens = dict[int, Tensor]  # by layer, each [rows, columns, D] and layer-normed, on the CPU
Backbone = Callable[[np.ndarray], DeepTokens]


@torch.no_grad()
def deep_tokens(model: Dinov2, device: torch.device, rgb: np.ndarray) -> DeepTokens:
    rows, columns = token_grid(*rgb.shape[:2])
    size = columns * model.patch, rows * model.patch
    shrinks = size[0] < rgb.shape[1]
    fitted = cv2.resize(rgb, size, interpolation=cv2.INTER_AREA if shrinks else cv2.INTER_CUBIC)
    image = torch.from_numpy(fitted).to(device).permute(2, 0, 1)[None] / 255
    return {
        layer: F.layer_norm(hidden[0, 1:].float(), hidden.shape[-1:]).view(rows, columns, -1).cpu()
        for layer, hidden in enumerate(model.hidden_states(image))
        if layer in LAYERS
    }


def token_grid(height: int, width: int) -> tuple[int, int]:
    aspect = min(max(width / height, 1 / _MAX_ASPECT), _MAX_ASPECT)
    rows = round(math.sqrt(_TOKENS / aspect))
    return rows, round(rows * aspect)
