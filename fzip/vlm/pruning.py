"""Turn a study into the tokens that are kept, and all that is saved beside them."""

import json
from collections import deque

from fzip.common.progress import Monitor
from fzip.common.spool import Rows, Spool
from fzip.judgement.examination import Examination
from fzip.vlm.encoding import encode, is_approximate, scanned_tokens, spooled
from fzip.vlm.kept import Kept, Pruning
from fzip.vlm.ranking import choose_tokens
from fzip.vlm.shelf import Previews
from fzip.vlm.studying import Study


def prune(studied: Study, examination: Examination, monitor: Monitor) -> Kept:
    config, models, judgement = examination.config, examination.models, studied.judgement
    exhibit, choice = judgement.exhibit, studied.choice(choose_tokens(studied.ranking(), config))
    previews = Previews(exhibit.scratch)
    pictures = previews.copying(studied.shelf.pictures(choice.frames))
    if exhibit.tokens:
        groups = scanned_tokens(exhibit, studied.rows, choice)
        deque(pictures, maxlen=0)  # they are wanted only as previews
    else:
        groups = encode(pictures, choice, models, monitor)
    tensors = spooled(groups, choice, exhibit.scratch, flat=config.budget is not None)
    maps: dict[str, Rows] = {}
    for name, values in judgement.published_maps.items():
        maps[name] = spool = Spool(exhibit.scratch)
        for row in studied.on_grid(values):
            spool.append(row[None])
    if config.sampling == "even":
        means = {name: maps[name].reduce(lambda rows: rows.mean((1, 2))) for name in exhibit.means}
    else:  # at the full rate, maps are kept only if they are to be saved
        means = {name: values[studied.rows] for name, values in exhibit.means.items()}
    summary = Pruning(
        ratio=choice.tokens_kept / choice.tokens_unpruned if config.budget else config.ratio,
        grid=choice.grid,
        tokens_kept=choice.tokens_kept,
        tokens_unpruned=choice.tokens_unpruned,
        approximate=is_approximate(models),
        frames=choice.listed(),
    )
    metadata = {
        "model": models.weights["model"].name,
        "revision": models.weights["model"].revision,
        "projector": models.model.projector,
        "grid": json.dumps(choice.grid),
        "preprocessing": config.preprocess,
        "view": json.dumps(studied.view),
        "ratio": str(summary.ratio),
        "duration": str(choice.duration),
        "approximate": json.dumps(summary.approximate),
        "reasons": json.dumps(choice.reasons),
        "status": "partial" if exhibit.sampler.is_partial else "ok",
    }
    clock = exhibit.clock[studied.rows]
    return Kept(summary, choice, clock, maps, means, tensors, studied.view, metadata, previews)
