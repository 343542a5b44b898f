"""Where two examiners saw one thing."""

from collections import defaultdict
from collections.abc import Iterator
from dataclasses import replace

import cv2
import numpy as np

from fzip.common.geometry import Box, blobs
from fzip.common.series import rms
from fzip.examiners import closeup
from fzip.examiners.base import Finding, Kind
from fzip.examiners.jumps import FRAMES_FOREIGN, FRAMES_MISSING, FRAMES_REVERSED, SCENE_CUT
from fzip.examiners.lasting import REGION_INCONSISTENT
from fzip.examiners.ordinary import CAPTION_OR_LOGO, FLASH
from fzip.examiners.regions import REGION_APPEARS, REGION_VANISHES, Regions
from fzip.examiners.shaking import REGION_SHAKES
from fzip.exhibit.exhibit import Exhibit
from fzip.exhibit.motion import Motion

_REGIONS = {REGION_APPEARS, REGION_VANISHES}
_JUMPS = {FRAMES_MISSING, FRAMES_FOREIGN, FRAMES_REVERSED}
_LASTING = {REGION_INCONSISTENT, REGION_SHAKES}
_BY_NAME = {kind.name: kind for kind in Regions.kinds}
_MAX_CONFINED = 0.65  # of the picture; past this, too little is left to show the scene going on
_MIN_LOOK = 1.7  # a weaker region is under every threshold, and not worth decoding for


def settle(exhibit: Exhibit, found: list[Finding]) -> list[Finding]:
    if exhibit.measured is None:
        return found
    found = [c for c in found if c.kind not in _REGIONS or c.value >= _MIN_LOOK]
    return list(_look_closer(exhibit, list(_local_or_global(exhibit.motion, found))))


def _local_or_global(motion: Motion, found: list[Finding]) -> Iterator[Finding]:
    """A pasted patch makes the whole frame's step spike, and a jump makes moving things pop."""
    regions = defaultdict(list)
    for c in found:
        if c.kind in _REGIONS:
            regions[c.start].append(c)
    overruled: set[int] = set()
    for c in found:
        whole_frame = c.kind in _JUMPS or (c.box is None and c.kind in {FLASH, SCENE_CUT})
        if whole_frame and c.start in regions:
            if _is_confined(motion, c.start, [r.box for r in regions[c.start] if r.box]):
                continue
            overruled.update((c.start, c.end + (c.kind != FRAMES_MISSING)))
        if c.kind not in _REGIONS:
            yield c
    for row in regions.keys() - overruled:
        yield from regions[row]


def _is_confined(motion: Motion, row: int, boxes: list[Box]) -> bool:
    """Whether the rest of the scene takes its usual step, and the boxes are not all that moves."""
    rows = [row, *np.concatenate(motion.neighbours(row, 2)).tolist()]
    steps = np.array([motion.difference(t) for t in rows])
    inside = np.any([box.cells(steps.shape, 1) for box in boxes], axis=0)
    # A box may hold only the part of a caption that the flow could not explain.
    stark = steps[0] > np.maximum(0.4 * rms(steps[:1, inside]), 4 * np.median(steps[1:], 0))
    inside |= next((b for b in blobs(stark) if (b & inside).any() and b.mean() < 0.2), False)
    if max(inside.mean(), inside[motion.inside_bars(row)].mean()) > _MAX_CONFINED:
        return False
    outer, inner = rms(steps[..., ~inside]), rms(steps[..., inside])
    was_moving = np.median(inner[1:]) > max(1.0, 4 * np.median(outer[1:]), inner[0] / 8)
    return bool(outer[0] < 2 * np.median(outer[1:]) + 0.02 * inner[0] + 0.3 and not was_moving)


def _look_closer(exhibit: Exhibit, found: list[Finding]) -> Iterator[Finding]:
    """One more pass over the video, for just the frames in question."""
    waiting = defaultdict(list)
    for c in found:
        if c.kind in _REGIONS or c.kind == SCENE_CUT:
            waiting[c.start].append(c)
        elif c.kind in _LASTING:
            waiting[(c.start + c.end) // 2].append(c)
        else:
            yield c
    rows = sorted({t for row in waiting for t in (row - 1, row)})
    before = np.empty(0)
    for row, after in zip(rows, exhibit.pictures(rows), strict=True):
        for c in waiting.get(row, []):
            yield replace(c, kind=_kind(exhibit.motion, c, before, after))
        before = after


def _kind(motion: Motion, c: Finding, before: np.ndarray, after: np.ndarray) -> Kind:
    if c.box is None:
        return FRAMES_MISSING if closeup.same_view(before, after) else c.kind
    if c.kind in _LASTING:
        return CAPTION_OR_LOGO if closeup.holds_graphics(after, c.box) else c.kind
    flow = motion.flow[c.start]
    hole = c.box.cells(flow.shape, 1)
    known = (~hole).astype(np.float32)
    weight = cv2.GaussianBlur(known, (0, 0), 4) + 1e-6
    scene = np.array([cv2.GaussianBlur(plane * known, (0, 0), 4) / weight for plane in flow])
    return _BY_NAME[closeup.classify_region(before, after, c.box, scene)]
