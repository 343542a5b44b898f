"""SmolVLM2: a SigLIP tower, a pixel shuffle that merges square groups of patches, a linear map."""

from collections.abc import Sequence
from typing import Any

import torch
from torch import Tensor
from transformers.video_utils import VideoMetadata

from fzip.models.projected import ProjectedTower
from fzip.models.towers import SIGLIP_PIXELS

_TICKS = 1000  # the processor wants frame numbers and a rate; these make them milliseconds


class SmolVlm(ProjectedTower):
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

    def prompt(self, question: str, times: Sequence[float], duration: float) -> tuple[Tensor, int]:
        metadata = VideoMetadata(
            total_num_frames=round(duration * _TICKS),
            fps=_TICKS,
            duration=duration,
            frames_indices=[int(time * _TICKS) for time in times],
        )
        inputs = self.processor(
            text=self._chat(["video"], question),
            videos=[[self._blank_video(len(times))]],
            video_metadata=[metadata],
            do_sample_frames=False,
            do_resize=False,
            return_tensors="pt",
        )
        return inputs["input_ids"][0], self.model.config.image_token_id
