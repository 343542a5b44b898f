"""Run every detector, look closer where needed, and let one cause give one event."""

from collections import defaultdict
from collections.abc import Iterator
from dataclasses import replace

import cv2
import numpy as np

from fzip.findings import closeup
from fzip.findings.events import Candidate
from fzip.findings.evidence import Box, Evidence, blobs, rms
from fzip.findings.jumps import find_jumps
from fzip.findings.ordinary import find_damage, find_entrances, find_fades, find_gaps
from fzip.findings.regions import find_lasting_regions, find_sudden_regions
from fzip.findings.repeats import find_freezes, find_loops, find_rate_conversion
from fzip.findings.shaking import find_shaking

DETECTORS = (
    find_damage,
    find_fades,
    find_gaps,
    find_rate_conversion,
    find_freezes,
    find_loops,
    find_jumps,
    find_sudden_regions,
    find_lasting_regions,
    find_shaking,
    find_entrances,
)

_REGIONS = {"region_appears", "region_vanishes"}
_JUMPS = {"frames_missing", "frames_foreign", "frames_reversed"}
_STEPS = _REGIONS | _JUMPS | {"scene_cut", "flash", "key_frame_pulse"}
_LASTING = {"region_inconsistent", "region_shakes"}
_SIDE_EFFECTS = _LASTING | {"object_enters"}
# What an event accounts for in its own frames and the next one.
_EXPLAINS = {
    "fade": _STEPS | _SIDE_EFFECTS | {"frames_frozen", "frames_looped"},
    "frames_frozen": _REGIONS | {"frames_missing", "key_frame_pulse"} | _SIDE_EFFECTS,
    "frames_looped": _REGIONS | _JUMPS | {"scene_cut"} | _SIDE_EFFECTS,
    "frames_foreign": _REGIONS | _SIDE_EFFECTS,
    "frames_reversed": _REGIONS | _SIDE_EFFECTS,
    "scene_cut": _REGIONS | _SIDE_EFFECTS | {"frames_frozen"},
    "flash": _SIDE_EFFECTS,
}
# Frames between two events of a kind, up to which they are one.
_JOIN = {"frame_rate_conversion": 60, "frames_looped": 5, "caption_or_logo": 5, "flash": 2}
_MAX_CONFINED = 0.65  # of the picture; past this, too little is left to show the scene going on
_MIN_LOOK = 1.7  # a weaker region is under every threshold, and not worth decoding for


def find_candidates(evidence: Evidence) -> list[Candidate]:
    if len(evidence) < 3:
        return []
    found = [candidate for detector in DETECTORS for candidate in detector(evidence)]
    found = [c for c in found if c.kind not in _REGIONS or c.value >= _MIN_LOOK]
    return list(_look_closer(evidence, list(_local_or_global(evidence, found))))


def resolve(candidates: list[Candidate]) -> list[Candidate]:
    """Drop those that another accounts for, and join those that are one long event."""
    explained: defaultdict[str, set[int]] = defaultdict(set)
    damaged: set[int] = set()
    for cause in candidates:
        if cause.kind == "decoder_damage":
            damaged.update(range(cause.start - 1, cause.end + 2))
        for kind in _EXPLAINS.get(cause.kind, ()):
            explained[kind].update(range(cause.start, cause.end + 2))
    kept: list[Candidate] = []
    latest: dict[str, int] = {}
    for c in sorted(candidates, key=lambda c: c.start):
        touched = not damaged.isdisjoint(range(c.start, c.end + 1))
        if c.start in explained[c.kind] or (touched and c.kind != "decoder_damage"):
            continue
        last = kept[latest[c.kind]] if c.kind in latest else None
        if last and c.start <= last.end + _JOIN.get(c.kind, 0) and _overlap(last.box, c.box):
            strongest = max(last, c, key=lambda either: either.value)
            kept[latest[c.kind]] = replace(strongest, start=last.start, end=max(last.end, c.end))
        else:
            latest[c.kind] = len(kept)
            kept.append(c)
    return kept


