"""What the examiners of lasting regions share."""

from collections.abc import Iterator
from dataclasses import replace

import numpy as np

from fzip.common.geometry import Box, peak_region, widen
from fzip.examiners import closeup
from fzip.examiners.base import Finding
from fzip.examiners.graphics import holds_graphics
from fzip.examiners.ordinary import CAPTION_OR_LOGO
from fzip.exhibit.exhibit import Exhibit

_MOST = 3  # regions at one time


def peaks(values: np.ndarray, least: float) -> Iterator[tuple[float, Box]]:
    """The separate peaks of a map that reach `least`, which is above 0, the highest first."""
    left = values.copy()
    for _ in range(_MOST):
        if (value := float(left.max())) < least:
            return
        box = Box.around(peak_region(left))
        yield value, box
        left[widen(box.cells(left.shape), 2)] = 0


def less_graphics(exhibit: Exhibit, findings: list[Finding]) -> list[Finding]:
    """Name as a caption each finding that could pass its threshold and holds lettering."""
    ordered = sorted(findings, key=lambda found: found.start + found.end)
    strong = [f for f in ordered if f.kind.threshold and f.value >= f.kind.threshold.floor]
    pictures = closeup.look(exhibit, [[(found.start + found.end) // 2] for found in strong])
    lettered = {
        id(found)
        for found, (rgb,) in zip(strong, pictures, strict=True)
        if found.box and holds_graphics(rgb[found.box.window(rgb.shape)])
    }
    return [
        replace(f, kind=CAPTION_OR_LOGO, value=1.0) if id(f) in lettered else f for f in ordered
    ]
