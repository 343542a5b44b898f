"""What the detectors look at: small maps on disk, and a few numbers a frame in memory."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import cached_property

import cv2
import numpy as np

from fzip.common.spool import Spool

Box = tuple[float, float, float, float]
_REPEAT_REACH = 12  # frames: far enough to see two new pictures each way at 5 in 30 a second
_BAR_TOLERANCE = 2.0  # grey levels


@dataclass
class Evidence:
    """Rows are consecutive frames. Row t describes the step from t - 1 to t."""

    time: np.ndarray  # [T] seconds
    key: np.ndarray  # [T] whether it is a key frame
    damaged: np.ndarray  # [T]
    thumbnail: Spool  # [T, 3, G, G] mean colours, in grey levels
    residual: Spool  # [T, G, G] change that motion does not explain, in grey levels
    flow: Spool  # [T, 2, G, G] where each cell was, in frame sizes
    slope: Spool  # [T, G, G] how steep the picture is, in grey levels a pixel
    novelty: Spool  # [T, G, G] the debiased transport score
    maps: dict[str, Spool]  # the score and its cues
    cues: list[str]  # the names of those that went into the score
    pictures: Callable[[list[int]], Iterator[np.ndarray]]  # the RGB frames of rising rows

    def __len__(self) -> int:
        return len(self.time)

    @cached_property
    def interval(self) -> float:
        return float(np.median(np.diff(self.time)))

    @cached_property
    def elapsed(self) -> np.ndarray:
        """[T] each step's time, in usual intervals."""
        return np.diff(self.time, prepend=self.time[0] - self.interval) / self.interval

    @cached_property
    def steady_rate(self) -> bool:
        return bool(np.mean(np.abs(self.elapsed - 1) < 0.25) > 0.9)

    @cached_property
    def gop_break(self) -> np.ndarray:
        """[T] key frames that come early, where most come at a fixed distance."""
        keys, early = np.flatnonzero(self.key), np.zeros(len(self), bool)
        lengths = np.diff(keys)
        if len(lengths) > 2 and np.mean(lengths == np.median(lengths)) > 0.5:
            early[keys[1:][lengths < np.median(lengths)]] = True
        return early

    def frames_in(self, seconds: float, at_least: int = 1) -> int:
        return max(at_least, round(seconds / self.interval))

    @cached_property
    def step(self) -> np.ndarray:
        """[T] how far the thumbnail moves. Thumbnails average codec noise away."""
        steps = [
            rms(np.diff(self.thumbnail[max(span.start - 1, 0) : span.stop], axis=0))
            for span in self.thumbnail.spans()
        ]
        return np.concatenate([[0.0], *steps])

    @cached_property
    def unexplained(self) -> np.ndarray:
        return per_frame(self.residual, rms)

    @cached_property
    def transported(self) -> np.ndarray:
        return per_frame(self.novelty, lambda maps: maps.clip(0).mean((1, 2)))

    @cached_property
    def brightness(self) -> np.ndarray:
        return per_frame(self.thumbnail, lambda thumbnails: thumbnails.mean((1, 2, 3)))

    @cached_property
    def contrast(self) -> np.ndarray:
        return per_frame(self.thumbnail, lambda thumbnails: thumbnails.std((2, 3)).mean(1))

    @cached_property
    def repeated(self) -> np.ndarray:
        """[T] frames that show the last picture again while the scene is moving."""
        padded = np.pad(self.step, _REPEAT_REACH).astype(np.float32)
        windows = np.lib.stride_tricks.sliding_window_view(padded, _REPEAT_REACH)
        motion = np.partition(windows, -2)[:, -2]  # the second largest: one cut is not motion
        before, after = motion[: len(self)], motion[_REPEAT_REACH + 1 :]
        near_start = np.arange(len(self)) <= _REPEAT_REACH
        either = np.maximum(before, after)
        level = np.where(near_start | near_start[::-1], either, np.minimum(before, after))
        return np.asarray((self.step < 0.15 * level) & (self.step < 1))

    @cached_property
    def fresh(self) -> np.ndarray:
        """The rows that show a new picture. Row 0 has no step, so it is not one."""
        return np.flatnonzero(~self.repeated[1:]) + 1

    def neighbours(self, row: int, count: int) -> tuple[np.ndarray, np.ndarray]:
        """Up to `count` fresh rows on each side of `row`."""
        left, right = self.fresh.searchsorted([row, row + 1])
        return self.fresh[max(0, left - count) : left], self.fresh[right : right + count]

    def difference(self, row: int) -> np.ndarray:
        """[G, G] how much each cell's colour changes in one step."""
        return np.asarray(np.abs(self.thumbnail[row] - self.thumbnail[row - 1]).mean(0))

    def inside_bars(self, row: int) -> tuple[slice, slice]:
        """The cells of the picture in one step, less any plain bars that it is set in."""
        pair = self.thumbnail[row - 1 : row + 1]
        ground = np.median(pair[..., [0, 0, -1, -1], [0, -1, 0, -1]], (0, 2))
        drawn = np.abs(pair - ground[:, None, None]).max(1) > _BAR_TOLERANCE
        # Bars often carry a title or a watermark, so the picture is the largest thing on them.
        if shapes := shape_stats(drawn.any(0)).tolist():
            x, y, width, height, area = max(shapes, key=lambda shape: shape[-1])
            side = drawn.shape[-1]
            # In one frame only, it is a patch on a plain ground, unless it runs from edge to edge.
            in_both = drawn[:, y : y + height, x : x + width].mean((1, 2)).min() > 0.5
            is_rectangle = area > 0.9 * width * height and min(width, height) > 4
            if is_rectangle and (in_both or side in (width, height)):
                return _less_edges(y, height, side), _less_edges(x, width, side)
        return slice(None), slice(None)

    def distance(self, a: int, b: int) -> float:
        return float(rms((self.thumbnail[a] - self.thumbnail[b])[None])[0])


