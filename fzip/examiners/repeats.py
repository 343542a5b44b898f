"""Pictures that are shown more than once: freezes, loops and frame-rate conversion."""

from collections.abc import Iterator

import numpy as np

from fzip.common.series import runs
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
from fzip.examiners.ordinary import FRAME_RATE_CONVERSION
from fzip.exhibit.exhibit import Exhibit
from fzip.exhibit.motion import Motion

FREEZE = Threshold("freeze", floor=8.0, share=0.15)
LOOP = Threshold("loop", floor=2.3, share=0.05)
FRAMES_FROZEN = Kind(
    "frames_frozen",
    "A moving scene stops dead and then moves on",
    "a stalled stream, a busy recorder or a deliberate freeze-frame",
    FREEZE,
    nature=Nature.HOLD,
    explains=frozenset({Nature.POP, Nature.JUMP, Nature.UNREST}),
)
FRAMES_LOOPED = Kind(
    "frames_looped",
    "A stretch of moving frames repeats an earlier one",
    "a replay, an animation or a machine's exact cycle",
    LOOP,
    nature=Nature.REPLAY,
    explains=frozenset({Nature.POP, Nature.JUMP, Nature.CUT, Nature.UNREST}),
    joins=5,
)
_NOISE = 0.05  # grey levels by which even a held thumbnail moves
_CLEAR_MOTION = 0.8  # slower than this, a codec may hold the picture by itself
_MIN_FREEZE, _MIN_LOOP = 0.13, 0.2  # seconds
_MAX_LOOP_LAG = 20.0
_MIN_LOOP_LAG = 4  # frames


class Repeats(Examiner):
    name, version = "repeats", 1
    looks_for = "frozen and looped frames"
    kinds = (
        FRAMES_FROZEN,
        FRAMES_LOOPED,
        FRAME_RATE_CONVERSION,
    )
    needs, settings = NEEDS_MOTION, GRID_SETTINGS

    def examine(self, exhibit: Exhibit) -> Opinion:
        motion = exhibit.motion
        return Opinion([*find_rate_conversion(motion), *find_freezes(motion), *find_loops(motion)])


def find_freezes(motion: Motion) -> Iterator[Finding]:
    """Motion that stops and starts within a frame. Things that pause slow down first."""
    step, shortest = motion.step, motion.frames_in(_MIN_FREEZE, at_least=4)
    resumed = 0
    for first in (np.flatnonzero(step[1:] < step[:-1] / 2) + 1).tolist():
        if first <= resumed:
            continue
        before = min(step[first - 1], _motion(step[max(1, first - 6) : first]))
        end = first
        while end < len(step) and _is_held(motion, end, before):
            end += 1
        if end - first < shortest or end == len(step):
            continue
        resumed = end
        after = min(step[end], _motion(step[end : end + 6]))
        held = float(np.median(step[first:end])) + _NOISE
        if end - first > 2 * _usual_hold(motion, first, end):
            cues = {"motion_before": before / held, "motion_after": after / held}
            value = min(cues.values()) * min(1, before / _CLEAR_MOTION, after / _CLEAR_MOTION)
            yield Finding(FRAMES_FROZEN, first, end - 1, value, cues=cues)


def _motion(steps: np.ndarray) -> float:
    """The second largest, so that a cut to or from a still picture does not count."""
    return float(np.sort(steps)[-2]) if len(steps) > 1 else 0.0


def _is_held(motion: Motion, row: int, pace: float) -> bool:
    step = motion.step
    if motion.key[row] and step[row] < 1.5 and row + 1 < len(step):
        row += 1  # a key frame re-draws a held picture a little differently
    return bool(step[row] < min(pace / 2, 1.5))


def _usual_hold(motion: Motion, first: int, end: int) -> float:
    """How many repeats follow each picture nearby, where the frame rate was raised."""
    reach = 3 * (end - first)
    sides = motion.repeated[max(0, first - reach) : first], motion.repeated[end : end + reach]
    lengths = [last - start + 1 for side in sides for start, last in runs(side)]
    return float(np.median(lengths)) if len(lengths) > 1 else 0.0


def find_rate_conversion(motion: Motion) -> Iterator[Finding]:
    starts = np.array(
        [first for first, last in runs(motion.repeated) if first and last < first + 5]
    )
    for first, last in runs(np.diff(starts) <= 8):
        if last - first >= 3:
            yield Finding(FRAME_RATE_CONVERSION, int(starts[first]), int(starts[last + 1]))


def find_loops(motion: Motion) -> Iterator[Finding]:
    """Frames that are far closer to earlier ones, in order, than each is to its own neighbour."""
    lags, closeness = _best_earlier_match(motion)
    rows, shortest = motion.fresh, motion.frames_in(_MIN_LOOP, at_least=5)
    matched = closeness[rows] > 1.5
    in_order = matched[1:] & matched[:-1] & (np.abs(np.diff(lags[rows])) <= 2)
    for first, last in runs(in_order):
        stretch = rows[first : last + 2]
        if len(stretch) >= shortest and np.median(lags[stretch]) >= _MIN_LOOP_LAG:
            # Its best part counts: near its ends a copy is blurred by the frames around it.
            value = float(np.sort(closeness[stretch])[-shortest])
            cues = {"closeness": value, "lag_seconds": np.median(lags[stretch]) * motion.interval}
            yield Finding(FRAMES_LOOPED, int(stretch[0]), int(stretch[-1]), value, cues=cues)


def _best_earlier_match(motion: Motion) -> tuple[np.ndarray, np.ndarray]:
    reach = min(motion.frames_in(_MAX_LOOP_LAG), 1200)
    lags, distances = np.zeros(len(motion), int), np.zeros(len(motion))
    for start in range(0, len(motion), 256):
        origin = max(0, start - reach)
        grey = motion.thumbnail[origin : start + 256].mean(1, dtype=np.float64)
        flat = grey.reshape(len(grey), -1)
        new, energy = slice(start - origin, None), np.square(flat).sum(1)
        squared = (energy[new, None] + energy - 2 * flat[new] @ flat.T) / flat.shape[1]
        lag = np.arange(len(flat))[new, None] - np.arange(len(flat))
        squared[lag < 1] = np.inf
        best = squared.argmin(1)[:, None]
        lags[start : start + 256] = np.take_along_axis(lag, best, 1)[:, 0]
        distances[start : start + 256] = np.sqrt(squared.min(1).clip(0))
    return lags, motion.step / (distances + _NOISE)
