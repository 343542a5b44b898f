"""Show a decoded picture as a player does: upright, square-pixelled, in RGB."""

import math
import threading
from collections import defaultdict
from dataclasses import dataclass
from fractions import Fraction

import av
import cv2
import numpy as np
from av.video.reformatter import VideoReformatter

from fzip.media.colour import to_rgb


def fit_within(width: int, height: int, max_side: int | None) -> tuple[int, int]:
    """The size with the same shape whose longer side is at most `max_side`. Never larger."""
    scale = min(1.0, (max_side or math.inf) / max(width, height))
    return max(1, round(width * scale)), max(1, round(height * scale))


@dataclass(frozen=True)
class Orientation:
    """One of the eight ways to turn or mirror a picture: a transpose, then flips."""

    transpose: bool = False
    flip_x: bool = False
    flip_y: bool = False

    @classmethod
    def of(cls, picture: av.VideoFrame) -> "Orientation":
        """From the display matrix, which is also how FFmpeg hands over EXIF orientation."""
        matrix = picture.side_data.get("DISPLAYMATRIX")
        if matrix is None:
            return cls()
        a, b, _, c, d = np.frombuffer(bytes(matrix), np.int32)[:5].tolist()
        # A point (x, y) is shown at (a x + c y, b x + d y).
        return cls(True, c < 0, b < 0) if abs(b) > abs(a) else cls(False, a < 0, d < 0)

    @property
    def mirrored(self) -> bool:
        return self.transpose ^ self.flip_x ^ self.flip_y

    @property
    def rotation(self) -> int:
        """Degrees counter-clockwise, applied before any left-right mirror."""
        if self.transpose:
            return 90 if self.flip_y else 270
        return 180 if self.flip_y else 0

    def apply(self, rgb: np.ndarray) -> np.ndarray:
        if self.transpose:
            rgb = cv2.transpose(rgb)
        if self.flip_x:
            rgb = cv2.flip(rgb, 1)
        return cv2.flip(rgb, 0) if self.flip_y else rgb


def displayed_size(
    picture: av.VideoFrame, pixel_aspect: Fraction | None, orientation: Orientation
) -> tuple[int, int]:
    width = max(1, round(picture.width * (pixel_aspect or 1)))
    return (picture.height, width) if orientation.transpose else (width, picture.height)


class Painter:
    """Scales and converts colour in one step, to one shape for the whole clip. Thread-safe."""

    def __init__(self, width: int, height: int) -> None:
        self._size = width, height
        self._scalers: dict[tuple[int, int], VideoReformatter] = defaultdict(VideoReformatter)
        self._lock = threading.Lock()  # scaling writes to the scaler, and to the picture's tags

    def paint(
        self, picture: av.VideoFrame, orientation: Orientation, max_side: int | None = None
    ) -> np.ndarray:
        size = fit_within(*self._size, max_side)
        width, height = size[::-1] if orientation.transpose else size
        with self._lock:
            pixels = to_rgb(picture, width, height, self._scalers[size])
        return np.ascontiguousarray(orientation.apply(pixels))
