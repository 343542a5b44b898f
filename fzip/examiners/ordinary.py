"""What is ordinary: everyday kinds that several examiners meet, and a shot's own habits."""

from dataclasses import replace

import numpy as np

from fzip.examiners.base import Finding, Kind, Nature
from fzip.exhibit.motion import Motion

FLASH = Kind(
    "flash",
    "The light or the colour changes but the content does not, as with a flash or a lamp",
    nature=Nature.FLICKER,
    explains=frozenset({Nature.UNREST, Nature.POP}),
    joins=2,
)
CAPTION_OR_LOGO = Kind(
    "caption_or_logo",
    "Text or a flat graphic comes, goes or scrolls, as captions, tickers and logos do",
    nature=Nature.OVERLAY,
    joins=5,
)
FRAME_RATE_CONVERSION = Kind(
    "frame_rate_conversion",
    "Frames repeat or are skipped again and again, as after a change of frame rate",
    nature=Nature.CADENCE,
    joins=60,
)

_HABIT_SECONDS = 4.0  # on each side
_RIVAL_SHARE = 0.4  # of a finding's value: one that is weaker than this is no rival to it
_FREE_RIVALS = 1  # an edit that starts also ends
_RIVAL_WEIGHT = 0.6


def discount_habits(motion: Motion, findings: list[Finding]) -> list[Finding]:
    """Judge a shot against itself: the more often it does a thing, the less each time shows.

    `findings` are in order of their start.
    """
    starts = np.array([found.start for found in findings], int)
    values, times = np.array([found.value for found in findings]), motion.time[starts]
    discounted = []
    for found, time in zip(findings, times, strict=True):
        near = slice(*times.searchsorted([time - _HABIT_SECONDS, time + _HABIT_SECONDS]))
        is_rival = values[near] >= max(1.0, _RIVAL_SHARE * found.value)
        rivals = len(set(starts[near][is_rival].tolist()) - {found.start}) - _FREE_RIVALS
        discounted.append(replace(found, value=found.value / (1 + _RIVAL_WEIGHT * max(0, rivals))))
    return discounted
