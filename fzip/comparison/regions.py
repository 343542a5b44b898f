"""Where matched frames differ by more than the copy's own compression explains."""

from collections.abc import Callable
from typing import NamedTuple

import cv2
import numpy as np
from scipy import ndimage
from scipy.optimize import nnls

from fzip.common.geometry import Box
from fzip.common.series import runs
from fzip.comparison.placement import Placement, moved
from fzip.comparison.reel import spread
from fzip.comparison.tone import Tone

_VIDEO_PIXELS, _STILL_PIXELS = 28_000, 200_000  # of a view
_SAMPLES = 16  # pairs from which tone and noise are measured
_ROUNDS = 3  # of fitting the noise, each without the cells that the last found far off
_CELL = 4  # pixels
_GRAIN = 5, 5  # pixels: what is finer is texture
_POOL = 3, 3  # cells over which an error is averaged
_MIN_ERROR = 0.8  # grey levels that are expected even of a flawless copy
_FRAME_QUANTILE = 0.6  # of a frame's cells: it shows how roughly this frame was compressed
_MAX_ROUGHNESS = 3.0  # a frame that is worse all over has been changed all over
_WEAK, _STRONG = 2.5, 4.0  # in expected errors: the edge of a region, and its core
_GLARING = 10.0  # in expected errors: enough in a single frame
_STEADY = 3  # frames that a lesser core must last
_CORE_CELLS, _GAP_CELLS = 4, 5  # the least size of a core, and the gap that parts two
_AFTERGLOW = 1 / 3  # of a region's usual surprise: less is what a codec leaves behind
_PAUSE = 0.5  # seconds for which a change may fade from view and still be one change
_FASTER = 0.99  # of A's period: B has a higher frame rate
_BLANK = 6  # grey levels within which a bar is one colour
_MOSTLY = 0.1, 0.9  # quantiles: a page from which one line was erased was blank but for that
_BLEED = 3  # cells into which a bar's edge is blurred and pooled
_LEVELS = 8  # of the stored maps to one expected error


class Region(NamedTuple):
    first: int  # positions among the pairs
    last: int
    box: Box  # in B's frame


class Residual:
    """What is left of B when A, in B's tone, is taken from it."""

    def __init__(self, placement: Placement, pairs: np.ndarray) -> None:
        self._placement, self._pairs = placement, pairs
        width, height = placement.size(_STILL_PIXELS if len(pairs) == 1 else _VIDEO_PIXELS)
        self._grid = width // _CELL, height // _CELL
        self._size = self._grid[0] * _CELL, self._grid[1] * _CELL
        sampled = pairs[spread(len(pairs), _SAMPLES)]
        self.in_a = np.array([self._of_a(i) for i, _ in sampled])
        self.in_b = np.array([self._of_b(j) for _, j in sampled])
        self.tone = Tone(self.in_a, self.in_b)
        measured = [self._measure(i, j) for i, j in sampled]
        errors, causes = (np.array(each) for each in zip(*measured, strict=True))
        self._weights = _expected_error(errors.ravel(), causes.reshape(-1, causes.shape[-1]))

    def regions(self, on_frame: Callable[[int], None]) -> list[Region]:
        a, b = self._placement.a, self._placement.b
        maps = np.zeros((len(self._pairs), *self._grid[::-1]), np.uint8)
        for k, (i, j) in enumerate(self._pairs):
            if not (a.damaged[i] or b.damaged[j]):
                error, causes = self._measure(i, j)
                surprise = error / (causes @ self._weights)
                surprise /= np.clip(np.quantile(surprise, _FRAME_QUANTILE), 1, _MAX_ROUGHNESS)
                maps[k] = np.minimum(surprise * _LEVELS, 255)
            on_frame(k)
        if b.period < _FASTER * a.period:
            _share_best(maps, self._pairs[:, 0])
        _clear_bars(maps, self.in_a, self.in_b)
        _clear_bars(*(each.swapaxes(1, 2) for each in (maps, self.in_a, self.in_b)))
        found = _regions(maps, b.frames_in(_PAUSE))
        return [each._replace(box=moved(each.box, self._placement.window)) for each in found]

    def _of_a(self, index: int) -> np.ndarray:
        return self._placement.of_a(index, self._size, colour=True)

    def _of_b(self, index: int) -> np.ndarray:
        return self._placement.of_b(index, self._size, colour=True)

    def _cells(self, pixels: np.ndarray) -> np.ndarray:
        cells = cv2.resize(pixels, self._grid, interpolation=cv2.INTER_AREA)
        return cv2.blur(cells, _POOL)

    def _measure(self, i: int, j: int) -> tuple[np.ndarray, np.ndarray]:
        """Each cell's error, and [..., 3] what makes a codec err: anything, texture and motion."""
        original = self._of_a(i)
        wanted, seen = self.tone(original), self._of_b(j).astype(np.float32)
        error = cv2.GaussianBlur(wanted - seen, (3, 3), 0)
        texture = np.maximum(_texture(wanted), _texture(seen))  # either may be the rougher copy
        beside = self._of_a(i - 1 if i else min(1, len(self._placement.a) - 1))
        motion = cv2.cvtColor(cv2.absdiff(original, beside), cv2.COLOR_BGR2GRAY).astype(np.float32)
        causes = np.ones(self._grid[::-1]), self._cells(texture), np.sqrt(self._cells(motion))
        return self._cells(np.abs(error)).mean(-1), np.stack(causes, axis=-1)


