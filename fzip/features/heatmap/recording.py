"""Write what a scorer measures to scratch files, as maps."""

from collections import defaultdict
from collections.abc import Iterable
from functools import partial

import numpy as np
import torch
from torch import Tensor

from fzip.common.spool import Scratch, Spool
from fzip.config import Config
from fzip.errors import InputError
from fzip.features.heatmap.fusion import Fuser, weighted_cues
from fzip.features.heatmap.measures import Measures

COMPONENTS = "birth", "cost", "death", "prior"
_TOKENS = "tokens", "indices", "global_tokens"


class Recorder:
    """Of a scorer that gives its score at once, as the paper's does."""

    def __init__(self, config: Config, scratch: Scratch, *, with_components: bool) -> None:
        self.score = Spool(scratch)
        self.means = defaultdict[str, Spool](partial(Spool, scratch))
        self.components = defaultdict[str, Spool](partial(Spool, scratch))
        self.tokens = defaultdict[str, Spool](partial(Spool, scratch))
        self._with_components = with_components

    def add(self, measures: Measures, frames: np.ndarray) -> None:
        self._add_components(measures)
        self.score.append(_finite(measures["score"]))
        for name in measures.keys() & _TOKENS:
            self.tokens[name].append(_finite(measures[name]))

    def finish(self) -> None:
        """Nothing is pending."""

    def _add_components(self, measures: Measures) -> None:
        for name in ("birth", "death", "cost"):
            self.means[name].append(_finite(measures[name]).mean((1, 2)))
        self._publish(measures, COMPONENTS)

    def _publish(self, maps: Measures, names: Iterable[str]) -> None:
        if self._with_components:
            for name in names:
                self.components[name].append(_finite(maps[name]))


class FusedRecorder(Recorder):
    """Of the fused method, whose score looks at the frames on both sides, within a shot."""

    def __init__(self, config: Config, scratch: Scratch, *, with_components: bool) -> None:
        super().__init__(config, scratch, with_components=with_components)
        self._fuser = Fuser(config.weights, config.persistence)
        self._cues = weighted_cues(config.weights)
        self._latest: np.void | None = None  # the last row's record

    def add(self, measures: Measures, frames: np.ndarray) -> None:
        previous = frames[0] if self._latest is None else self._latest
        self._latest = frames[-1]
        follows = np.diff(frames["index"], prepend=previous["index"]) == 1
        elapsed = np.diff(frames["time"], prepend=previous["time"])
        elapsed[~follows | measures["cut"].cpu().numpy()] = np.inf
        self._add_components(measures)
        self._add_blocks(self._fuser.add(measures, torch.from_numpy(elapsed)))

    def finish(self) -> None:
        self._add_blocks(self._fuser.finish())

    def _add_blocks(self, blocks: Iterable[Measures]) -> None:
        for block in blocks:
            self.score.append(_finite(block["score"]))
            self._publish(block, self._cues)


def _finite(values: Tensor) -> np.ndarray:
    rows = values.cpu().numpy()
    if not np.isfinite(rows).all():
        raise InputError("the model gave values that are not finite; try --set dtype=float32")
    return rows
