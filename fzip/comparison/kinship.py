"""Is a stretch a copy, or only the same place at another time? A copy repeats A's motion."""

import numpy as np

from fzip.comparison.reel import spread
from fzip.comparison.stretch import Stretch

_STEP = 0.2  # seconds over which motion is measured
_WINDOW = 0.5  # seconds of steps that are judged together
_MIN_STEPS = 4  # two takes can cross for a moment
_MAX_WINDOWS = 40
_BUSIEST = 0.02  # the share of A's cells, by how much they change, that B is asked to follow
_MIN_CHANGE = 2.0  # grey levels: less is rounding
_FOLLOWED = 0.3  # of a cell's change: the most by which B's may differ
_COPY = 0.75  # of those cells followed; a second take of a repeated movement stays below it
_LIKELY = 0.4  # enough where nothing was picked to fit, or another stretch is a copy
_USUAL = 1.3  # usual distances within which frames match as well as the rest
_VISIBLE, _VISIBLE_CELLS = 10, 3  # grey levels, and cells: a movement that no compression hides
_MAX_RESTLESS = 0.2  # of a still scene's steps: key frames and a patch's coming and going


def _steps(stretch: Stretch) -> list[tuple[np.ndarray, np.ndarray]]:
    """For windows along the stretch, [steps, cells] how A changes and how B does."""
    likeness, pairs = stretch.likeness, stretch.pairs()
    lag = max(1, min(likeness.b.frames_in(_STEP), len(stretch) // 3))
    steps = len(stretch) - lag
    if steps < _MIN_STEPS:
        return []
    length = max(_MIN_STEPS, likeness.b.frames_in(_WINDOW))
    windows = np.array_split(np.arange(steps), max(1, steps // length))
    found = []
    for k in spread(len(windows), _MAX_WINDOWS):
        before, after = pairs[windows[k]], pairs[windows[k] + lag]
        in_a = likeness.of_a(after[:, 0]) - likeness.of_a(before[:, 0])
        in_b = likeness.of_b(after[:, 1]) - likeness.of_b(before[:, 1])
        # Exposure drifts alike in any two clips.
        found.append((in_a - in_a.mean(1, keepdims=True), in_b - in_b.mean(1, keepdims=True)))
    return found


def followed(stretch: Stretch) -> float:
    """The share of A's motion that B repeats, in the window where it does so best."""
    shares = [0.0]
    for in_a, in_b in _steps(stretch):
        change = np.abs(in_a)
        busy = change > max(_MIN_CHANGE, float(np.quantile(change, 1 - _BUSIEST)))
        close = np.abs(in_a - in_b) < _FOLLOWED * change
        shares.append((busy & close).sum() / max(busy.sum(), _BUSIEST * busy.size / 4))
    return float(max(shares))


def is_copy(stretch: Stretch) -> bool:
    return followed(stretch) >= (_LIKELY if stretch.spans_both else _COPY)


def is_placed(stretch: Stretch) -> bool:
    """Whether motion shows which part of A this is, given that B is a copy."""
    return followed(stretch) >= _LIKELY


def is_credible(stretch: Stretch) -> bool:
    """Whether this is from A, given that B is a copy."""
    likeness = stretch.likeness
    distance = np.median(likeness.distance(*stretch.pairs().T))
    return bool(distance <= _USUAL * likeness.usual) or is_copy(stretch)


def is_calm(stretch: Stretch) -> bool:
    """Whether nothing visibly moves in one of the two alone."""
    restless = [
        cells >= _VISIBLE_CELLS
        for in_a, in_b in _steps(stretch)
        for cells in (np.abs(in_a - in_b) > _VISIBLE).sum(1)
    ]
    return sum(restless) <= _MAX_RESTLESS * len(restless)
