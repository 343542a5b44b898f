"""A cross-fade within one view: a join that hides a jump, or a patch that fades in.

A mix adds the same difference to every step. So the picture's velocity changes by that difference
where the mix starts and changes back where it ends, which no moving thing does.
"""

from collections.abc import Iterator
from dataclasses import replace

import numpy as np

from fzip.common.geometry import Box, peak_region
from fzip.common.series import rms
from fzip.examiners import closeup
from fzip.examiners.base import (
    GRID_SETTINGS,
    NEEDS_MOTION,
    Examiner,
    Finding,
    Kind,
    Nature,
    Opinion,
    Threshold,
)
from fzip.examiners.likeness import new_layout, new_subject, only_light
from fzip.examiners.ordinary import CAPTION_OR_LOGO, FLASH, discount_habits
from fzip.exhibit.exhibit import Exhibit
from fzip.exhibit.motion import Motion

DISSOLVE = Threshold("dissolve", floor=1.2, share=0.08)
_SIDE_EFFECTS = frozenset({Nature.POP, Nature.JUMP, Nature.UNREST})
JOIN_HIDDEN = Kind(
    "join_hidden",
    "The scene cross-fades into itself at another moment, as if to hide missing frames",
    "an editor's soft cut, a change of focus or a movement that starts and stops abruptly",
    DISSOLVE,
    Nature.MIX,
    _SIDE_EFFECTS,
)
REGION_FADES = Kind(
    "region_fades",
    "Part of the picture fades in or out with no motion leading to it",
    "an inset picture, a screen or a lamp",
    DISSOLVE,
    Nature.MIX,
    _SIDE_EFFECTS,
)
_STEPS = range(4, 15)  # in a mix
_SIDE = 3  # steps before and after it
_BLOCK = 256  # rows whose velocities are compared at once
_MIN_DISTANCE = 2.0  # grey levels between its two ends
_NOISE = 0.1  # grey levels of unexplained change
_NEAR_MISS = 0.6
_IN_ONE_PLACE = 0.7  # of the change, within the box of a region that fades
_WAS_STILL = 0.25  # of the mix's own step there, in the frames around


class Dissolves(Examiner):
    name, version = "dissolves", 1
    looks_for = "a join or a patch hidden by a cross-fade"
    kinds = JOIN_HIDDEN, REGION_FADES, CAPTION_OR_LOGO, FLASH
    needs, settings = NEEDS_MOTION, GRID_SETTINGS

    def examine(self, exhibit: Exhibit) -> Opinion:
        motion, best = exhibit.motion, list[Finding]()
        for mix in sorted(_mixes(motion), key=lambda mix: -mix.value):
            if all(mix.start > other.end + 1 or other.start > mix.end + 1 for other in best):
                best.append(mix)
        ordered = discount_habits(motion, sorted(best, key=lambda mix: mix.start))
        placed = [_placed(motion, mix) for mix in ordered if _is_one_view(motion, mix)]
        strong = [mix for mix in placed if mix.value >= DISSOLVE.floor]
        pairs = closeup.look(exhibit, [(mix.start - 1, mix.end + 1) for mix in strong])
        named = [_named(motion, mix, *pair) for mix, pair in zip(strong, pairs, strict=True)]
        return Opinion(named + [mix for mix in placed if mix.value < DISSOLVE.floor])


def _mixes(motion: Motion) -> Iterator[Finding]:
    for origin in range(0, len(motion), _BLOCK):
        thumbnails = motion.thumbnail[origin : origin + _BLOCK + max(_STEPS) + 2 * _SIDE]
        velocity = np.diff(thumbnails.reshape(len(thumbnails), -1), axis=0)
        sums = np.pad((velocity @ velocity.T / velocity.shape[1]).cumsum(0), ((1, 0), (0, 0)))
        unexplained = motion.unexplained[origin + 1 :] + _NOISE
        for steps in _STEPS:
            firsts = np.arange(_SIDE, min(_BLOCK + _SIDE, len(velocity) - steps - _SIDE + 1))
            window = firsts[:, None] + np.arange(-_SIDE, steps + _SIDE)
            inside = slice(_SIDE, -_SIDE)
            # How far each step goes along the line between the two ends; 1 in a pure mix.
            along = sums[firsts[:, None] + steps, window] - sums[firsts[:, None], window]
            squared = along[:, inside].sum(1)
            along *= steps / (squared[:, None] + 1e-9)
            outside = np.maximum(along[:, _SIDE - 1], along[:, -_SIDE]).clip(min=0)
            squareness = along[:, inside].min(1) - outside
            left = unexplained[window]
            sides = np.maximum(np.median(left[:, :_SIDE], 1), np.median(left[:, -_SIDE:], 1))
            ghosting = left[:, inside].min(1) / sides
            value = squareness * ghosting * (squared > _MIN_DISTANCE**2)
            for i in np.flatnonzero(value > _NEAR_MISS).tolist():
                start = origin + int(firsts[i]) + 1
                cues = {"evenness": float(squareness[i]), "unexplained_change": float(ghosting[i])}
                yield Finding(JOIN_HIDDEN, start, start + steps - 2, float(value[i]), cues=cues)


def _is_one_view(motion: Motion, mix: Finding) -> bool:
    ends = motion.thumbnail[mix.start - 1], motion.thumbnail[mix.end + 1]
    return not (only_light(*ends) or new_layout(*ends) or new_subject(*ends))


def _placed(motion: Motion, mix: Finding) -> Finding:
    """It is a region's if it keeps to one place, where nothing moved before or after."""
    change = np.abs(motion.thumbnail[mix.end + 1] - motion.thumbnail[mix.start - 1]).mean(0)
    box = Box.around(peak_region(np.sqrt(change)))
    cells = box.cells(change.shape)
    rows = [mix.start - 1, mix.end + 2, *range(mix.start, mix.end + 2)]
    steps = rms(np.array([motion.difference(row)[cells] for row in rows]))
    confined = np.square(change[cells]).sum() > _IN_ONE_PLACE * np.square(change).sum()
    if confined and steps[:2].max() < _WAS_STILL * steps[2:].mean():
        return replace(mix, kind=REGION_FADES, box=box)
    return mix


def _named(motion: Motion, mix: Finding, before: np.ndarray, after: np.ndarray) -> Finding:
    if mix.box is None:
        return mix
    flow = motion.flow[mix.start : mix.end + 2].sum(0)
    change = closeup.classify(before, after, mix.box, flow)
    ordinary = {closeup.Change.GRAPHIC: CAPTION_OR_LOGO, closeup.Change.LIGHT: FLASH}
    return replace(mix, kind=ordinary[change], value=1.0) if change in ordinary else mix
