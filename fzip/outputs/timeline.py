"""The page's timeline: a lane for each examiner, in units of its own threshold."""

from dataclasses import dataclass
from itertools import groupby

import numpy as np

from fzip.outputs.analysis import Analysis
from fzip.outputs.cards import in_thresholds

_WIDTH, _HEIGHT = 1000, 20  # of a lane's drawing; an hour has no more columns than this
_TOP = 2.0  # thresholds at the top of a lane, so that the threshold runs through its middle
_TICKS = 5


@dataclass(frozen=True)
class Lane:
    name: str
    about: str
    paths: dict[str, str]  # SVG path data, by style
    peak: str = ""
    tall: bool = False


class Timeline:
    def __init__(self, analysis: Analysis) -> None:
        self._analysis, self._exhibit = analysis, analysis.judgement.exhibit
        coverage = self._exhibit.sampler.coverage
        self.span = coverage.start_time, coverage.end_time
        self.ticks = np.linspace(*self.span, _TICKS).tolist()

    @property
    def lanes(self) -> list[Lane]:
        """Those with something to review come first, nearest to the picture."""
        analysis, frames = self._analysis, self._analysis.frames
        lanes = sorted(map(self._examiner, analysis.judgement.lanes), key=lambda x: not x.tall)
        if not self._exhibit.measured:  # nothing was sought in the picture
            about = "Each frame's highest score. No threshold applies to it."
            peak = max(float(frames["score"].max()), 1e-6)
            bars = self._bars(frames["time"], frames["score"] / peak)
            lanes.insert(0, Lane("score", about, {"near": bars}, f"{peak:.2f}", tall=True))
        if analysis.kept or not self._exhibit.consecutive:
            name = "taken" if analysis.kept else "scored"
            lanes.insert(
                0, Lane(name, f"The frames {name}", {"taken": self._marks(frames["time"])})
            )
        clock = self._exhibit.clock
        keys = {"keys": self._marks(clock["time"][clock["key"]])}
        return [*lanes, Lane("key frames", "Where the codec starts afresh", keys)]

    def _examiner(self, name: str) -> Lane:
        strengths, times = self._analysis.judgement.lanes[name], self._exhibit.clock["time"]
        events = [event for event in self._analysis.report.events if event.examiner == name]
        ordinary = np.zeros(len(times))
        for event in (event for event in events if not event.suspicious):
            ordinary[
                times.searchsorted(event.start_time) : times.searchsorted(event.end_time) + 1
            ] = 1
        heights, over = np.minimum(strengths / _TOP, 1), strengths >= 1
        paths = {
            "ordinary": self._bars(times, ordinary),
            "threshold": f"M0 {_HEIGHT * (1 - 1 / _TOP):g}H{_WIDTH}",
            "near": self._bars(times, heights * ~over),
            "over": self._bars(times, heights * over),
        }
        about = f"Looks for {self._analysis.report.checks[name].looks_for}"
        peak = float(strengths.max())
        return Lane(name, about, paths, in_thresholds(peak) if peak else "", tall=peak >= 1)

    def _x(self, times: np.ndarray) -> np.ndarray:
        start, end = self.span
        return ((times - start) / max(end - start, 1e-6) * _WIDTH).round().astype(int)

    def _bars(self, times: np.ndarray, heights: np.ndarray) -> str:
        """A bar for each frame, reaching halfway to its neighbours. `heights` are from 0 to 1."""
        halfway = (times[1:] + times[:-1]) / 2
        lefts, firsts = np.unique(self._x(np.r_[times[0], halfway]), return_index=True)
        rights = np.r_[lefts[1:], self._x(times[-1:])]
        # The highest in each column, so that no spike is lost.
        tops = (np.maximum.reduceat(heights, firsts) * _HEIGHT).round(1)
        bars = []
        for top, level in groupby(range(len(tops)), lambda column: tops[column]):
            if top > 0:
                columns = list(level)
                bars.append(
                    f"M{lefts[columns[0]]} {_HEIGHT}v-{top:g}H{rights[columns[-1]]}v{top:g}z"
                )
        return "".join(bars)

    def _marks(self, times: np.ndarray) -> str:
        return "".join(f"M{x} {_HEIGHT // 4}v{_HEIGHT // 2}" for x in np.unique(self._x(times)))
