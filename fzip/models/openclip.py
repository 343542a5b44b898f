"""Any ViT that open_clip knows: its last layer, through `ln_post` and the projection."""

from typing import Any, cast

import open_clip
from torch import Tensor

from fzip.errors import ConfigError
from fzip.models.base import Request, Standardise, Tokens
from fzip.models.weights import OPEN_CLIP, Weights


class OpenClip:
    projector = "open_clip's final norm and projection"

    def __init__(self, request: Request) -> None:
        name = request.weights.name
        if request.layers is not None or request.size is not None:
            raise ConfigError(
                f"{name} runs whole and at its own size, so `layers` and `scorer_size` cannot apply"
            )
        self._visual = visual = cast(Any, getattr(_create(request.weights), "visual", None))
        self._trunk = trunk = getattr(visual, "trunk", None)  # set where timm supplies the ViT
        if hasattr(visual, "transformer"):
            self.grid, self.layers = tuple(visual.grid_size), len(visual.transformer.resblocks)
            if visual.attn_pool is not None:
                self.projector = "identity (this model projects only its pooled queries)"
        elif trunk is not None and hasattr(trunk, "num_prefix_tokens"):
            # A NaFlex trunk has no grid of its own, and another name for this part.
            patch = (trunk.embeds if hasattr(trunk, "embeds") else trunk.patch_embed).patch_size
            self.grid = visual.image_size[0] // patch[0], visual.image_size[1] // patch[1]
            self.layers = len(trunk.blocks)
        else:
            raise ConfigError(f"{name} is not a vision transformer", "model")
        visual.to(request.device, request.dtype).eval().requires_grad_(False)
        self.size: tuple[int, int] = tuple(visual.image_size)
        pixels = visual.preprocess_cfg
        self._standardise = Standardise(pixels["mean"], pixels["std"], request)

    def encode(self, images: Tensor) -> Tokens:
        pixels = self._standardise(images)
        return self._native(pixels) if self._trunk is None else self._timm(self._trunk, pixels)

    def _native(self, pixels: Tensor) -> Tokens:
        visual = self._visual
        out = visual.forward_intermediates(
            pixels, [self.layers - 1], intermediates_only=True, output_fmt="NLC",
            output_extra_tokens=True,
        )  # fmt: skip
        both = out["image_intermediates"][0], out["image_intermediates_prefix"][0]
        if visual.attn_pool is not None:
            return Tokens(*both)
        return Tokens(*(visual.ln_post(tokens) @ visual.proj for tokens in both))

    def _timm(self, trunk: Any, pixels: Tensor) -> Tokens:
        tokens = self._visual.head(trunk.head(trunk.fc_norm(trunk.forward_features(pixels))))
        extra = trunk.num_prefix_tokens
        return Tokens(tokens[:, extra:], tokens[:, :1] if extra else None)


def _create(weights: Weights) -> Any:
    name, _, tag = weights.name.removeprefix(OPEN_CLIP).partition("@")
    options: dict[str, Any] = {}
    if name in open_clip.list_models():
        # Loading by path loses what the tag implies: OpenAI's weights need QuickGELU.
        known = open_clip.get_pretrained_cfg(name, tag)
        file = weights.path / "open_clip_model.safetensors"
        options = {
            "pretrained": str(file if weights.path.is_dir() else weights.path),
            "force_quick_gelu": known.get("quick_gelu", False),
            "force_preprocess_cfg": {key: known[key] for key in ("mean", "std") if key in known},
        }
    else:
        name = f"local-dir:{weights.path}"
    try:
        return open_clip.create_model(name, require_pretrained=True, **options)
    except (OSError, RuntimeError, TypeError, ValueError) as error:
        reason = str(error).partition("\n")[0]
        raise ConfigError(f"cannot load {weights.name}: {reason}", "model") from error
