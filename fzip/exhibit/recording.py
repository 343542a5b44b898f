"""Spool what a scorer measures, in as little room as the run allows."""

from collections import defaultdict
from collections.abc import Iterable
from functools import partial

import numpy as np
import torch
from torch import Tensor

from fzip.common.spool import HALF, LEVELS, Scratch, Spool
from fzip.config import Config
from fzip.errors import InputError
from fzip.exhibit.motion import Motion
from fzip.signals.cuts import carries_over
from fzip.signals.fusion import Fuser, weighted_cues
from fzip.signals.measures import Measures

COMPONENTS = "birth", "cost", "death", "prior"
_TOKENS = "tokens", "indices", "global_tokens"
_MOTION = {"thumbnail": LEVELS, "residual": HALF, "flow": HALF, "slope": HALF, "novelty": HALF}


class Recording:
    """Of a scorer that gives its score at once, as the paper's does."""

    def __init__(self, config: Config, scratch: Scratch, *, components: bool) -> None:
        self.score = Spool(scratch)
        self.means = {name: Spool(scratch) for name in ("birth", "cost")}
        self.components = defaultdict[str, Spool](partial(Spool, scratch))
        self.tokens = defaultdict[str, Spool](partial(Spool, scratch))
        self._keeps_components = components

    def add(self, measures: Measures, clock: np.ndarray) -> list[bool]:
        """Returns whether each of these rows starts a new shot."""
        self._add_components(measures)
        self.score.append(_finite(measures["score"]))
        for name in measures.keys() & _TOKENS:
            self.tokens[name].append(_finite(measures[name]))
        return [False] * len(clock)

    def finish(self, clock: np.ndarray) -> Motion | None:
        return None

    def _add_components(self, measures: Measures) -> None:
        for name, means in self.means.items():
            means.append(_finite(measures[name]).mean((1, 2)))
        self._publish(measures, COMPONENTS)

    def _publish(self, maps: Measures, names: Iterable[str]) -> None:
        for name in names if self._keeps_components else ():
            self.components[name].append(_finite(maps[name]))


class FusedRecording(Recording):
    """Of the fused method, whose score looks at the frames on both sides."""

    def __init__(self, config: Config, scratch: Scratch, *, components: bool) -> None:
        super().__init__(config, scratch, components=components)
        self._fuser = Fuser(config.weights, config.persistence)
        self._motion = {name: Spool(scratch, packing) for name, packing in _MOTION.items()}
        self._peak_cues = {name: Spool(scratch) for name in weighted_cues(config.weights)}
        self._cuts: list[bool] = []
        self._latest: tuple[np.void, Tensor] | None = None  # a row's clock and thumbnail

    def add(self, measures: Measures, clock: np.ndarray) -> list[bool]:
        self._add_components(measures)
        for name, spool in self._motion.items():
            spool.append(_finite(measures[name]))
        thumbnails = measures["thumbnail"]
        tick, thumbnail = self._latest or (clock[0], thumbnails[:1])
        self._latest = clock[-1], thumbnails[-1:]
        follows = np.diff(clock["index"], prepend=tick["index"]) == 1
        elapsed = np.where(follows, np.diff(clock["time"], prepend=tick["time"]), np.inf)
        self._add_blocks(self._fuser.add(measures, torch.from_numpy(elapsed)))
        before = torch.cat([thumbnail, thumbnails[:-1]])
        cuts: list[bool] = (
            follows & ~carries_over(before, thumbnails, measures["flow"]).cpu().numpy()
        ).tolist()
        self._cuts += cuts
        return cuts

    def finish(self, clock: np.ndarray) -> Motion | None:
        self._add_blocks(self._fuser.finish())
        if len(clock) < 2 or (np.diff(clock["index"]) != 1).any():
            return None
        return Motion(
            time=clock["time"],
            key=clock["key"],
            damaged=clock["damaged"],
            cut=np.array(self._cuts),
            score=self.score,
            peak_cues=self._peak_cues,
            **self._motion,
        )

    def _add_blocks(self, blocks: Iterable[Measures]) -> None:
        for block in blocks:
            self.score.append(_finite(block["score"]))
            self._publish(block, self._peak_cues)
            peaks = block["score"].flatten(1).argmax(1, keepdim=True)
            for name, spool in self._peak_cues.items():
                spool.append(_finite(block[name].flatten(1).gather(1, peaks)[:, 0]))


def _finite(values: Tensor) -> np.ndarray:
    rows = values.cpu().numpy()
    if not np.isfinite(rows).all():
        raise InputError("the model gave values that are not finite; try --set dtype=float32")
    return rows