def _texture(picture: np.ndarray) -> np.ndarray:
    grey = cv2.cvtColor(picture, cv2.COLOR_BGR2GRAY)
    return np.abs(grey - cv2.blur(grey, _GRAIN))


def _expected_error(errors: np.ndarray, causes: np.ndarray) -> np.ndarray:
    """The weights of the causes, fitted to the cells that are not far off."""
    expected = np.full(len(errors), np.median(errors) + _MIN_ERROR)
    for _ in range(_ROUNDS):
        usual = errors <= _WEAK * expected
        weights = nnls(causes[usual] / expected[usual, None], errors[usual] / expected[usual])[0]
        weights[0] = max(weights[0], _MIN_ERROR)
        expected = causes @ weights
    return weights


def _share_best(maps: np.ndarray, in_a: np.ndarray) -> None:
    """Judge a frame of A by the frame of B that fits it best: a faster B has moments between."""
    for first, last in runs(np.diff(in_a) == 0):
        group = maps[first : last + 2]
        group[:] = group[group.sum((1, 2)).argmin()]


def _clear_bars(maps: np.ndarray, in_a: np.ndarray, in_b: np.ndarray) -> None:
    """Leave out rows at the top and bottom that are one colour in B, where A has a picture.

    They are bars that a dark picture hid from `Reel.content`.
    """
    blank = np.ptp(in_b, axis=(0, 2)).max(-1) <= _BLANK
    for way in (1, -1):
        if height := int(np.argmin(blank[::way])):
            hidden = in_a[:, ::way][:, :height]
            if np.ptp(np.quantile(hidden, _MOSTLY, axis=(0, 1, 2)), axis=0).max() > _BLANK:
                maps[:, ::way][:, : height // _CELL + _BLEED] = 0


def _regions(maps: np.ndarray, pause: int) -> list[Region]:
    """Cores that last, each with its fringe, from [frames, rows, columns] of surprise."""
    lasting = ndimage.grey_opening(maps, (min(_STEADY, len(maps)), 1, 1))
    cores = (lasting >= _STRONG * _LEVELS) | (maps >= _GLARING * _LEVELS)
    busy = ndimage.maximum_filter1d(cores.any((1, 2)), 2 * pause + 1)
    found = []
    for start, end in runs(busy):
        near, strong = maps[start : end + 1], cores[start : end + 1]
        labels, _ = ndimage.label(
            ndimage.maximum_filter(strong, (pause + 1, _GAP_CELLS, _GAP_CELLS))
        )
        for label, where in enumerate(ndimage.find_objects(labels), 1):
            own = labels[where] == label
            if (strong[where] & own).sum((1, 2)).max() >= _CORE_CELLS:
                first, last, cells = _extent(near[where] * own, strong[where] & own)
                mask = np.zeros(maps.shape[1:], bool)
                mask[where[1:]] = cells
                since = start + where[0].start
                found.append(Region(since + first, since + last, Box.around(mask)))
    return found


def _extent(maps: np.ndarray, core: np.ndarray) -> tuple[int, int, np.ndarray]:
    """A region's first and last frame, and its cells. A codec's afterglow is left out."""
    level = np.sort(maps.reshape(len(maps), -1), axis=1)[:, -_CORE_CELLS:].mean(1)
    typical = float(np.median(level[core.any((1, 2))]))
    least = min(typical, max(_WEAK * _LEVELS, _AFTERGLOW * typical))
    shown = np.flatnonzero(level >= least)
    return int(shown[0]), int(shown[-1]), maps[shown].max(0) >= least
