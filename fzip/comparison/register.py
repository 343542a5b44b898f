"""Find the placement: guess it from the frames' shapes or from key points, then fit it."""

from collections.abc import Iterator
from itertools import product
from typing import NamedTuple

import cv2
import numpy as np

from fzip.comparison.placement import MIRROR, Pair, Placement, from_pixels, onto, view
from fzip.comparison.reel import Reel, spread

_PROBES = 5  # frames of the shorter input that are looked for in the longer, by key points
_GLANCES = 100  # and by a glance at the whole picture, which costs far less
_STRIDE = 0.25, 1.0  # seconds between the frames they are tried on: the least and the most
_GLANCE = 16, 16  # pixels of the picture that puts those frames in order
_BATCH, _LEADS = 12, 2  # frames searched for key points at a time, and the matches followed up
_POINTS = 300  # in a frame
_FAINT = 0.01  # SIFT's contrast threshold, lowered for dim and soft footage
_DISTINCT = 0.8  # Lowe's ratio of a point's best match to its second best
_MIN_POINTS = 7  # that agree on a placement; three always do
_POINT_ERROR = 3.0  # pixels
_UPRIGHT = 0.06  # radians: a lesser turn between two moments is the camera's
_ROUGH, _FINE = 3_000, 14_000  # pixels of a view
_SAME_PICTURE, _SURE = 0.4, 0.85  # correlation of detail: the least, and enough to stop looking
_SLIGHT = 0.01  # of the frame: a fit that moves a guess by less confirms it
_GAIN = 0.002  # of correlation, for which it is worth leaving a simpler answer
_POLISH_PAIRS = 6
_SETTLED = 0.004  # of the frame: a quarter of a thumbnail's cell, too little to alter an alignment
_MAX_SHIFT = 12  # frames by which a crop and a pan can have been taken for each other


class Lead(NamedTuple):
    placement: Placement
    pair: Pair
    likeness: float = 0.0


def register(a: Reel, b: Reel) -> Placement | None:
    """None if the two have no picture in common."""
    if a.duration < b.duration:
        found = register(b, a)
        return found and found.reversed()
    probes = spread(len(b), _PROBES)
    stride = a.frames_in(float(np.clip(b.duration / _PROBES, *_STRIDE)))
    keys = np.union1d(np.arange(0, len(a), stride), a.showing(b.times[probes]))
    guess, keys = _uncropped(a, b, keys, np.union1d(probes, spread(len(b), _GLANCES)))
    best = _settle(guess, stride)
    if best.likeness < _SURE or best.placement.distance(guess.placement) > _SLIGHT:
        for leads in _key_point_leads(a, b, keys, probes):
            settled = [_settle(lead, stride) for lead in leads]
            best = max([best, *settled], key=lambda lead: lead.likeness)
            if best.likeness >= _SURE:
                break
    return best.placement if best.likeness >= _SAME_PICTURE else None


def polish(placement: Placement, pairs: np.ndarray) -> tuple[Placement, bool]:
    """Fit to aligned frames all along the clip, and say whether they must be aligned again.

    Under a moving camera, a crop further along looks much like a later moment. Only the right
    one of the two fits throughout, so frames a little earlier and later are tried too.
    """
    pairs = pairs[spread(len(pairs), _POLISH_PAIRS)]

    def fit(start: Placement, shift: int) -> tuple[Placement, float]:
        shifted = [(min(max(i + shift, 0), len(start.a) - 1), j) for i, j in pairs.tolist()]
        return start.fitted(shifted, _FINE)

    best, likeness = unshifted, _ = fit(placement, 0)
    for direction in (1, -1):
        for shift in range(1, _MAX_SHIFT):
            other, its_likeness = fit(best, direction * shift)
            if its_likeness < likeness + _GAIN:
                break
            best, likeness = other, its_likeness
    return best, best is not unshifted or best.distance(placement) > _SETTLED


def _uncropped(a: Reel, b: Reel, keys: np.ndarray, probes: np.ndarray) -> tuple[Lead, np.ndarray]:
    """The best guess if B shows all of A, and the keys with the likeliest first."""

    def glances(reel: Reel, frames: np.ndarray, flip: np.ndarray) -> np.ndarray:
        views = [view(reel.picture(i), onto(reel.content) @ flip, _GLANCE) for i in frames]
        rows = np.reshape(views, (len(frames), -1)).astype(np.float32)
        rows -= rows.mean(1, keepdims=True)
        return rows / (np.linalg.norm(rows, axis=1, keepdims=True) + 1)

    flips = np.eye(3), MIRROR
    alike = np.array([glances(b, probes, flip) for flip in flips]) @ glances(a, keys, flips[0]).T
    flip, probe, key = np.unravel_index(alike.argmax(), alike.shape)
    matrix = onto(a.content) @ flips[flip] @ np.linalg.inv(onto(b.content))
    lead = Lead(Placement(a, b, matrix), (keys[key], probes[probe]))
    return lead, keys[np.argsort(-alike.max((0, 1)), kind="stable")]


