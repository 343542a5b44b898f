"""Turn a judgement into the tokens that are kept."""

import json
from collections import defaultdict
from collections.abc import Callable

import torch
from torch import Tensor

from fzip.common.geometry import WHOLE_FRAME, Box
from fzip.common.progress import Monitor
from fzip.common.spool import Rows, Spool
from fzip.exhibit.scorers import MODEL_MAX_SIDE, model_images
from fzip.judgement.judge import Judgement
from fzip.media.prefetch import prefetch
from fzip.media.reader import Video
from fzip.models.roles import Models
from fzip.signals.images import pool
from fzip.signals.paper import top_k
from fzip.vlm.kept import Kept, Pruning
from fzip.vlm.sparse import SparseTower

_FINE_GRID = 256  # on which a map is cut to the model's view


def prune(judgement: Judgement, models: Models, monitor: Monitor) -> Kept:
    exhibit, video = judgement.exhibit, judgement.exhibit.video
    config, grid, view = models.config, models.model.grid, model_view(video, models)
    tensors, maps = exhibit.tokens, judgement.published_maps
    if not tensors:
        maps = {name: on_token_grid(spool, grid, view) for name, spool in maps.items()}
        score = maps["score"]
        tensors = encode_kept(
            video,
            exhibit.clock["index"].tolist(),
            lambda row: top_k(
                torch.from_numpy(score[row]).to(models.device).view(1, -1), config.ratio
            ),
            models,
            monitor,
        )
    weights = models.weights["model"]
    metadata = {
        "model": weights.name,
        "revision": weights.revision,
        "projector": models.model.projector,
        "grid": json.dumps(grid),
        "preprocessing": config.preprocess,
        "view": json.dumps(view),
        "ratio": str(config.ratio),
        "duration": str(exhibit.sampler.duration),
        "approximate": json.dumps(is_approximate(models)),
    }
    frames, per_frame = tensors["indices"].shape
    summary = Pruning(
        ratio=config.ratio,
        grid=grid,
        tokens_kept=frames * per_frame,
        tokens_unpruned=frames * grid[0] * grid[1],
        approximate=is_approximate(models),
    )
    return Kept(summary, exhibit.clock, maps, tensors, view, metadata)


def is_approximate(models: Models) -> bool:
    return models.config.fast and models.config.ratio < 1


def model_view(video: Video, models: Models) -> Box:
    if models.config.preprocess == "native":
        return models.vlm.native_view(video.info.width, video.info.height)
    return WHOLE_FRAME


def on_token_grid(maps: Rows, grid: tuple[int, int], view: Box) -> Spool:
    x0, y0, x1, y1 = (round(edge * _FINE_GRID) for edge in view)
    pooled = Spool()
    for block in map(torch.from_numpy, maps.blocks()):
        if view != WHOLE_FRAME:
            block = pool(block, (_FINE_GRID, _FINE_GRID))[:, y0:y1, x0:x1]
        pooled.append(pool(block, grid).numpy())
    return pooled


@torch.no_grad()
def encode_kept(
    video: Video,
    frame_indices: list[int],
    choose: Callable[[int], Tensor],
    models: Models,
    monitor: Monitor,
) -> dict[str, Spool]:
    """Encode those frames. `choose` gives the indices [1, K] to keep of the n-th of them."""
    encoder, kept = models.model, defaultdict[str, Spool](Spool)
    sparse = SparseTower(models.vlm, models.config.drift) if is_approximate(models) else None
    pictures = (frame.rgb for frame in video.select(frame_indices, MODEL_MAX_SIDE))
    with monitor.stage("vision"), prefetch(pictures, depth=2) as decoded:
        for row, rgb in enumerate(decoded):
            image, indices = model_images(models, encoder, [rgb]), choose(row)
            if sparse is not None:
                tokens = sparse.encode(image, indices[0])[None]
            else:
                whole = encoder.encode(image)
                tokens = whole.patches[:, indices[0]]
                if whole.global_token is not None:
                    kept["global_tokens"].append(whole.global_token.float().cpu().numpy())
            kept["tokens"].append(tokens.float().cpu().numpy())
            kept["indices"].append(indices.cpu().numpy())
            monitor.report("encoding", row + 1, len(frame_indices))
    return dict(kept)
