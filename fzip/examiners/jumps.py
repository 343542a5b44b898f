"""Steps that are far larger than their neighbours: cuts, flashes, and missing or foreign frames."""

from collections.abc import Iterator
from dataclasses import replace

import cv2
import numpy as np

from fzip.common.series import correlation, rms
from fzip.examiners.base import (
    NEEDS_MOTION,
    TRANSPORT_SETTINGS,
    Examiner,
    Finding,
    Kind,
    Nature,
    Opinion,
    Threshold,
)
from fzip.examiners.ordinary import FLASH, FRAME_RATE_CONVERSION
from fzip.exhibit.exhibit import Exhibit
from fzip.exhibit.motion import Motion

JUMP = Threshold("jump", floor=2.0, share=0.4)
FRAMES_MISSING = Kind(
    "frames_missing",
    "The scene jumps as if frames were missing",
    "a recorder dropping frames, a knock to the camera or an ordinary jump cut",
    JUMP,
    nature=Nature.JUMP,
)
FRAMES_FOREIGN = Kind(
    "frames_foreign",
    "The scene is interrupted by frames that do not belong to it",
    "something passing right before the lens or a deliberate flash cut",
    JUMP,
    nature=Nature.JUMP,
    explains=frozenset({Nature.POP, Nature.UNREST}),
)
FRAMES_REVERSED = Kind(
    "frames_reversed",
    "A stretch of frames joins its neighbours only if played backwards",
    "a replay effect",
    JUMP,
    nature=Nature.JUMP,
    explains=frozenset({Nature.POP, Nature.UNREST}),
)
SCENE_CUT = Kind(
    "scene_cut",
    "The picture changes to another shot, as in any edited video",
    nature=Nature.CUT,
    explains=frozenset({Nature.POP, Nature.UNREST, Nature.HOLD}),
)
KEY_FRAME_PULSE = Kind(
    "key_frame_pulse",
    "Fine detail shifts on a key frame, as compression makes it do",
    nature=Nature.FLICKER,
)
_POWERS = {
    "picture_change": 0.3,
    "unexplained_change": 0.3,
    "transport": 0.15,
    "motion_break": 0.25,
}
_MIN_RATIO = 1.5
_FLOW_NOISE = 4e-4  # in frame sizes
_MIN_STEP = 1.5  # grey levels; a smaller step on a key frame is the codec refreshing its detail
_MAX_INTERRUPTION = 0.5  # seconds; anything longer is a shot of its own
_MAX_REVERSAL = 10.0
_RECURRENCE = 1.5
_NEW_COLOURS = 15.0  # grey levels between two frames' sorted colours
_CLEAR_STEP, _RIVALS = 4.0, 7  # grey levels; frames on each side


class Jumps(Examiner):
    name, version = "jumps", 1
    looks_for = "missing, foreign and reversed frames"
    kinds = (
        FRAMES_MISSING,
        FRAMES_FOREIGN,
        FRAMES_REVERSED,
        SCENE_CUT,
        KEY_FRAME_PULSE,
        FLASH,
        FRAME_RATE_CONVERSION,
    )
    needs, settings = NEEDS_MOTION, TRANSPORT_SETTINGS

    def examine(self, exhibit: Exhibit) -> Opinion:
        motion = exhibit.motion
        return Opinion(list(find_jumps(motion)))


def find_jumps(motion: Motion) -> Iterator[Finding]:
    spikes = list(_spikes(motion))
    times = motion.time[[spike.start for spike in spikes]]
    claimed = -1
    for number, spike in enumerate(spikes):
        if spike.start <= claimed:
            continue
        later = spikes[number + 1 : times.searchsorted(times[number] + _MAX_REVERSAL)]
        if found := _interruption(motion, spike) or _reversal(motion, spike, later):
            claimed = found.end + 1
            yield found
        else:
            first, last = times.searchsorted(times[number] + np.array([-1, 1]) * _RECURRENCE)
            yield _single(motion, spike, spikes[first:last])


def _spikes(motion: Motion) -> Iterator[Finding]:
    """Each new picture's step, against the usual step on its livelier side, by four measures."""
    rows = motion.fresh
    if len(rows) < 4:
        return
    ratios = {
        "picture_change": _over_neighbours(motion.step[rows] + 0.3),
        "unexplained_change": _over_neighbours(motion.unexplained[rows] + 0.3),
        "transport": _over_neighbours(motion.transported[rows] + 0.002),
        "motion_break": _motion_breaks(motion, rows),
    }
    value = np.prod([ratios[name] ** power for name, power in _POWERS.items()], axis=0)
    for i in np.flatnonzero(value >= _MIN_RATIO):
        row, cues = int(rows[i]), {name: float(ratio[i]) for name, ratio in ratios.items()}
        yield Finding(FRAMES_MISSING, row, row, float(value[i]), cues=cues)


def _motion_breaks(motion: Motion, rows: np.ndarray) -> np.ndarray:
    """How far each step's flow is from both neighbours', over how far those are from each other.

    A sudden real movement speeds up and slows down, so it resembles one of its neighbours.
    """
    ratios = np.ones(len(rows))
    for i in range(1, len(rows) - 1):
        before, own, after = (motion.flow[int(row)] for row in rows[i - 1 : i + 2])
        a, b, usual = np.hypot(*np.stack([own - before, own - after, after - before], 1)).mean(
            (1, 2)
        )
        ratios[i] = min(a, b) / (usual + _FLOW_NOISE)
    return ratios.clip(1, 8)