def _overlap(a: Box | None, b: Box | None) -> bool:
    if a is None or b is None:
        return a is b
    return max(a[0], b[0]) < min(a[2], b[2]) and max(a[1], b[1]) < min(a[3], b[3])


def _local_or_global(evidence: Evidence, found: list[Candidate]) -> Iterator[Candidate]:
    """A pasted patch makes the whole frame's step spike, and a jump makes moving things pop."""
    regions = defaultdict(list)
    for c in found:
        if c.kind in _REGIONS:
            regions[c.start].append(c)
    overruled: set[int] = set()
    for c in found:
        whole_frame = c.kind in _JUMPS or (c.box is None and c.kind in {"flash", "scene_cut"})
        if whole_frame and c.start in regions:
            if _is_confined(evidence, c.start, [r.box for r in regions[c.start] if r.box]):
                continue
            overruled.update((c.start, c.end + (c.kind != "frames_missing")))
        if c.kind not in _REGIONS:
            yield c
    for row in regions.keys() - overruled:
        yield from regions[row]


def _is_confined(evidence: Evidence, row: int, boxes: list[Box]) -> bool:
    """Whether the rest of the scene takes its usual step, and the boxes are not all that moves."""
    rows = [row, *np.concatenate(evidence.neighbours(row, 2)).tolist()]
    steps = np.array([evidence.difference(t) for t in rows])
    inside = np.any([_cells(box, steps.shape[-1]) for box in boxes], axis=0)
    # A box may hold only the part of a caption that the flow could not explain.
    stark = steps[0] > np.maximum(0.4 * rms(steps[:1, inside]), 4 * np.median(steps[1:], 0))
    inside |= next((b for b in blobs(stark) if (b & inside).any() and b.mean() < 0.2), False)
    if max(inside.mean(), inside[evidence.inside_bars(row)].mean()) > _MAX_CONFINED:
        return False
    outer, inner = rms(steps[..., ~inside]), rms(steps[..., inside])
    was_moving = np.median(inner[1:]) > max(1.0, 4 * np.median(outer[1:]), inner[0] / 8)
    return bool(outer[0] < 2 * np.median(outer[1:]) + 0.02 * inner[0] + 0.3 and not was_moving)


def _cells(box: Box, side: int) -> np.ndarray:
    """The cells of a box, with a margin of one."""
    x0, y0, x1, y1 = (round(edge * side) for edge in box)
    mask = np.zeros((side, side), bool)
    mask[max(0, y0 - 1) : y1 + 1, max(0, x0 - 1) : x1 + 1] = True
    return mask


def _look_closer(evidence: Evidence, found: list[Candidate]) -> Iterator[Candidate]:
    """One more pass over the video, for just the frames in question."""
    waiting = defaultdict(list)
    for c in found:
        if c.kind in _REGIONS or c.kind == "scene_cut":
            waiting[c.start].append(c)
        elif c.kind in _LASTING:
            waiting[(c.start + c.end) // 2].append(c)
        else:
            yield c
    rows = sorted({t for row in waiting for t in (row - 1, row)})
    before = np.empty(0)
    for row, after in zip(rows, evidence.pictures(rows), strict=True):
        for c in waiting.get(row, []):
            yield replace(c, kind=_kind(evidence, c, before, after))
        before = after


def _kind(evidence: Evidence, c: Candidate, before: np.ndarray, after: np.ndarray) -> str:
    if c.box is None:
        return "frames_missing" if closeup.same_view(before, after) else c.kind
    if c.kind in _LASTING:
        return "caption_or_logo" if closeup.holds_graphics(after, c.box) else c.kind
    flow = evidence.flow[c.start]
    hole = _cells(c.box, flow.shape[-1])
    known = (~hole).astype(np.float32)
    weight = cv2.GaussianBlur(known, (0, 0), 4) + 1e-6
    motion = np.array([cv2.GaussianBlur(plane * known, (0, 0), 4) / weight for plane in flow])
    return closeup.classify_region(before, after, c.box, motion)