def _less_edges(start: int, length: int, side: int) -> slice:
    """The cell beside a bar is part bar."""
    return slice(start + (start > 0), start + length - (start + length < side))


def rms(rows: np.ndarray) -> np.ndarray:
    return np.asarray(np.sqrt(np.square(rows).mean(tuple(range(1, rows.ndim)))))


def per_frame(spool: Spool, reduce: Callable[[np.ndarray], np.ndarray]) -> np.ndarray:
    return np.concatenate([reduce(block) for block in spool.blocks()])


def runs(mask: np.ndarray) -> list[tuple[int, int]]:
    """The first and last position of each stretch of True."""
    edges = np.flatnonzero(np.diff(mask, prepend=False, append=False)).tolist()
    return [(first, stop - 1) for first, stop in zip(edges[::2], edges[1::2], strict=True)]


def blobs(mask: np.ndarray) -> list[np.ndarray]:
    """A mask for each connected region. Cells that are one cell apart count as connected."""
    count, labels = cv2.connectedComponents(cv2.dilate(mask.astype(np.uint8), np.ones((2, 2))))
    return [mask & (labels == label) for label in range(1, count)]


def shape_stats(mask: np.ndarray) -> np.ndarray:
    """[n, 5] the left, top, width, height and area of each connected shape."""
    return cv2.connectedComponentsWithStats(mask.astype(np.uint8))[2][1:]


def bounds(mask: np.ndarray) -> Box:
    x, y, width, height = cv2.boundingRect(mask.astype(np.uint8))
    rows, columns = mask.shape
    return x / columns, y / rows, (x + width) / columns, (y + height) / rows


def peak_region(values: np.ndarray) -> Box:
    """The box round the highest cell and those joined to it that come close."""
    return bounds(next(r for r in blobs(values >= 0.6 * values.max()) if r.flat[values.argmax()]))


def correlation(a: np.ndarray, b: np.ndarray) -> float:
    a, b = a.ravel() - a.mean(), b.ravel() - b.mean()
    return float(a @ b / (np.linalg.norm(a) * np.linalg.norm(b) + 1e-6))
