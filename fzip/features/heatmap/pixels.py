"""What OpenCV measures in a frame and in a step between two, on the cells of the score grid.

It needs no model, so it runs on the decoding thread. Pictures are in grey levels.
"""

from dataclasses import dataclass

import cv2
import numpy as np

from fzip.common import graphics
from fzip.common.images import resize_rgb
from fzip.features.cuts import is_cut
from fzip.features.flow import moved_by

PIXELS_PER_CELL = 8  # of the square picture on which flow is found
COARSE_PIXELS = 4  # a side, that are averaged into one for the coarse detail
MIN_HALVED_CELL_PIXELS = 8  # a side; in a smaller cell, halving would blur its edges

PixelMeasures = dict[str, np.ndarray]  # each [..., G, G], but for the one flag `cut`


@dataclass(frozen=True)
class Picture:
    grey: np.ndarray  # at full detail, as floats, since rounding would add grain
    square: np.ndarray  # RGB bytes, squeezed to a square
    square_grey: np.ndarray  # bytes, for the flow
    thumbnail: np.ndarray  # [3, G, G] mean colours
    measures: PixelMeasures


def measure_picture(rgb: np.ndarray, grid: int) -> Picture:
    grey = graphics.grey(rgb.astype(np.float32))
    square = resize_rgb(rgb, (grid * PIXELS_PER_CELL,) * 2)
    levels = square.astype(np.float32)
    reduced_size = [max(1, side // COARSE_PIXELS) for side in grey.shape[::-1]]
    reduced = cv2.resize(grey, reduced_size, interpolation=cv2.INTER_AREA)
    measures = {
        "slope": _on_cells(_slope(graphics.grey(levels)), grid),
        "fine": _on_cells(_detail(grey), grid),
        "coarse": _on_cells(_detail(reduced), grid),
    }
    return Picture(grey, square, graphics.grey(square), _thumbnail(levels, grid), measures)


def measure_step(
    before: Picture, after: Picture, flow: np.ndarray, earlier_flow: np.ndarray
) -> PixelMeasures:
    """`flow` [2, S, S] leads from `after` back to `before`; `earlier_flow` one step further."""
    grid = len(after.square) // PIXELS_PER_CELL
    smooth_flow = _flow_on_cells(flow, 2 * grid)
    cell_flow = _flow_on_cells(smooth_flow, grid)
    carried_flow = [moved_by(plane, cell_flow) for plane in _flow_on_cells(earlier_flow, grid)]
    expected = _thumbnail(moved_by(before.square.astype(np.float32), flow), grid)
    return {
        "cut": np.array(is_cut(np.array([before.thumbnail, after.thumbnail]), cell_flow)),
        "flow": cell_flow,
        "flow_change": cell_flow - carried_flow,
        "flow_bend": _on_cells(_detail(smooth_flow[0]) + _detail(smooth_flow[1]), grid),
        "flicker": np.abs(after.thumbnail - expected).mean(0),
        # The fine detail that does not come from the frame before.
        "grain": _on_cells(_detail(after.grey - moved_by(before.grey, smooth_flow)), grid),
    }


def _detail(grey: np.ndarray) -> np.ndarray:
    """Edges repeat, so the frame's border is not texture."""
    return np.abs(cv2.Laplacian(grey, cv2.CV_32F, borderType=cv2.BORDER_REPLICATE))


def _slope(grey: np.ndarray) -> np.ndarray:
    """In grey levels a pixel, across plus down."""
    across = cv2.Sobel(grey, cv2.CV_32F, 1, 0, ksize=1, borderType=cv2.BORDER_REPLICATE)
    down = cv2.Sobel(grey, cv2.CV_32F, 0, 1, ksize=1, borderType=cv2.BORDER_REPLICATE)
    return (np.abs(across) + np.abs(down)) / 2


def _thumbnail(rgb: np.ndarray, grid: int) -> np.ndarray:
    return _on_cells(rgb, grid).transpose(2, 0, 1)


def _on_cells(values: np.ndarray, grid: int) -> np.ndarray:
    """Each cell's mean. OpenCV halves a picture many times sooner than it shrinks it otherwise."""
    height, width = values.shape[:2]
    if height % 2 == width % 2 == 0 and min(height, width) >= MIN_HALVED_CELL_PIXELS * grid:
        values = cv2.resize(values, (width // 2, height // 2), interpolation=cv2.INTER_AREA)
    return cv2.resize(values, (grid, grid), interpolation=cv2.INTER_AREA)


def _flow_on_cells(flow: np.ndarray, grid: int) -> np.ndarray:
    return np.array([_on_cells(plane, grid) for plane in flow])
