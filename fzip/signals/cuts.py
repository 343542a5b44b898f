"""The one test for a cut: whether a picture carries over from the frame before."""

from torch import Tensor

from fzip.signals.images import warp

_MAX_UNEXPLAINED = 0.25  # of the two pictures' variance; unrelated ones leave all of it
_NOISE = 4.0  # squared grey levels, so that a blank picture is not cut on every frame


def carries_over(before: Tensor, after: Tensor, flow: Tensor) -> Tensor:
    """[T]: whether `flow` [T, 2, G, G] turns thumbnails `before` [T, 3, G, G] into `after`."""
    shown = after.mean(1, keepdim=True)
    expected = warp(before.mean(1, keepdim=True), flow)
    spread = shown.var((1, 2, 3)) + expected.var((1, 2, 3))
    return (shown - expected).var((1, 2, 3)) < _MAX_UNEXPLAINED * spread + _NOISE
