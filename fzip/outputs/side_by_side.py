"""The page of a comparison: one video that shows A beside B, in step, and each difference."""

import base64
from dataclasses import dataclass
from pathlib import Path

import cv2
import numpy as np

from fzip.common.progress import Monitor
from fzip.comparison.comparison import Comparison
from fzip.comparison.result import Difference
from fzip.comparison.steps import NOTHING, in_step
from fzip.media.writer import VideoWriter
from fzip.outputs.html import render
from fzip.outputs.panes import Panes

_X264 = {"preset": "ultrafast", "crf": "25", "g": "30"}  # a short GOP makes stepping back quick
_JPEG = [cv2.IMWRITE_JPEG_QUALITY, 82]
_MAX_LISTED, _MAX_ILLUSTRATED = 500, 60  # differences on one page
_SHOWN_SECONDS = 10  # of a longer stretch that only one file has: half from each end


@dataclass(frozen=True)
class Entry:
    """A difference, and the rows of the video that show it."""

    difference: Difference
    first: int
    last: int

    @property
    def middle(self) -> int:
        return (self.first + self.last) // 2


def write_page(folder: Path, comparison: Comparison, monitor: Monitor) -> None:
    a, b = comparison.a, comparison.b
    steps = in_step(comparison, _SHOWN_SECONDS)
    entries = [_entry(each, steps) for each in comparison.differences[:_MAX_LISTED]]
    both = np.flatnonzero((steps != NOTHING).all(1))
    poster = entries[0].middle if entries else int(both[len(both) // 2]) if len(both) else 0
    illustrated = {poster, *(entry.middle for entry in entries[:_MAX_ILLUSTRATED])}
    # Each row lasts as long as its frame of B or, where it has none, of A.
    lasting = [np.diff(reel.times, append=reel.duration) for reel in (a, b)]
    seconds = np.where(steps[:, 1] == NOTHING, lasting[0][steps[:, 0]], lasting[1][steps[:, 1]])
    times = np.cumsum(seconds) - seconds

    panes, stills = Panes(comparison), {}
    if len(steps) == 1:
        stills[poster] = _data_url(next(panes.draw(steps)))
    else:
        with VideoWriter(folder / "both.mp4", panes.size, 1 / b.period, **_X264) as writer:
            for row, picture in enumerate(panes.draw(steps)):
                writer.write(picture, float(times[row]))
                if row in illustrated:
                    stills[row] = _data_url(picture)
                monitor.report("drawing", row + 1, len(steps))
    page = render(
        "comparison.html",
        comparison=comparison,
        names=[reel.video.path.absolute().name for reel in (a, b)],
        entries=entries,
        stills=stills,
        poster=poster,
        times=[*times.round(6).tolist(), float(seconds.sum())],
        frames=steps.T.tolist(),
    )
    (folder / "report.html").write_text(page, encoding="utf-8")


def _entry(difference: Difference, steps: np.ndarray) -> Entry:
    column, (first, last) = (1, difference.b) if difference.b else (0, difference.a or (0, 0))
    rows = np.flatnonzero((steps[:, column] >= first) & (steps[:, column] <= last))
    return Entry(difference, int(rows[0]), int(rows[-1]))


def _data_url(rgb: np.ndarray) -> str:
    jpeg = cv2.imencode(".jpg", cv2.cvtColor(rgb, cv2.COLOR_RGB2BGR), _JPEG)[1]
    return "data:image/jpeg;base64," + base64.b64encode(jpeg.tobytes()).decode()
