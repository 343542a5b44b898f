"""Changes of picture that are spread over several frames."""

from collections.abc import Iterator

import numpy as np

from fzip.common.series import correlation, rms, runs
from fzip.examiners.base import (
    GRID_SETTINGS,
    NEEDS_MOTION,
    Examiner,
    Finding,
    Kind,
    Nature,
    Opinion,
)
from fzip.exhibit.exhibit import Exhibit
from fzip.exhibit.motion import Motion

FADE = Kind(
    "fade",
    "The picture fades or dissolves, an ordinary transition",
    nature=Nature.TRAIT,
    explains=frozenset(
        {
            Nature.POP,
            Nature.JUMP,
            Nature.CUT,
            Nature.FLICKER,
            Nature.UNREST,
            Nature.HOLD,
            Nature.REPLAY,
        }
    ),
)


class Transitions(Examiner):
    name, version = "transitions", 1
    looks_for = "fades and dissolves"
    kinds = (FADE,)
    needs, settings = NEEDS_MOTION, GRID_SETTINGS

    def examine(self, exhibit: Exhibit) -> Opinion:
        motion = exhibit.motion
        return Opinion(list(find_fades(motion)))


def find_fades(motion: Motion) -> Iterator[Finding]:
    """Frames that lie on a straight line between two different pictures, as only a mix does."""
    fading = np.zeros(len(motion), bool)
    travelled = motion.step.cumsum()
    for reach in (motion.frames_in(seconds, at_least=2) for seconds in (0.08, 0.2, 0.5)):
        found = fading.copy()  # by a shorter reach, which bounds a fade more tightly
        for first in np.flatnonzero(travelled[2 * reach :] - travelled[: -2 * reach] > 15).tolist():
            last = first + 2 * reach
            if not found[first : last + 1].any() and _is_mix(motion, first, last):
                fading[first + 1 : last + 1] = True
    # Near full brightness a fade is too slight for a mix, but the light still changes at its pace.
    change = np.diff(motion.brightness, prepend=motion.brightness[0])
    for first, last in runs(fading):
        pace = np.median(change[first : last + 1])
        while abs(pace) > 1 and 0.3 < change[first - 1] / pace < 2:
            first -= 1
        while abs(pace) > 1 and last + 1 < len(change) and 0.3 < change[last + 1] / pace < 2:
            last += 1
        yield Finding(FADE, first, last)


def _is_mix(motion: Motion, first: int, last: int) -> bool:
    before, middle, after = (motion.thumbnail[t] for t in (first, (first + last) // 2, last))
    distance, off_line = rms(np.array([after - before, middle - (before + after) / 2]))
    gradual = motion.step[first + 1 : last + 1].max() < 0.45 * distance
    if distance < 15 or off_line > 0.25 * distance or not gradual:
        return False
    low, high = sorted(motion.contrast[[first, last]])
    return bool(low < 0.35 * high or correlation(before.mean(0), after.mean(0)) < 0.4)
