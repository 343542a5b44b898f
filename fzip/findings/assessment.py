"""Candidates become events, a priority, and a paragraph that an analyst can quote."""

import math
from collections import Counter
from dataclasses import dataclass, field

import numpy as np

from fzip.common.text import count, timecode
from fzip.findings.calibration import Calibration, passing, strength
from fzip.findings.detect import resolve
from fzip.findings.events import KINDS, Candidate, Event, ranked
from fzip.findings.evidence import Evidence

_MIN_SECONDS, _MIN_FRAMES = 1.0, 8
_MIN_SIDE = 120  # pixels
_MIN_BRIGHTNESS, _MIN_CONTRAST = 16.0, 3.0  # grey levels
_MIN_BITS_PER_PIXEL = 0.0125  # at 640x360; larger frames need fewer
_LISTED = 5
_NOT_CHECKED = (
    "Not checked: the sound, the metadata's truth, who or what is shown, whether faces or whole "
    "scenes were generated, and any edit that leaves motion and texture continuous."
)


@dataclass
class Findings:
    events: list[Event] = field(default_factory=list)
    priority: float = 0.0
    limits: list[str] = field(default_factory=list)  # why the result is inconclusive, if it is


def judge(
    candidates: list[Candidate],
    calibration: Calibration,
    evidence: Evidence,
    indices: np.ndarray,
    size: tuple[int, int],
) -> Findings:
    thresholds, events = calibration.thresholds, []
    for c in resolve(passing(candidates, thresholds)):
        kind = KINDS[c.kind]
        x0, y0, x1, y1 = (
            round(e * side) for e, side in zip(c.box or (0,) * 4, size * 2, strict=True)
        )
        events.append(
            Event(
                kind=c.kind,
                suspicious=kind.threshold is not None,
                start_frame=int(indices[c.start]),
                end_frame=int(indices[c.end]),
                start_time=float(evidence.time[c.start]),
                end_time=float(evidence.time[c.end]),
                box=c.box and (x0, y0, x1, y1),
                strength=round(float(strength(c, thresholds)), 2),
                explanation=kind.explanation,
                cues={name: round(float(value), 2) for name, value in c.cues.items()},
            )
        )
    # Near misses order the clips that have no suspicious event.
    near = [s for c in resolve(candidates) if (s := strength(c, thresholds)) < 1]
    strongest = max([e.strength for e in events if e.suspicious] + near, default=0.0)
    return Findings(events, priority(strongest, float(evidence.time[-1] - evidence.time[0])))


def priority(strongest: float, seconds: float) -> float:
    """From 0 to 1, by the strongest evidence. A long clip's luck to throw a peak is discounted."""
    chance = 1 + 0.1 * math.log(max(1.0, seconds / 10))
    return round(float(strongest / (strongest + chance)), 3)


def footage_limits(
    evidence: Evidence | None,
    seconds: float,
    frames: int,
    size: tuple[int, int],
    bits: float | None,
) -> list[str]:
    """`bits` is per frame."""
    limits, pixels = [], size[0] * size[1]
    if seconds < _MIN_SECONDS - 0.01 or frames < _MIN_FRAMES:
        limits.append("it is too short")
    if min(size) < _MIN_SIDE:
        limits.append("the picture is too small")
    if evidence is not None and np.median(evidence.brightness) < _MIN_BRIGHTNESS:
        limits.append("the picture is too dark")
    elif evidence is not None and np.median(evidence.contrast) < _MIN_CONTRAST:
        limits.append("the picture is nearly blank")
    if bits and frames > 1 and bits / pixels * (pixels / (640 * 360)) ** 0.25 < _MIN_BITS_PER_PIXEL:
        limits.append("it is too heavily compressed")
    return limits


def write_assessment(
    findings: Findings, examined: str, calibration: Calibration | None, *, searched: bool
) -> str:
    """`calibration` is None where none holds; `searched` says whether the detectors ran."""
    sentences = [f"fzip examined {examined}."]
    if searched:
        sentences += _describe(findings.events)
    if findings.limits:
        sentences.append(f"The result is inconclusive because {_join(findings.limits)}.")
    if searched and calibration is not None:
        sentences.append(
            f"On {calibration.minutes:g} minutes of untouched footage, these thresholds support a "
            f"rate of under {calibration.false_alarms_per_minute:g} false alarms a minute; other "
            "footage can give more."
        )
    elif searched:
        sentences.append("The calibration does not hold here, so the false-alarm rate is unknown.")
    return " ".join([*sentences, _NOT_CHECKED])


def _describe(events: list[Event]) -> list[str]:
    cuts = [timecode(event.start_time) for event in events if event.kind == "scene_cut"]
    sentences = [
        f"It found {count(len(cuts), 'scene cut')}, at {_some(cuts)}."
        if cuts
        else "It found no scene cut."
    ]
    if suspicious := [event for event in ranked(events) if event.suspicious]:
        named = [f"{e.kind.replace('_', ' ')} at {timecode(e.start_time)}" for e in suspicious]
        sentences.append(
            f"It marks {count(len(named), 'event')} for review: {_some(named)}. Such events can "
            "have innocent causes, and none is proof of tampering."
        )
    else:
        sentences.append(
            "No break in continuity passed its threshold, which does not rule out editing."
        )
    ordinary = Counter(e.kind for e in events if not e.suspicious and e.kind != "scene_cut")
    if ordinary:
        named = [f"{kind.replace('_', ' ')} ({number})" for kind, number in ordinary.items()]
        sentences.append(f"Noted as not suspicious: {_join(named)}.")
    return sentences


def _some(items: list[str]) -> str:
    rest = len(items) - _LISTED
    return _join(items[:_LISTED] + [f"{rest} more"] * (rest > 0))


def _join(items: list[str]) -> str:
    return " and ".join(filter(None, [", ".join(items[:-1]), items[-1]]))
