"""`--fast`: run a VLM's tower on the kept patches alone.

A patch's output depends on the whole frame through attention. So one key frame is encoded in full
and its keys and values are cached. In later frames the kept patches attend to each other, and to
that cache in place of the patches that were dropped.
"""

from typing import TYPE_CHECKING, Any

import torch
import torch.nn.functional as F
from torch import Tensor

if TYPE_CHECKING:
    from fzip.models.projected import SquareTower

_THUMBNAIL = 8, 8


class SparseTower:
    def __init__(self, tower: "SquareTower", drift: float, dtype: torch.dtype) -> None:
        """The layers run in `dtype`. The sum that they add to keeps the tower's own precision."""
        self._tower, self._max_drift, self._blocks = tower, drift, tower.blocks_in(dtype)
        self._cache: list[tuple[Tensor, Tensor]] = []
        self._key_thumbnail: Tensor | None = None
        self.key_frames = 0

    def encode(self, image: Tensor, indices: Tensor) -> Tensor:
        """The tokens `indices` of one frame [1, 3, H, W], as [K, D]. Frames come in order."""
        tower = self._tower
        hidden = tower.embed(tower.standardise(image))
        positions = tower.sources(indices)
        thumbnail = F.adaptive_avg_pool2d(image, _THUMBNAIL)
        if self._key_thumbnail is None or drift(self._key_thumbnail, thumbnail) > self._max_drift:
            self._cache, self._key_thumbnail = [], thumbnail
            self.key_frames += 1
            # The last layer's output is needed at the kept patches only, even in a key frame.
            for block in self._blocks:
                self._cache.append(
                    _keys_and_values(block, normed := _normed(block.layer_norm1, hidden))
                )
                if len(self._cache) < len(self._blocks):
                    hidden = _advance(block, hidden, normed, *self._cache[-1])
                else:
                    kept = _advance(
                        block, hidden[:, positions], normed[:, positions], *self._cache[-1]
                    )
        else:
            kept = hidden[:, positions]
            for block, (keys, values) in zip(self._blocks, self._cache, strict=True):
                new_keys, new_values = _keys_and_values(
                    block, normed := _normed(block.layer_norm1, kept)
                )
                keys = keys.index_copy(2, positions, new_keys)
                values = values.index_copy(2, positions, new_values)
                kept = _advance(block, kept, normed, keys, values)
        return tower.project(torch.zeros_like(hidden).index_copy_(1, positions, kept))[0, indices]


def drift(key: Tensor, now: Tensor) -> float:
    """How far a thumbnail has moved from the key frame's: 0 if not at all, about 1 at a cut."""
    spread = key.var((-2, -1)).mean() + now.var((-2, -1)).mean()
    return float(((key - now).square().mean() / (spread + 1e-3)).sqrt())


def _normed(norm: Any, hidden: Tensor) -> Tensor:
    return norm(hidden.to(norm.weight.dtype))


def _heads(block: Any, x: Tensor) -> Tensor:
    return x.unflatten(-1, (-1, block.self_attn.head_dim)).transpose(1, 2)


def _keys_and_values(block: Any, normed: Tensor) -> tuple[Tensor, Tensor]:
    attention = block.self_attn
    return _heads(block, attention.k_proj(normed)), _heads(block, attention.v_proj(normed))


def _advance(block: Any, hidden: Tensor, normed: Tensor, keys: Tensor, values: Tensor) -> Tensor:
    """One pre-norm transformer layer, whose queries may be fewer than its keys."""
    queries = _heads(block, block.self_attn.q_proj(normed))
    attended = F.scaled_dot_product_attention(queries, keys, values).transpose(1, 2).flatten(2)
    hidden = hidden + block.self_attn.out_proj(attended)
    return hidden + block.mlp(_normed(block.layer_norm2, hidden))
