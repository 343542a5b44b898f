"""What the VLM families share: a tower, then a projector into the language model's space."""

from abc import ABC, abstractmethod
from collections.abc import Sequence
from functools import cached_property
from typing import Any

import numpy as np
import transformers
from torch import Tensor

from fzip.common.geometry import WHOLE_FRAME, Box
from fzip.errors import ConfigError
from fzip.models.base import Request, Tokens, standardise
from fzip.models.pretrained import keep_layers, load_config, load_model
from fzip.models.weights import Weights


class ProjectedTower(ABC):
    """With `language`, the whole VLM is loaded and `model` can answer. Otherwise only vision is."""

    projector = "the VLM's own projector"
    _pixels: tuple[Any, Any]

    def __init__(
        self, request: Request, *, processor: Weights | None = None, language: bool = False
    ) -> None:
        config = load_config(request.weights)
        vision = config.vision_config
        if request.size not in (None, vision.image_size):
            raise ConfigError(
                f"{request.weights.name} runs at {vision.image_size} pixels, so `scorer_size` "
                f"cannot be {request.size}"
            )
        self.layers = keep_layers(vision, request, self._layers_read(config))
        self.size = vision.image_size, vision.image_size
        self.side: int = vision.image_size // vision.patch_size  # patches, before any merging
        if not language:
            config.text_config.num_hidden_layers = 0
            if hasattr(config.text_config, "layer_types"):
                config.text_config.layer_types = []
        self._processor_files = processor or request.weights
        self.standardise = standardise(self._processor_files, request, self._pixels)
        self.model = load_model(transformers.AutoModelForImageTextToText, config, request)
        if not language:
            self.model.set_input_embeddings(None)
            self.model.lm_head = None

    def encode(self, images: Tensor) -> Tokens:
        hidden = self.embed(self.standardise(images))
        for block in self.blocks:
            hidden = block(hidden, None)
        return Tokens(self.project(hidden))

    @cached_property
    def processor(self) -> Any:
        try:
            processor = transformers.AutoProcessor.from_pretrained(self._processor_files.path)
        except (OSError, ValueError):
            processor = None
        if not getattr(processor, "chat_template", None) or not hasattr(processor, "tokenizer"):
            raise ConfigError(
                f"{self._processor_files.name} has no processor with a chat template; "
                "name its base model with --processor",
                "model",
            )
        return processor

    def native_images(self, frames: Sequence[np.ndarray]) -> Tensor:
        """Frames resized by the checkpoint's own processor: [B, 3, *size] in [0, 1]."""
        out = self.processor.video_processor(
            [np.stack(frames)],
            do_sample_frames=False,
            do_normalize=False,
            input_data_format="channels_last",
            return_tensors="pt",
        )
        return out.get("pixel_values", out.get("pixel_values_videos"))[0]

    def native_view(self, width: int, height: int) -> Box:
        """The part of a frame that `native_images` keeps."""
        return WHOLE_FRAME

    def closing_tokens(self) -> Tensor | None:
        """Learned embeddings that the stock model puts after a video's tokens."""
        return None

    def _chat(self, media: list[str], question: str) -> str:
        content = [{"type": kind} for kind in media] + [{"type": "text", "text": question}]
        return str(
            self.processor.apply_chat_template(
                [{"role": "user", "content": content}], add_generation_prompt=True
            )
        )

    def _blank_video(self, length: int) -> np.ndarray:
        """Stands in for the frames, so that the processor lays out the stock prompt."""
        return np.zeros((length, 8, 8, 3), np.uint8)

    @property
    @abstractmethod
    def grid(self) -> tuple[int, int]:
        """Rows and columns of projected tokens."""

    @property
    @abstractmethod
    def blocks(self) -> Sequence[Any]:
        """The tower's layers, up to the one that the projector reads."""

    @abstractmethod
    def _layers_read(self, config: Any) -> int:
        """How many layers the stock model runs before its projector."""

    @abstractmethod
    def embed(self, pixels: Tensor) -> Tensor:
        """Standardised pixels -> the input of the first layer, [B, L, C]."""

    @abstractmethod
    def project(self, hidden: Tensor) -> Tensor:
        """The last layer's output [B, L, C] -> tokens [B, N, D]."""

    @abstractmethod
    def sources(self, indices: Tensor) -> Tensor:
        """The positions in L that the tokens `indices` are made from."""

    @abstractmethod
    def prompt(self, question: str, times: Sequence[float], duration: float) -> tuple[Tensor, int]:
        """The stock prompt's token ids for unpruned frames, and the id of its placeholders."""
