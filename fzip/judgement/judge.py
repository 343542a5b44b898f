"""Hold every examiner's findings against the standard, and say what the whole amounts to."""

import math
from collections.abc import Mapping
from dataclasses import dataclass, replace
from functools import reduce

import numpy as np

from fzip.common.spool import Derived, Rows
from fzip.common.text import listed
from fzip.examiners.base import NEEDS_MOTION, Finding, Opinion
from fzip.examiners.registry import EXAMINERS
from fzip.exhibit.exhibit import Exhibit
from fzip.judgement.assessment import write_assessment
from fzip.judgement.calibration import Standard, strength
from fzip.judgement.causes import resolve, unexplained
from fzip.judgement.events import Check, Event
from fzip.judgement.limits import footage_limits

_SHORT_CLIP = 10.0  # seconds up to which a priority is not discounted for length
_DISCOUNT = 0.1  # for each factor of e in length beyond that
_COINCIDENT = 0.15  # seconds between a supporting finding and the event that it supports


@dataclass(frozen=True)
class Judgement:
    exhibit: Exhibit
    standard: Standard | None
    events: list[Event]
    checks: dict[str, Check]
    score: Rows  # [T, G, G] the one best map of where to look
    maps: dict[str, Rows]  # the examiners' own, which fed it
    lanes: dict[str, np.ndarray]  # [T] by examiner: its strongest suspicion, in thresholds
    priority: float
    limits: list[str]  # why the result is inconclusive, if it is

    @property
    def published_maps(self) -> dict[str, Rows]:
        """The score and all that was kept of what it is made of."""
        return {"score": self.score, **self.exhibit.components, **self.maps}

    @property
    def assessment(self) -> str:
        ran = [name for name, check in self.checks.items() if check.status == "ran"]
        bound = self.standard.false_alarm_bound(ran) if self.standard else None
        return write_assessment(self.exhibit, self.events, self.checks, self.limits, bound)

    @property
    def void(self) -> list[str]:
        """The settings that the calibration does not hold for."""
        if self.standard is None:
            return []
        skips = [] if self.exhibit.consecutive else ["sampling (--fps, --max-frames)"]
        return self.standard.void + skips

    @property
    def warnings(self) -> list[str]:
        replaced = self.standard.replaced if self.standard else []
        conditions = [
            (
                replaced,
                f"The calibration was not made for this version or these settings of "
                f"{listed(replaced)}, so the shipped one is used there.",
            ),
            (self.void, f"The calibration is void, because these differ: {', '.join(self.void)}."),
            (self.limits, f"Inconclusive: {'; '.join(self.limits)}."),
        ]
        return [warning for holds, warning in conditions if holds]


def judge(
    exhibit: Exhibit, opinions: Mapping[str, Opinion], standard: Standard | None
) -> Judgement:
    thresholds = standard.thresholds if standard else {}
    findings = [finding for opinion in opinions.values() for finding in opinion.findings]
    passing = [finding for finding in findings if strength(finding, thresholds) >= 1]
    # Near misses stay in the lanes, and order the clips that have no suspicious event.
    lanes = {name: np.zeros(len(exhibit), np.float32) for name in opinions}
    for finding in (f for f in unexplained(findings, passing) if f.kind.suspicious):
        lane = lanes[finding.examiner][finding.start : finding.end + 1]
        np.maximum(lane, strength(finding, thresholds), out=lane)
    passed = resolve(passing, exhibit.clock["time"])
    events = [_event(_supported(f, passed, exhibit), exhibit, standard) for f in passed if standard]
    checks = _checks(opinions, lanes)
    maps = {name: o.map for name, o in opinions.items() if o.map is not None}
    strongest = max((float(lane.max()) for lane in lanes.values()), default=0.0)
    return Judgement(
        exhibit=exhibit,
        standard=standard,
        events=events,
        checks=checks,
        score=_soft_maximum([exhibit.score, *maps.values()]),
        maps=maps,
        lanes={name: lane for name, lane in lanes.items() if checks[name].status == "ran"},
        priority=priority(strongest, float(np.ptp(exhibit.clock["time"]))),
        limits=_limits(exhibit, standard),
    )


def priority(strongest: float, seconds: float) -> float:
    """From 0 to 1, by the strongest evidence. A long clip's luck to throw a peak is discounted."""
    chance = 1 + _DISCOUNT * math.log(max(1.0, seconds / _SHORT_CLIP))
    return round(float(strongest / (strongest + chance)), 3)


def _supported(finding: Finding, passed: list[Finding], exhibit: Exhibit) -> Finding:
    times = exhibit.clock["time"]
    for other in (other for other in passed if other.kind.supports and finding.kind.suspicious):
        edges = times[[finding.start, finding.end]]
        if np.abs(edges - times[other.start]).min() <= _COINCIDENT:
            finding = replace(
                finding,
                cues=finding.cues | {other.kind.name: other.value},
                detail=f"{finding.detail} At the same moment: {other.kind.name.replace('_', ' ')}.",
            )
    return finding


def _event(finding: Finding, exhibit: Exhibit, standard: Standard) -> Event:
    first, last = exhibit.clock[[finding.start, finding.end]]
    return Event(
        kind=finding.kind.name,
        suspicious=finding.kind.suspicious,
        start_frame=int(first["index"]),
        end_frame=int(last["index"]),
        start_time=float(first["time"]),
        end_time=float(last["time"]),
        box=finding.box.in_pixels(*exhibit.size) if finding.box else None,
        strength=round(strength(finding, standard.thresholds), 2),
        explanation=f"{finding.kind.explanation} {finding.detail.strip()}".strip(),
        cues={name: round(float(value), 2) for name, value in finding.cues.items()},
        examiner=finding.examiner,
        rarity=standard.rarity(finding),
    )


def _checks(opinions: Mapping[str, Opinion], lanes: Mapping[str, np.ndarray]) -> dict[str, Check]:
    checks = {}
    for examiner in EXAMINERS:
        opinion = opinions.get(examiner.name, Opinion(skipped="it was not chosen"))
        score = opinion.score
        if score is None and not opinion.skipped:
            score = float(lanes[examiner.name].max())
        checks[examiner.name] = Check(
            status="skipped" if opinion.skipped else "ran",
            reason=opinion.skipped,
            score=None if score is None else round(score, 4),
            looks_for=examiner.looks_for,
            version=examiner.version,
        )
    return checks


def _soft_maximum(maps: list[Rows]) -> Rows:
    return Derived(len(maps[0]), lambda rows: reduce(np.logaddexp, (m[rows] for m in maps)))


def _limits(exhibit: Exhibit, standard: Standard | None) -> list[str]:
    if exhibit.is_still:
        return [str(exhibit.lacks(NEEDS_MOTION))]
    unsought = []
    if standard is None:
        unsought.append("these settings have no calibration, so no events were sought")
    elif not exhibit.consecutive:
        unsought.append("not every frame was scored, so no break in continuity was sought")
    return unsought + footage_limits(exhibit)
