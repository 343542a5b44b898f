"""Ordinary changes that a reviewer should be told about: fades, entrances, gaps and damage."""

from collections.abc import Iterator

import numpy as np

from fzip.findings.events import Candidate
from fzip.findings.evidence import Evidence, blobs, bounds, correlation, per_frame, runs


def find_fades(evidence: Evidence) -> Iterator[Candidate]:
    """Frames that lie on a straight line between two different pictures, as only a mix does."""
    reach = evidence.frames_in(0.08, at_least=2)
    mixed = np.zeros(len(evidence), bool)
    for row in np.flatnonzero(evidence.step[reach:-reach] > 0.5) + reach:
        before, now, after = evidence.thumbnail[row - reach : row + reach + 1][::reach]
        mixed[row] = np.linalg.norm(now - (before + after) / 2) < 0.15 * np.linalg.norm(after - before)
    spans: list[tuple[int, int]] = []
    for first, last in runs(mixed):
        first, last = first - reach, last + reach
        ends = evidence.thumbnail[first], evidence.thumbnail[last]
        low, high = sorted(evidence.contrast[[first, last]])
        dissolves = correlation(*ends) < 0.6 and mixed[first : last + 1].sum() > reach
        if evidence.distance(first, last) > 15 and (low < 0.6 * high or dissolves):
            joins = spans and first - spans[-1][1] <= 2 * reach
            spans.append((spans.pop()[0] if joins else first, last))
    return (Candidate("fade", first, last) for first, last in spans)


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
    intervals = np.diff(evidence.time) / evidence.interval
    if np.mean(np.abs(intervals - 1) < 0.25) > 0.9:
        for row in np.flatnonzero(intervals > 1.75).tolist():
            cues = {"frames_skipped": round(intervals[row]) - 1.0}
            yield Candidate("timestamp_gap", row + 1, row + 1, cues=cues)


def find_damage(evidence: Evidence) -> Iterator[Candidate]:
    return (Candidate("decoder_damage", first, last) for first, last in runs(evidence.damaged))