def _over_neighbours(series: np.ndarray, reach: int = 3) -> np.ndarray:
    padded = np.pad(series, reach, mode="reflect")
    usual = np.median(np.lib.stride_tricks.sliding_window_view(padded, reach), axis=1)
    return np.asarray(series / np.maximum(usual[: len(series)], usual[reach + 1 :]))


def _single(motion: Motion, spike: Finding, nearby: list[Finding]) -> Finding:
    row = spike.start
    pair = motion.thumbnail[row - 1 : row + 1][..., *motion.inside_bars(row)]
    if _is_matched_cut(pair):
        return replace(spike, kind=SCENE_CUT)
    if _only_brightness(motion, row - 1, row):
        return replace(spike, kind=FLASH)
    if _is_cut(pair):
        return replace(spike, kind=SCENE_CUT)
    if motion.key[row] and not motion.key[row - 1] and motion.step[row] < _MIN_STEP:
        return replace(spike, kind=KEY_FRAME_PULSE)
    if sum(other.value > 0.7 * spike.value for other in nearby) >= 4:
        return replace(spike, kind=FRAME_RATE_CONVERSION)
    # A step that is barely visible, or that two others close by rival, shows little.
    step = motion.step[row]
    rivals = np.sort(motion.step[max(0, row - _RIVALS) : row + _RIVALS + 1])[-3]
    value = min(spike.value * min(1, step / _CLEAR_STEP) ** 0.5, 1.6 * step / (rivals + 0.1))
    return _with_container(motion, replace(spike, value=float(value)))


def _with_container(motion: Motion, jump: Finding) -> Finding:
    """At a variable rate, a long wait excuses a long step. At a steady one, it confirms a loss."""
    waited = float(motion.elapsed[jump.start])
    if not motion.steady_rate:
        return replace(jump, value=jump.value / max(1.0, waited))
    signs = {
        "frames_skipped": round(waited) - 1.0,
        "gop_break": float(motion.gop_break[jump.start]),
    }
    return replace(jump, cues=jump.cues | {name: sign for name, sign in signs.items() if sign > 0})


def _interruption(motion: Motion, spike: Finding) -> Finding | None:
    """Frames after which the scene carries on from where it was."""
    row = spike.start
    for back in range(row + 1, min(len(motion), row + motion.frames_in(_MAX_INTERRUPTION) + 1)):
        away = min(motion.step[row], motion.step[back])
        if away > 0.4 * motion.step[row] and motion.distance(row - 1, back) < 0.6 * away:
            inside = range(row, back)
            lit = all(_only_brightness(motion, row - 1, t) or _is_blank(motion, t) for t in inside)
            return replace(spike, kind=FLASH if lit else FRAMES_FOREIGN, end=back - 1)
    return None


def _reversal(motion: Motion, spike: Finding, later: list[Finding]) -> Finding | None:
    first = spike.start
    for after in (other.start for other in later if other.start > first + 2):
        rejoined = max(motion.distance(first - 1, after - 1), motion.distance(first, after))
        if rejoined < 0.6 * min(motion.step[first], motion.step[after]):
            return replace(spike, kind=FRAMES_REVERSED, end=after - 1)
    return None


def _is_blank(motion: Motion, row: int) -> bool:
    """Burnt out by a flash."""
    return bool(motion.brightness[row] > 220 and motion.contrast[row] < 25)


def _only_brightness(motion: Motion, a: int, b: int) -> bool:
    """Whether one tone curve, applied to frame a, accounts for most of its difference from b."""
    before, after = motion.thumbnail[a].reshape(3, -1), motion.thumbnail[b].reshape(3, -1)
    if abs(before.mean() - after.mean()) < 2 or correlation(before, after) < 0.5:
        return False
    left = []
    for x, y in zip(before, after, strict=True):
        powers = np.vander(x / 255, 4)
        left.append(y - powers @ np.linalg.lstsq(powers, y)[0])
    return bool(np.sqrt(np.square(left).mean()) < 0.5 * motion.distance(a, b))


def _is_cut(pair: np.ndarray) -> bool:
    """Too little of the layout survives to call it the same shot, short of matching features."""
    before, after = pair.mean(1)
    lit = np.maximum(before, after) > 8  # darkness is the same in every shot
    if rms(np.diff(pair, axis=0))[0] < 12 or not lit.any():
        return False
    return _mostly_changed(pair[..., lit]) and correlation(before[lit], after[lit]) < 0.7


def _is_matched_cut(pair: np.ndarray) -> bool:
    """Two shots can share a layout, such as sky over land, but not their detail and colours too."""
    details = (grey - cv2.blur(grey, (3, 3)) for grey in pair.mean(1))
    colours = np.sort(pair.reshape(2, 3, -1))
    recoloured = rms(np.diff(colours, axis=0))[0] > _NEW_COLOURS
    return bool(recoloured and _mostly_changed(pair) and correlation(*details) < 0.25)


def _mostly_changed(pair: np.ndarray) -> bool:
    """`pair` [2, 3, ...] holds the cells' colours before and after a step."""
    unchanged = np.abs(pair[1] - pair[0]).mean(0) < 5
    return bool(unchanged.mean() < 0.4)
