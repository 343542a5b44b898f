"""Which class reads which kind of checkpoint. Each is imported only when it is needed."""

from importlib import import_module
from typing import Any

from fzip.common.imports import without_collecting
from fzip.errors import ConfigError
from fzip.models.weights import Weights

VLM_PROJECTOR = "the VLM's own projector"  # as saved tokens name it
# By the `model_type` of config.json.
VLMS = {
    "smolvlm": "smolvlm.SmolVlm",
    "llava": "llava.Llava",
    "llava_onevision": "llava.LlavaOnevision",
    "qwen2_5_vl": "qwen.Qwen25",
    "qwen3_vl": "qwen.Qwen3",
}
ENCODERS = VLMS | {
    "siglip": "towers.Siglip",
    "siglip_vision_model": "towers.Siglip",
    "siglip2": "towers.NaFlex",
    "siglip2_vision_model": "towers.NaFlex",
    "clip": "towers.Clip",
    "clip_vision_model": "towers.Clip",
    "dinov2": "dinov2.Dinov2",
    "open_clip": "openclip.OpenClip",
}


def encoder_class(weights: Weights, families: dict[str, str] = ENCODERS) -> Any:
    return family_class(weights.name, weights.family, families)


def family_class(model: str, family: str, families: dict[str, str]) -> Any:
    if family not in families:
        raise ConfigError(
            f"{model} has the unsupported architecture {family!r}; "
            f"here fzip needs one of: {', '.join(families)}",
            "model",
        )
    module, _, name = families[family].partition(".")
    with without_collecting():
        return getattr(import_module(f"fzip.models.{module}"), name)
