"""Pass 2: decode once more for the overlay, the clean preview and the page's stills."""

import base64
from contextlib import ExitStack
from dataclasses import dataclass, field
from pathlib import Path

import cv2
import numpy as np

from fzip.common.progress import Monitor
from fzip.judgement.events import Event, ranked
from fzip.media.prefetch import prefetch
from fzip.media.writer import VideoWriter
from fzip.outputs.analysis import Analysis
from fzip.outputs.overlay import drawer

_MAX_SIDE, _MIN_SIDE = 640, 320  # tiny frames are enlarged, to leave room for the legend
_CROP_SIDE = 280
MAX_ILLUSTRATED = 100  # events with crops, or frames with kept patches, on one page
_X264 = {"preset": "ultrafast", "crf": "25", "g": "30"}  # a short GOP makes stepping back quick


@dataclass
class Stills:
    """JPEG data URLs for the page."""

    poster: str = ""
    crops: dict[tuple[int, str], tuple[int, str]] = field(default_factory=dict)  # by rank, moment
    kept: list[str] = field(default_factory=list)


def draw(folder: Path, analysis: Analysis, names: list[str], monitor: Monitor) -> Stills:
    """Write those of `overlay` and `preview` that are in `names`."""
    indices, times = analysis.frames["index"], analysis.frames["time"]
    paint, stills = drawer(analysis), Stills()
    wanted = _crops_by_row(analysis) if "preview" in names else {}
    peak = int(analysis.frames["score"].argmax())
    writers: dict[str, VideoWriter] = {}

    def shown(rgb: np.ndarray) -> np.ndarray:
        return _scaled(rgb, max(_MIN_SIDE, *rgb.shape))

    with ExitStack() as stack:
        frames = map(shown, analysis.pictures(_MAX_SIDE))
        for row, rgb in enumerate(stack.enter_context(prefetch(frames, depth=4))):
            pictures = {"overlay": paint(rgb, row), "preview": rgb}
            for name in names:
                if analysis.is_still:
                    (folder / f"{name}.png").write_bytes(_encode(".png", pictures[name]))
                    continue
                if name not in writers:
                    path, size = folder / f"{name}.mp4", (rgb.shape[1], rgb.shape[0])
                    fps = 1 / float(np.median(np.diff(times)))
                    writers[name] = stack.enter_context(VideoWriter(path, size, fps, **_X264))
                writers[name].write(pictures[name], float(times[row] - times[0]))
            for key, event in wanted.get(row, []):
                stills.crops[key] = row, _data_url(_crop(rgb, event, analysis))
            if row == peak:
                stills.poster = _data_url(pictures["overlay"])
            if analysis.kept and row < MAX_ILLUSTRATED:
                stills.kept.append(_data_url(_scaled(pictures["overlay"], _CROP_SIDE)))
            monitor.report("drawing", row + 1, len(indices))
    return stills


def _crops_by_row(analysis: Analysis) -> dict[int, list[tuple[tuple[int, str], Event]]]:
    indices = analysis.frames["index"]
    wanted: dict[int, list[tuple[tuple[int, str], Event]]] = {}
    for rank, event in enumerate(ranked(analysis.report.events)[:MAX_ILLUSTRATED]):
        first, last = indices.searchsorted([event.start_frame, event.end_frame]).tolist()
        rows = {"before": first - 1, "at": (first + last) // 2, "after": last + 1}
        for moment, row in rows.items():
            wanted.setdefault(row, []).append(((rank, moment), event))
    return wanted


def _crop(rgb: np.ndarray, event: Event, analysis: Analysis) -> np.ndarray:
    """The event's box with as much again round it, or the whole frame."""
    if event.box:
        x0, y0, x1, y1 = np.array(event.box) * rgb.shape[1] / analysis.report.input.width
        margin = max(x1 - x0, y1 - y0) / 2
        left, top = (max(0, round(edge - margin)) for edge in (x0, y0))
        rgb = rgb[top : round(y1 + margin) + 1, left : round(x1 + margin) + 1]
    return _scaled(rgb, _CROP_SIDE)


def _scaled(rgb: np.ndarray, long_side: int) -> np.ndarray:
    factor = long_side / max(rgb.shape[:2])
    if factor == 1:
        return rgb
    size = [max(1, round(side * factor)) for side in rgb.shape[1::-1]]
    return cv2.resize(rgb, size, interpolation=cv2.INTER_AREA if factor < 1 else cv2.INTER_CUBIC)


def _encode(suffix: str, rgb: np.ndarray, *options: int) -> bytes:
    return cv2.imencode(suffix, cv2.cvtColor(rgb, cv2.COLOR_RGB2BGR), options)[1].tobytes()


def _data_url(rgb: np.ndarray) -> str:
    jpeg = _encode(".jpg", rgb, cv2.IMWRITE_JPEG_QUALITY, 82)
    return "data:image/jpeg;base64," + base64.b64encode(jpeg).decode()
