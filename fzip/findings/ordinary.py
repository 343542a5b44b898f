"""Ordinary changes that a reviewer should be told about: fades, entrances, gaps and damage."""

from collections.abc import Iterator

import numpy as np

from fzip.findings.events import Candidate
from fzip.findings.evidence import Evidence, blobs, bounds, correlation, per_frame, rms, runs


def find_fades(evidence: Evidence) -> Iterator[Candidate]:
    """Frames that lie on a straight line between two different pictures, as only a mix does."""
    fading = np.zeros(len(evidence), bool)
    travelled = evidence.step.cumsum()
    for reach in (evidence.frames_in(seconds, at_least=2) for seconds in (0.08, 0.2, 0.5)):
        found = fading.copy()  # by a shorter reach, which bounds a fade more tightly
        for first in np.flatnonzero(travelled[2 * reach :] - travelled[: -2 * reach] > 15).tolist():
            last = first + 2 * reach
            if not found[first : last + 1].any() and _is_mix(evidence, first, last):
                fading[first + 1 : last + 1] = True
    # Near full brightness a fade is too slight for a mix, but the light still changes at its pace.
    change = np.diff(evidence.brightness, prepend=evidence.brightness[0])
    for first, last in runs(fading):
        pace = np.median(change[first : last + 1])
        while abs(pace) > 1 and 0.3 < change[first - 1] / pace < 2:
            first -= 1
        while abs(pace) > 1 and last + 1 < len(change) and 0.3 < change[last + 1] / pace < 2:
            last += 1
        yield Candidate("fade", first, last)


def _is_mix(evidence: Evidence, first: int, last: int) -> bool:
    before, middle, after = (evidence.thumbnail[t] for t in (first, (first + last) // 2, last))
    distance, off_line = rms(np.array([after - before, middle - (before + after) / 2]))
    gradual = evidence.step[first + 1 : last + 1].max() < 0.45 * distance
    if distance < 15 or off_line > 0.25 * distance or not gradual:
        return False
    low, high = sorted(evidence.contrast[[first, last]])
    return bool(low < 0.35 * high or correlation(before.mean(0), after.mean(0)) < 0.4)


def find_entrances(evidence: Evidence) -> Iterator[Candidate]:
    """New tokens that keep coming, frame after frame, where there were none."""
    span = evidence.frames_in(0.3, at_least=3)
    peak = per_frame(evidence.novelty, lambda maps: maps.max((1, 2)))
    for first, last in runs(peak > 0.08):
        quiet = first > span and np.median(peak[max(1, first - 3 * span) : first]) < 0.03
        if quiet and last - first >= span:
            novelty = evidence.novelty[first : first + span].mean(0)
            region = max(blobs(novelty >= novelty.max() / 3), key=np.count_nonzero)
            if region.mean() < 0.25:
                yield Candidate("object_enters", first, first + span, box=bounds(region))


def find_gaps(evidence: Evidence) -> Iterator[Candidate]:
    """Only where the rate is otherwise steady: at a variable rate, gaps are the rule."""
    if evidence.steady_rate:
        for row in np.flatnonzero(evidence.elapsed > 1.75).tolist():
            cues = {"frames_skipped": round(evidence.elapsed[row]) - 1.0}
            yield Candidate("timestamp_gap", row, row, cues=cues)


def find_damage(evidence: Evidence) -> Iterator[Candidate]:
    return (Candidate("decoder_damage", first, last) for first, last in runs(evidence.damaged))
