"""SmolVLM2: a SigLIP tower, a pixel shuffle that merges square groups of patches, a linear map."""

from collections.abc import Mapping, Sequence
from typing import Any

import torch
from torch import Tensor

from fzip.errors import ConfigError
from fzip.models.projected import Layout, Shown, SquareTower
from fzip.models.towers import SIGLIP_PIXELS


class SmolVlm(SquareTower):
    _pixels = SIGLIP_PIXELS

    @property
    def grid(self) -> tuple[int, int]:
        side = self.side // self.model.config.scale_factor
        return side, side

    @property
    def blocks(self) -> Sequence[Any]:
        return self.model.model.vision_model.encoder.layers

    def _layers_read(self, config: Any) -> int:
        return int(config.vision_config.num_hidden_layers)

    def embed(self, pixels: Tensor) -> Tensor:
        unpadded = pixels.new_ones(len(pixels), self.side, self.side, dtype=torch.bool)
        return self.model.model.vision_model.embeddings(pixels, unpadded)

    def project(self, hidden: Tensor) -> Tensor:
        return self.model.model.connector(self.model.model.vision_model.post_layernorm(hidden))

    def sources(self, indices: Tensor) -> Tensor:
        patches = torch.arange(self.side**2, device=indices.device).view(1, -1, 1)
        groups = self.model.model.connector.pixel_shuffle(patches, self.model.config.scale_factor)
        return groups[0, indices].flatten()

    def layout(self, question: str, times: Sequence[float], duration: float) -> Layout:
        inputs = self.processor(
            text=self._chat(["video"], question),
            videos=[[self._blank_video(len(times))]],
            video_metadata=[self._timing(times, duration)],
            do_sample_frames=False,
            do_resize=False,
            return_tensors="pt",
        )
        return Layout(inputs["input_ids"][0], self.model.config.image_token_id)

    @classmethod
    def shown(cls, model: Any, modality: str, inputs: Mapping[str, Any]) -> list[Shown]:
        pixels, config = inputs["pixel_values"], model.config
        cell = config.vision_config.patch_size * config.scale_factor
        grid = pixels.shape[-2] // cell, pixels.shape[-1] // cell
        # The same marker comes before each whole picture. A tile has its row and column there.
        ids, is_slot = inputs["input_ids"], inputs["input_ids"] == config.image_token_id
        if len(ids[:, :-1][is_slot[:, 1:] & ~is_slot[:, :-1]].unique()) > 1:
            raise ConfigError("the images are cut into tiles; pass do_image_splitting=False")
        # A batch is padded with frames of zeros, which the model leaves out.
        clips = (frames[frames.flatten(1).any(1)] for frames in pixels)
        return [Shown(frames, grid) for frames in clips if len(frames)]
