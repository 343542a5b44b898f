"""DINOv2, run straight from its checkpoint: importing transformers would double the start-up."""

from collections.abc import Iterator
from itertools import islice

import torch
import torch.nn.functional as F
from safetensors import SafetensorError, safe_open
from torch import Tensor

from fzip.errors import ConfigError
from fzip.models.base import Request, Tokens, layers_to_run, standardise

_IMAGENET_PIXELS = (0.485, 0.456, 0.406), (0.229, 0.224, 0.225)  # mean and deviation
_USUAL_SIDE = 224  # pixels: its config says 518, but its processor, like its training, uses this


class Dinov2:
    projector = "identity (a bare encoder has no projector)"

    def __init__(self, request: Request) -> None:
        config = request.weights.read_json("config.json")
        depth = config["num_hidden_layers"]
        self.layers = layers_to_run(request, depth, default=depth - 1)
        self.patch: int = config["patch_size"]
        side = request.size or min(config["image_size"], _USUAL_SIDE)
        self.size, self.grid = (side, side), (side // self.patch, side // self.patch)
        self._heads, self._epsilon = config["num_attention_heads"], config["layer_norm_eps"]
        self._gated = config.get("use_swiglu_ffn", False)
        self._standardise = standardise(request.weights, request, _IMAGENET_PIXELS)
        self._weights = _read(request, self.layers)
        self._unbiased = () if config.get("qkv_bias", True) else ("query", "key", "value")
        self._positions: dict[tuple[int, int], Tensor] = {}

    def encode(self, images: Tensor) -> Tokens:
        hidden = next(islice(self.hidden_states(images), self.layers, None))
        return Tokens(hidden[:, 1:], hidden[:, :1])

    def hidden_states(self, images: Tensor) -> Iterator[Tensor]:
        """[B, 1 + N, D] after the embedding and after each layer, for images of any shape."""
        patches = F.conv2d(
            self._standardise(images),
            *self._pair("embeddings.patch_embeddings.projection"),
            stride=self.patch,
        )
        first = self._weights["embeddings.cls_token"].expand(len(patches), -1, -1)
        hidden = torch.cat([first, patches.flatten(2).mT], 1)
        yield (hidden := hidden + self._position(patches.shape[2], patches.shape[3]))
        for layer in (f"encoder.layer.{number}" for number in range(self.layers)):
            attended = self._attend(f"{layer}.attention", self._norm(f"{layer}.norm1", hidden))
            hidden = hidden.addcmul(attended, self._weights[f"{layer}.layer_scale1.lambda1"])
            mixed = self._mix(f"{layer}.mlp", self._norm(f"{layer}.norm2", hidden))
            yield (hidden := hidden.addcmul(mixed, self._weights[f"{layer}.layer_scale2.lambda1"]))

    def _attend(self, name: str, x: Tensor) -> Tensor:
        query, key, value = (
            self._linear(f"{name}.attention.{part}", x)
            .unflatten(-1, (self._heads, -1))
            .transpose(1, 2)
            for part in ("query", "key", "value")
        )
        attended = F.scaled_dot_product_attention(query, key, value).transpose(1, 2).flatten(2)
        return self._linear(f"{name}.output.dense", attended)

    def _mix(self, name: str, x: Tensor) -> Tensor:
        if self._gated:
            gate, value = self._linear(f"{name}.weights_in", x).chunk(2, -1)
            return self._linear(f"{name}.weights_out", F.silu(gate) * value)
        return self._linear(f"{name}.fc2", F.gelu(self._linear(f"{name}.fc1", x)))

    def _position(self, rows: int, columns: int) -> Tensor:
        if (rows, columns) not in self._positions:
            learnt = self._weights["embeddings.position_embeddings"]
            side = round((learnt.shape[1] - 1) ** 0.5)
            square = learnt[:, 1:].mT.unflatten(2, (side, side)).float()
            fitted = F.interpolate(square, (rows, columns), mode="bicubic").flatten(2).mT
            self._positions[rows, columns] = torch.cat([learnt[:, :1], fitted.to(learnt)], 1)
        return self._positions[rows, columns]

    def _linear(self, name: str, x: Tensor) -> Tensor:
        return F.linear(x, *self._pair(name))

    def _norm(self, name: str, x: Tensor) -> Tensor:
        return F.layer_norm(x, x.shape[-1:], *self._pair(name), self._epsilon)

    def _pair(self, name: str) -> tuple[Tensor, Tensor | None]:
        bias = None if name.endswith(self._unbiased) else self._weights[f"{name}.bias"]
        return self._weights[f"{name}.weight"], bias


class _Checkpoint(dict[str, Tensor]):
    def __missing__(self, key: str) -> Tensor:
        raise ConfigError(f"the DINOv2 checkpoint lacks weights, such as {key}", "model")


def _read(request: Request, layers: int) -> _Checkpoint:
    """The embeddings and the first `layers` layers. A classifier's checkpoint prefixes them."""
    wanted = ("embeddings.", *(f"encoder.layer.{number}." for number in range(layers)))
    weights = _Checkpoint()
    try:
        for path in request.weights.path.glob("model*.safetensors"):
            with safe_open(path, "pt") as file:
                for key in file.keys():  # noqa: SIM118
                    if (name := key.removeprefix("dinov2.")).startswith(wanted):
                        weights[name] = file.get_tensor(key).to(request.device, request.dtype)
    except (OSError, SafetensorError) as error:
        name = request.weights.name
        raise ConfigError(f"cannot load the weights of {name}: {error}", "model") from error
    return weights
