"""How unlike a frame of B is to a frame of A, measured against the noise of the copy."""

import cv2
import numpy as np
from scipy.spatial import KDTree

from fzip.common.series import correlation
from fzip.comparison.placement import Placement, detail
from fzip.comparison.reel import spread
from fzip.comparison.tone import Tone

USUAL = 1.3  # usual distances within which frames match as well as the rest
_CELLS = 1_600  # in a frame's thumbnail: a walker far from the camera still fills a few
_BLOCK = 256  # frames that are held as floats at once
_AXES, _AXIS_SAMPLES = 16, 200  # of the search index, and the frames they are found from
_NEIGHBOURS = 8  # that the index offers for each frame
_SLACK = 1.0  # the index may offer frames twice as far as the nearest, which keeps it quick
_STEPS = np.arange(-1, 4)  # frames on from its neighbour's match, where a frame's own is sought
_SAMPLES = 48  # pairs from which tone and noise are measured
_NEARLY = 0.85  # of the best correlation: such pairs are taken to be true ones
_MIN_NOISE = 1.5  # grey levels
_NOISE_QUANTILE = 0.8  # of a frame's cells; a changed region lies above it
_MIN_DISTANCE = 0.05  # so that rounding is not taken for evidence in a flawless copy
_FOREIGN_DISTANCE, _FOREIGN_LIKENESS = 2.5, 0.45  # in usual distances; correlation of detail


class Likeness:
    def __init__(self, placement: Placement) -> None:
        self.a, self.b = placement.a, placement.b
        size = placement.size(_CELLS)
        self.shape = size[::-1]  # of a thumbnail
        self._a = np.empty((len(self.a), *self.shape), np.uint8)
        self._b = np.empty((len(self.b), *self.shape), np.uint8)
        for thumbnails, view in ((self._a, placement.of_a), (self._b, placement.of_b)):
            for index in range(len(thumbnails)):
                thumbnails[index] = view(index, size)

        offered = self._search()
        alike = np.array([self.correlation(i, j) for j, i in enumerate(offered[:, 0])])
        true = np.flatnonzero(alike >= min(alike.max(), _NEARLY * alike.max()))
        true = true[spread(len(true), _SAMPLES)]
        tone = Tone(self._a[offered[true, 0], ..., None], self._b[true, ..., None])
        self._tone = tone(np.arange(256)[:, None]).ravel().astype(np.float32)
        errors = np.abs(self.of_a(offered[true, 0]) - self.of_b(true))
        self.noise = max(_MIN_NOISE, 2 * float(np.median(np.quantile(errors, _NOISE_QUANTILE, 1))))

        # For each frame of B, the frame of A that is most like it, and their distance.
        self.nearest, self.least = self._nearest(offered)
        self.usual = max(_MIN_DISTANCE, float(np.median(self.least[true])))
        self.foreign = np.array([self.is_foreign(i, j) for j, i in enumerate(self.nearest)])

    def of_a(self, frames: np.ndarray) -> np.ndarray:
        """[n, cells] thumbnails, in B's tone."""
        return cv2.LUT(self._a[frames].reshape(len(frames), -1), self._tone)

    def of_b(self, frames: np.ndarray) -> np.ndarray:
        return self._b[frames].reshape(len(frames), -1).astype(np.float32)

    def distance(self, in_a: np.ndarray, in_b: np.ndarray) -> np.ndarray:
        """Of each pair. It grows ever more slowly with a cell's error, so a patch adds little."""
        in_a, in_b = np.broadcast_arrays(in_a, in_b)
        keys, back = np.unique(in_a * len(self.b) + in_b, return_inverse=True)
        distances = np.empty(len(keys), np.float32)
        for start in range(0, len(keys), _BLOCK):
            i, j = np.divmod(keys[start : start + _BLOCK], len(self.b))
            error = (self.of_a(i) - self.of_b(j)) / np.float32(self.noise)
            distances[start : start + _BLOCK] = np.log(1 + error * error).mean(1)
        return distances[back].reshape(in_a.shape)

    def excess(self, in_a: np.ndarray, in_b: np.ndarray) -> np.ndarray:
        """How much worse each pair is than its frame of B's best: 1 is twice the distance."""
        least = self.least[in_b]
        return (self.distance(in_a, in_b) - least) / ((least + self.usual) / 2)

    def correlation(self, i: int, j: int) -> float:
        return correlation(detail(self._a[i]), detail(self._b[j]))

    def is_foreign(self, i: int, j: int) -> bool:
        """Whether the two are different pictures altogether."""
        far = self.distance(np.array([i]), np.array([j]))[0] > _FOREIGN_DISTANCE * self.usual
        return bool(far) and self.correlation(i, j) < _FOREIGN_LIKENESS

    def _search(self) -> np.ndarray:
        """[frames of B, k] likely frames of A, without trying every pair."""

        def rows(thumbnails: np.ndarray) -> np.ndarray:
            values = thumbnails.reshape(len(thumbnails), -1).astype(np.float32)
            values -= values.mean(1, keepdims=True)
            return values / (values.std(1, keepdims=True) + 1)

        sample = rows(self._a[spread(len(self._a), _AXIS_SAMPLES)])
        axes = np.linalg.svd(sample - sample.mean(0), full_matrices=False)[2][:_AXES].T
        in_a, in_b = (
            np.vstack([rows(each[k : k + _BLOCK]) @ axes for k in range(0, len(each), _BLOCK)])
            for each in (self._a, self._b)
        )
        distinct, frames = np.unique(in_a, axis=0, return_index=True)  # equal ones clog the tree
        ranks = range(1, min(_NEIGHBOURS, len(distinct)) + 1)
        return frames[KDTree(distinct).query(in_b, list(ranks), eps=_SLACK)[1]]

    def _nearest(self, offered: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """The best frame on offer, or a better one near a neighbour's, forwards and backwards."""
        frames = np.arange(len(self.b))
        distances = self.distance(offered, frames[:, None])
        nearest, least = offered[frames, distances.argmin(1)], distances.min(1)
        for direction in (1, -1):
            for j in frames[::direction][1:]:
                near = (nearest[j - direction] + direction * _STEPS).clip(0, len(self.a) - 1)
                distances = self.distance(near, j)
                if distances.min() < least[j]:
                    nearest[j], least[j] = near[distances.argmin()], distances.min()
        return nearest, least
