"""Draw on one frame: the heatmap with its legend and event boxes, or the kept patches."""

from collections.abc import Callable

import cv2
import numpy as np

from fzip.outputs.analysis import Analysis

Drawer = Callable[[np.ndarray, int], np.ndarray]  # a frame and its row in the results -> a picture

_FONT, _FONT_SCALE, _WHITE = cv2.FONT_HERSHEY_SIMPLEX, 0.38, (255, 255, 255)
_DIMMED = 0.22
_MAX_OPACITY = 0.75
_CLEAR_BELOW, _FULL_AT = 0.4, 1.1  # in thresholds
# The bright half of "plasma": its lightness rises steadily, so it reads without colour vision.
_COLOURS = cv2.applyColorMap(np.linspace(70, 255, 256).astype(np.uint8), cv2.COLORMAP_PLASMA)
_COLOURS = np.ascontiguousarray(_COLOURS.reshape(256, 1, 3)[..., ::-1])


def drawer(analysis: Analysis) -> Drawer:
    return _Heatmap(analysis) if analysis.kept is None else _KeptPatches(analysis)


class _Heatmap:
    """One colour scale for the whole clip: the calibrated threshold's, or else the clip's own."""

    def __init__(self, analysis: Analysis) -> None:
        self._analysis = analysis
        self._boxed = [e for e in analysis.report.events if e.suspicious and e.box]
        if analysis.threshold is None:
            self._high = max(float(analysis.frames["score"].max()), 1e-3)
            self._low = 0.4 * self._high
            self._legend = _legend(f"{self._low:.2f}", f"{self._high:.2f} clip's peak", None)
        else:
            self._low, self._high = (x * analysis.threshold for x in (_CLEAR_BELOW, _FULL_AT))
            mark = (1 - _CLEAR_BELOW) / (_FULL_AT - _CLEAR_BELOW)
            self._legend = _legend(f"{_CLEAR_BELOW}", f"{_FULL_AT} x threshold", mark)

    def __call__(self, rgb: np.ndarray, row: int) -> np.ndarray:
        height, width = rgb.shape[:2]
        level = (self._analysis.maps["score"][row] - self._low) / (self._high - self._low)
        if level.max() > 0:
            level = cv2.resize(level, (width, height), interpolation=cv2.INTER_CUBIC).clip(0, 1)
            heat = cv2.applyColorMap(cv2.convertScaleAbs(level, alpha=255), _COLOURS)
            opacity = np.minimum(level * 1.5, _MAX_OPACITY)
            picture = cv2.blendLinear(heat, rgb, opacity, 1 - opacity)
        else:
            picture = rgb.copy()
        index, source = self._analysis.frames["index"][row], self._analysis.report.input
        scale = np.array([width / source.width, height / source.height] * 2)
        for event in self._boxed:
            if event.start_frame <= index <= event.end_frame:
                x0, y0, x1, y1 = (np.array(event.box) * scale).round().astype(int).tolist()
                for colour, thickness in (((0, 0, 0), 3), (_WHITE, 1)):
                    cv2.rectangle(picture, (x0, y0), (x1 - 1, y1 - 1), colour, thickness)
        return _stamp(picture, self._legend)


class _KeptPatches:
    def __init__(self, analysis: Analysis) -> None:
        assert analysis.kept is not None
        self._kept = analysis.kept
        rows, columns = self._kept.grid
        self._legend = _label(f"kept {self._kept.tensors['indices'].shape[1]} of {rows * columns}")

    def __call__(self, rgb: np.ndarray, row: int) -> np.ndarray:
        height, width = rgb.shape[:2]
        cells = np.full(self._kept.grid, _DIMMED, np.float32)
        cells.flat[self._kept.tensors["indices"][row]] = 1
        x0, y0, x1, y1 = (np.array(self._kept.view) * ([width, height] * 2)).round().astype(int)
        light = np.full((height, width), _DIMMED, np.float32)
        light[y0:y1, x0:x1] = cv2.resize(
            cells, (int(x1 - x0), int(y1 - y0)), interpolation=cv2.INTER_NEAREST_EXACT
        )
        return _stamp((rgb * light[..., None]).astype(np.uint8), self._legend)


def _label(text: str) -> np.ndarray:
    (width, _), _ = cv2.getTextSize(text, _FONT, _FONT_SCALE, 1)
    tile = np.full((16, width + 10, 3), 24, np.uint8)
    return cv2.putText(tile, text, (5, 12), _FONT, _FONT_SCALE, _WHITE, 1, cv2.LINE_AA)


def _legend(low: str, high: str, mark: float | None) -> np.ndarray:
    bar = np.full((16, 64, 3), 24, np.uint8)
    bar[4:12] = _COLOURS[::4, 0]
    if mark is not None:
        bar[1:15, round(mark * 63)] = _WHITE
    return np.hstack([_label(low), bar, _label(high)])


def _stamp(picture: np.ndarray, legend: np.ndarray) -> np.ndarray:
    corner = picture[-legend.shape[0] :, : legend.shape[1]]
    corner[:] = legend[: corner.shape[0], : corner.shape[1]]
    return picture
