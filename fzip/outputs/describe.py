"""The parts of a report that state facts about the input and its scores."""

import numpy as np

from fzip.common.spool import Spool
from fzip.findings.evidence import per_frame
from fzip.outputs.report import Moment

_MOMENTS, _MOMENT_SPACING = 3, 0.5  # seconds


def frame_table(clock: np.ndarray, maps: dict[str, Spool]) -> np.ndarray:
    """A frame's score is its highest cell's; its birth and transport are means."""
    columns = {name: clock[name] for name in ("index", "time", "picture_type", "key")}
    values = {
        "score": per_frame(maps["score"], lambda block: block.max((1, 2))),
        "birth": per_frame(maps["birth"], lambda block: block.mean((1, 2))),
        "transport": per_frame(maps["cost"], lambda block: block.mean((1, 2))),
    }
    columns |= {name: column.astype(np.float64).round(6) for name, column in values.items()}
    return np.rec.fromarrays(list(columns.values()), names=",".join(columns)).view(np.ndarray)  # type: ignore[no-any-return, call-overload]


def top_moments(frames: np.ndarray, damaged: np.ndarray) -> list[Moment]:
    # The first frame borrows the second's term, so it is a moment only when it is all there is.
    free = ~damaged & ((np.arange(len(frames)) > 0) | (len(frames) == 1))
    moments: list[Moment] = []
    while free.any() and len(moments) < _MOMENTS:
        peak = frames[np.where(free, frames["score"], -np.inf).argmax()]
        moments.append(Moment(index=int(peak["index"]), time=peak["time"], score=peak["score"]))
        free &= np.abs(frames["time"] - peak["time"]) > _MOMENT_SPACING
    return moments
