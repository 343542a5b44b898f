"""The order in which to show two files side by side."""

import numpy as np

from fzip.comparison.comparison import Comparison

NOTHING = -1  # in place of a frame


def in_step(comparison: Comparison, seconds: float) -> np.ndarray:
    """[rows, 2] frames of A and B. It follows B, and pauses it for what was removed.

    What only one file has is cut to `seconds`, so that an excerpt does not bring its whole source.
    """
    a, b = comparison.a, comparison.b
    steps = np.stack([np.full(len(b), NOTHING), np.arange(len(b))], axis=1)
    if not comparison.related:
        steps = steps[: b.frames_in(seconds)]
        steps[:, 0] = a.showing(b.times[: len(steps)])
        return steps
    steps[comparison.pairs[:, 1], 0] = comparison.pairs[:, 0]

    kept = np.ones(len(b), bool)
    for each in comparison.differences:
        if each.kind == "inserted" and each.b:
            kept[each.b[0] : each.b[1] + 1] = _ends(each.b, b.frames_in(seconds))
    parts, places = [steps[kept]], [np.flatnonzero(kept).astype(float)]
    for each in comparison.differences:
        if each.kind == "removed" and each.a:
            frames = np.arange(each.a[0], each.a[1] + 1)[_ends(each.a, a.frames_in(seconds))]
            parts.append(np.stack([frames, np.full(len(frames), NOTHING)], axis=1))
            follows = each.at == len(b) - 1 and NOTHING < steps[each.at, 0] < each.a[0]
            places.append(np.full(len(frames), each.at + (0.5 if follows else -0.5)))
    return np.vstack(parts)[np.argsort(np.concatenate(places), kind="stable")]


def _ends(span: tuple[int, int], most: int) -> np.ndarray:
    """For each frame of a span, whether it is among about `most` at its two ends."""
    position = np.arange(span[1] - span[0] + 1)
    return np.minimum(position, position[::-1]) < most / 2
