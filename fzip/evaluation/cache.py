"""Keep what is slow to compute, by its inputs' contents, so that an experiment takes minutes."""

import hashlib
from collections.abc import Callable
from pathlib import Path

import numpy as np
import torch
from safetensors.torch import load_file, save_file
from torch import Tensor

from fzip.models.backbone import BACKBONE, LAYERS, Backbone, DeepTokens


def remembered(path: Path, compute: Callable[[], dict[str, Tensor]]) -> dict[str, Tensor]:
    if not path.exists():
        path.parent.mkdir(parents=True, exist_ok=True)
        save_file(compute(), part := path.with_suffix(".part"))
        part.replace(path)
    return load_file(path)


def cached_backbone(backbone: Backbone, folder: Path) -> Backbone:
    """Tokens are kept in half precision."""

    def tokens(rgb: np.ndarray) -> DeepTokens:
        digest = hashlib.sha256(f"{BACKBONE}{rgb.shape}".encode() + rgb.tobytes()).hexdigest()
        stored = remembered(
            folder / "deep" / f"{digest}.safetensors",
            lambda: {str(layer): x.half() for layer, x in backbone(rgb).items()},
        )
        return {layer: stored[str(layer)].to(torch.float32) for layer in LAYERS}

    return tokens