def _key_point_leads(
    a: Reel, b: Reel, keys: np.ndarray, probes: np.ndarray
) -> Iterator[list[Lead]]:
    """The best matches of SIFT points in each batch of keys."""
    sift = cv2.SIFT.create(_POINTS, contrastThreshold=_FAINT)

    def points(picture: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        found, described = sift.detectAndCompute(cv2.equalizeHist(picture), None)
        if not found:
            return np.empty((0, 2)), np.empty((0, 128))
        unit = described / np.linalg.norm(described, axis=1, keepdims=True)
        return np.array([point.pt for point in found]), unit

    sought = [(j, np.eye(3), points(b.picture(j))) for j in probes]
    sought += [(j, MIRROR, points(cv2.flip(b.picture(j), 1))) for j in probes]
    for start in range(0, len(keys), _BATCH):
        offered = [(i, points(a.picture(i))) for i in keys[start : start + _BATCH]]
        best: dict[int, Lead] = {}  # for each probe, so that the leads are of different moments
        for (j, flip, in_b), (i, in_a) in product(sought, offered):
            agreeing, warp = _match(in_b, in_a)
            matrix = from_pixels(a.size) @ warp @ np.linalg.inv(from_pixels(b.size)) @ flip
            lead = Lead(Placement(a, b, matrix), (i, j), agreeing)
            to_beat = best[j].likeness if j in best else _MIN_POINTS - 1
            if agreeing > to_beat and lead.placement.is_plausible:
                best[j] = lead
        yield sorted(best.values(), key=lambda lead: -lead.likeness)[:_LEADS]


def _match(
    source: tuple[np.ndarray, np.ndarray], target: tuple[np.ndarray, np.ndarray]
) -> tuple[int, np.ndarray]:
    """How many points agree on one affine map, and that map."""
    if min(len(source[0]), len(target[0])) < _MIN_POINTS:
        return 0, np.eye(3)
    apart = 1 - source[1] @ target[1].T  # half the squared distance
    nearest, two = apart.argmin(1), np.partition(apart, 1, axis=1)
    mutual = apart.argmin(0)[nearest] == np.arange(len(nearest))
    kept = mutual & (two[:, 0] < _DISTINCT**2 * two[:, 1])
    if kept.sum() < _MIN_POINTS:
        return 0, np.eye(3)
    warp, agree = cv2.estimateAffine2D(
        source[0][kept], target[0][nearest[kept]], ransacReprojThreshold=_POINT_ERROR, maxIters=300
    )
    if warp is None or not np.isfinite(warp).all():
        return 0, np.eye(3)
    return int(agree.sum()), np.vstack([warp, (0, 0, 1)])


def _settle(lead: Lead, stride: int) -> Lead:
    """Walk to the frame of A that fits the lead's frame of B best, in ever shorter steps."""
    placement, (i, j), _ = lead
    a, matrix = placement.a, placement.matrix.copy()
    turn = bool(np.hypot(matrix[0, 1], matrix[1, 0]) > 2 * _UPRIGHT * abs(matrix[0, 0]))
    if not turn:
        matrix[:2, 2] += matrix[0, 1] / 2, matrix[1, 0] / 2  # the centre stays where it is
        matrix[0, 1] = matrix[1, 0] = 0
        placement = Placement(a, placement.b, matrix)
        if not placement.is_plausible:
            return lead._replace(likeness=0.0)
    placement, likeness = placement.fitted([(i, j)], _ROUGH, turn=turn)
    step, tried = max(1, stride // 2), {i}
    while step:
        near = [k for k in (i - step, i + step) if 0 <= k < len(a) and k not in tried]
        tried.update(near)
        fits = [(*placement.fitted([(k, j)], _ROUGH, turn=turn), k) for k in near]
        if better := [fit for fit in fits if fit[1] > likeness]:
            placement, likeness, i = max(better, key=lambda fit: fit[1])
        else:
            step //= 2
    return Lead(placement, (i, j), likeness)
