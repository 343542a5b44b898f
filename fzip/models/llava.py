"""LLaVA-1.5, which reads frames as images, and LLaVA-OneVision, which pools them as video."""

import math
from collections.abc import Sequence
from typing import Any

import numpy as np
import torch
from torch import Tensor

from fzip.common.geometry import Box
from fzip.errors import ConfigError
from fzip.models.projected import ProjectedTower
from fzip.models.towers import CLIP_PIXELS, SIGLIP_PIXELS


class _LlavaTower(ProjectedTower):
    @property
    def blocks(self) -> Sequence[Any]:
        return self.model.model.vision_tower.encoder.layers

    def _layers_read(self, config: Any) -> int:
        tower, layer = config.vision_config.model_type, config.vision_feature_layer
        strategy = config.vision_feature_select_strategy
        patches_only = {"clip_vision_model": "default", "siglip_vision_model": "full"}
        if not isinstance(layer, int) or patches_only.get(tower) != strategy:
            raise ConfigError(
                f"unsupported LLaVA variant: tower {tower!r}, feature layer {layer}, strategy "
                f"{strategy!r}; fzip needs the patch tokens of one CLIP or SigLIP layer",
                "model",
            )
        self._class_tokens = int(tower == "clip_vision_model")
        depth: int = config.vision_config.num_hidden_layers
        config.vision_feature_layer = layer % (depth + 1)  # stays right once later layers are cut
        return layer % (depth + 1)

    def embed(self, pixels: Tensor) -> Tensor:
        tower = self.model.model.vision_tower
        hidden = tower.embeddings(pixels)
        return tower.pre_layrnorm(hidden) if self._class_tokens else hidden

    def project(self, hidden: Tensor) -> Tensor:
        return self.model.model.multi_modal_projector(hidden[:, self._class_tokens :])


class Llava(_LlavaTower):
    _pixels = CLIP_PIXELS

    @property
    def grid(self) -> tuple[int, int]:
        return self.side, self.side

    def sources(self, indices: Tensor) -> Tensor:
        return indices + self._class_tokens

    def native_images(self, frames: Sequence[np.ndarray]) -> Tensor:
        return self.processor.image_processor(
            list(frames), do_normalize=False, input_data_format="channels_last", return_tensors="pt"
        )["pixel_values"]

    def native_view(self, width: int, height: int) -> Box:
        resizer = self.processor.image_processor
        if getattr(resizer, "do_pad", False):
            raise ConfigError("this processor pads frames to a square; use --preprocess whole")
        if not (resizer.do_center_crop and resizer.size.get("shortest_edge")):
            return super().native_view(width, height)
        kept = min(width, height) * min(1, self.size[0] / resizer.size["shortest_edge"])
        x, y = (1 - kept / width) / 2, (1 - kept / height) / 2
        return Box(x, y, 1 - x, 1 - y)

    def prompt(self, question: str, times: Sequence[float], duration: float) -> tuple[Tensor, int]:
        inputs = self.processor(
            text=self._chat(["image"] * len(times), question),
            images=list(self._blank_video(len(times))),
            return_tensors="pt",
        )
        return inputs["input_ids"][0], self.model.config.image_token_id


class LlavaOnevision(_LlavaTower):
    _pixels = SIGLIP_PIXELS

    @property
    def grid(self) -> tuple[int, int]:
        return math.ceil(self.side / 2), math.ceil(self.side / 2)

    def project(self, hidden: Tensor) -> Tensor:
        return self.model.model.apply_pooling(super().project(hidden))

    def sources(self, indices: Tensor) -> Tensor:
        # The pooling is bilinear: a token lies between two rows and two columns of patches.
        pooled = self.grid[0]
        first = (
            (torch.arange(pooled, device=indices.device) + 0.5) * self.side / pooled - 0.5
        ).long()
        lines = torch.stack([first, (first + 1).clamp(max=self.side - 1)], 1)
        patches = lines[indices // pooled, :, None] * self.side + lines[indices % pooled, None, :]
        return patches.unique() + self._class_tokens

    def closing_tokens(self) -> Tensor:
        return self.model.model.image_newline[None]

    def prompt(self, question: str, times: Sequence[float], duration: float) -> tuple[Tensor, int]:
        inputs = self.processor(
            text=self._chat(["video"], question),
            videos=[self._blank_video(len(times))],
            do_sample_frames=False,
            do_resize=False,
            return_tensors="pt",
        )
        return inputs["input_ids"][0], self.model.config.video_token_id
