"""`fzip fit`: the cues' weights, from clips with masks."""

from collections.abc import Iterable

import numpy as np

from fzip.config import Config
from fzip.errors import ConfigError
from fzip.evaluation.clips import spread_masks
from fzip.evaluation.manifest import Entry
from fzip.evaluation.metrics import on_grid
from fzip.pipeline import Pipeline
from fzip.progress import Monitor
from fzip.scan import scan
from fzip.scoring.cues import CUES
from fzip.spool import Spool
from fzip.video.sampling import Sampler

_FRAMES, _PAIRS = 8, 400  # from each clip, so that every clip counts the same
_RIDGE = 0.01


def fit_weights(entries: Iterable[Entry], config: Config) -> dict[str, float]:
    if config.method != "fused":
        raise ConfigError(f"the method {config.method!r} has no weights to fit")
    pipeline = Pipeline(config.model_copy(update={"weights": dict.fromkeys(CUES, 1.0)}), "score")
    rng, pairs = np.random.default_rng(0), []
    for entry in (entry for entry in entries if entry.mask):
        video = pipeline.open(entry.clip, Monitor())
        scanned = scan(Sampler(video, config), pipeline.models, Monitor())
        if not scanned.is_still:
            length = sum(1 for _ in video.frames())
            pairs += sample_pairs(entry, length, scanned.clock["index"], scanned.maps, rng)
    if not pairs:
        raise ConfigError("fitting needs clips with masks, and the manifest has none")
    weights = rank_regression(np.concatenate(pairs))
    return {
        cue: float(f"{weight:.2g}") for cue, weight in zip(CUES, weights, strict=True) if weight
    }


def sample_pairs(
    entry: Entry, length: int, indices: np.ndarray, maps: dict[str, Spool], rng: np.random.Generator
) -> list[np.ndarray]:
    """The cues at cells inside a mask and at cells outside it in the same frame: [n, 2, cues]."""
    masks, pairs = spread_masks(entry, length, indices, _FRAMES), []
    for index, mask in masks.items():
        cues = np.dstack([on_grid(maps[cue][int(indices.searchsorted(index))]) for cue in CUES])
        pairs.append(
            np.stack([rng.choice(cues[m], _PAIRS // len(masks)) for m in (mask, ~mask)], 1)
        )
    return pairs


def rank_regression(pairs: np.ndarray) -> np.ndarray:
    """Logistic regression on inside minus outside, which is a smooth stand-in for the AUC.

    No weight may be negative. Each cue has a physical direction, and a fit that reverses one has
    learnt the planter's habits.
    """
    scale = pairs[:, 1].std(0) + 1e-6
    gaps = (pairs[:, 0] - pairs[:, 1]).astype(np.float64) / scale
    weights = np.zeros(len(scale))
    for _ in range(100):  # projected Newton steps, one weight at a time
        for k, gap in enumerate(gaps.T):
            wrong = (1 - np.tanh(gaps @ weights / 2)) / 2
            slope = 2 * _RIDGE * weights[k] - (wrong * gap).mean()
            bend = 2 * _RIDGE + (wrong * (1 - wrong) * gap**2).mean()
            weights[k] = max(0.0, weights[k] - slope / bend / 2)
    return np.asarray(weights / scale)
