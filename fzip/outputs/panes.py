"""Draw a frame of A beside a frame of B, with a box round each changed region in both."""

from collections.abc import Iterator

import cv2
import numpy as np

from fzip.common.geometry import Box
from fzip.comparison.comparison import Comparison
from fzip.comparison.placement import moved
from fzip.comparison.reel import Reel
from fzip.comparison.steps import NOTHING
from fzip.media.picture import fit_within

_VIDEO_SIDE, _STILL_SIDE, _MIN_SIDE = 560, 1000, 320  # pixels of a pane's longer side
_GUTTER = 8  # pixels between the panes
_GROUND, _INK, _BOX = (24, 24, 24), (200, 200, 200), (255, 176, 97)
_FONT, _FONT_SCALE = cv2.FONT_HERSHEY_SIMPLEX, 0.6


class Panes:
    def __init__(self, comparison: Comparison) -> None:
        self._comparison = comparison
        sizes = [(r.video.info.width, r.video.info.height) for r in (comparison.a, comparison.b)]
        most = _STILL_SIDE if len(comparison.a) == len(comparison.b) == 1 else _VIDEO_SIDE
        self._side = int(np.clip(np.max(sizes), _MIN_SIDE, most))
        # Each at the same longer side, and in a pane of the same size.
        self._sizes = [fit_within(w * self._side, h * self._side, self._side) for w, h in sizes]
        self._pane = [side + side % 2 for side in np.max(self._sizes, axis=0).tolist()]
        self.size = 2 * self._pane[0] + _GUTTER, self._pane[1]

    def draw(self, steps: np.ndarray) -> Iterator[np.ndarray]:
        """An RGB picture for each row of [rows, 2] frames."""
        found, info = self._comparison, self._comparison.b.video.info
        changes = [
            (each.b, Box(*np.divide(each.box, (info.width, info.height) * 2)))
            for each in found.differences
            if each.box and each.b
        ]
        pictures = self._pictures(found.a, steps[:, 0]), self._pictures(found.b, steps[:, 1])
        gutter = np.full((self._pane[1], _GUTTER, 3), _GROUND, np.uint8)
        for j, left, right in zip(steps[:, 1], *pictures, strict=True):
            in_b = [box for (first, last), box in changes if first <= j <= last]
            in_a = [moved(box, found.to_a) for box in in_b]
            yield np.hstack([self._fill(0, left, in_a), gutter, self._fill(1, right, in_b)])

    def _pictures(self, reel: Reel, frames: np.ndarray) -> Iterator[np.ndarray | None]:
        """From the file in one pass. A frame that is out of order comes from the small copies."""
        reached = np.maximum.accumulate(frames)
        ahead = np.diff(reached, prepend=NOTHING) > 0
        decoded = reel.video.select(frames[ahead], self._side)
        for index, furthest, is_new in zip(frames, reached, ahead, strict=True):
            if is_new:
                latest = next(decoded).rgb
            if index == NOTHING:
                yield None
            elif index == furthest:
                yield latest
            else:
                yield cv2.cvtColor(reel.picture(index, colour=True), cv2.COLOR_BGR2RGB)

    def _fill(self, side: int, rgb: np.ndarray | None, boxes: list[Box]) -> np.ndarray:
        (width, height), size = self._pane, self._sizes[side]
        pane = np.empty((height, width, 3), np.uint8)
        cv2.rectangle(pane, (0, 0), (width, height), _GROUND, cv2.FILLED)
        if rgb is None:
            words = f"not in {'AB'[side]}"
            (length, _), _ = cv2.getTextSize(words, _FONT, _FONT_SCALE, 1)
            start = (width - length) // 2, height // 2
            return cv2.putText(pane, words, start, _FONT, _FONT_SCALE, _INK, 1, cv2.LINE_AA)
        picture = cv2.resize(rgb, size)
        for box in boxes:
            x0, y0, x1, y1 = box.in_pixels(*size)
            for colour, thickness in (((0, 0, 0), 4), (_BOX, 2)):
                cv2.rectangle(picture, (x0, y0), (x1 - 1, y1 - 1), colour, thickness)
        left, top = (width - size[0]) // 2, (height - size[1]) // 2
        pane[top : top + size[1], left : left + size[0]] = picture
        return pane
