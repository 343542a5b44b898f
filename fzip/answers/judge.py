"""Hold one input's evidence against a standard: its events, its answers and its priority."""

from collections.abc import Iterable
from dataclasses import dataclass, replace
from functools import partial

import numpy as np

from fzip.answers.answers import PICTURE_QUESTIONS, Grounds, QuestionAnswer, answer, priority
from fzip.answers.causes import resolve, unexplained
from fzip.answers.events import Check, Event, when
from fzip.answers.evidence import NOT_CHOSEN, Evidence
from fzip.answers.standard import UNCALIBRATED, Standard, weighed
from fzip.common.text import listed
from fzip.examiners.base import Examiner, Finding, Kind, Question
from fzip.examiners.registry import EXAMINERS, installed
from fzip.examiners.screens import SCREEN_CONTENT
from fzip.features.video import Feature

NO_CALIBRATION = "these settings have no calibration"
MAX_SCREEN_SHARE = 0.5  # of the frames: with more, the question `cut` is not judged


@dataclass(frozen=True)
class Judgement:
    answers: dict[str, QuestionAnswer]  # on the picture: `generated`, `altered` and `cut`
    events: list[Event]
    checks: dict[str, Check]
    lanes: dict[
        str, np.ndarray
    ]  # [T] by examiner that ran: the strength of its strongest suspicion
    priority: float


def judge(evidence: Evidence, standard: Standard | None) -> Judgement:
    """Without a standard no examiner has run, and nothing can be judged."""
    findings = _weighed(evidence, standard) if standard else []
    passing = [found for found in findings if found.value >= 1]
    # Near misses stay in the lanes, and order the clips that have no suspicious event.
    suspicions = [found for found in unexplained(findings, passing) if found.kind.suspicious]
    passed = resolve(passing, evidence.frames["time"])
    lanes = _lanes(evidence, suspicions)
    grounds = {q: _grounds(q, evidence, standard, suspicions, passed) for q in PICTURE_QUESTIONS}
    return Judgement(
        answers={question: answer(question, own) for question, own in grounds.items()},
        events=[_event(found, evidence, standard) for found in passed if standard],
        checks=_checks(evidence, standard, lanes),
        lanes=lanes,
        priority=priority(grounds, [found.kind for found in passed]),
    )


def _weighed(evidence: Evidence, standard: Standard) -> list[Finding]:
    columns = evidence.without(standard.uncalibrated).columns()
    findings = weighed(evidence, columns, partial(standard.models, is_still=evidence.is_still))
    return [_as_note(f) if f.examiner in standard.uncalibrated else f for f in findings]


def _as_note(finding: Finding) -> Finding:
    """It is no alarm, and accounts for no other finding."""
    kind = replace(finding.kind, innocent="", explains=frozenset())
    return replace(finding, kind=kind, detail=f"{finding.detail} This check is {UNCALIBRATED}.")


def _lanes(evidence: Evidence, suspicions: list[Finding]) -> dict[str, np.ndarray]:
    ran = (name for name, check in evidence.checks.items() if check.status == "ran")
    lanes = {name: np.zeros(len(evidence.frames), np.float32) for name in ran}
    for found in suspicions:
        lane = lanes[found.examiner][found.start : found.end + 1]
        np.maximum(lane, found.value, out=lane)
    return lanes


def _checks(
    evidence: Evidence, standard: Standard | None, lanes: dict[str, np.ndarray]
) -> dict[str, Check]:
    checks = dict(evidence.checks)
    for name, lane in lanes.items():
        check, update = checks[name], dict[str, object]()
        if check.score is None:
            update["score"] = round(float(lane.max()), 4)
        if standard and name in standard.uncalibrated:
            update["reason"] = f"{UNCALIBRATED}. {check.reason}" if check.reason else UNCALIBRATED
        checks[name] = check.model_copy(update=update)
    return checks


def _grounds(
    question: Question,
    evidence: Evidence,
    standard: Standard | None,
    suspicions: list[Finding],
    passed: list[Finding],
) -> Grounds:
    if standard is None:
        return Grounds(doubt=NO_CALIBRATION)
    checks = evidence.checks
    relevant = [
        examiner
        for examiner in installed()[0]
        if examiner.name in checks
        and _bear_on(question, examiner.kinds)
        and examiner.name not in standard.uncalibrated
        and (examiner in EXAMINERS or examiner.name in standard.sources)
    ]
    # Only those that weigh the picture can find nothing: tags and clocks are so often missing.
    weighing = [e.name for e in relevant if _weighs(e, question, is_still=evidence.is_still)]
    ran = [name for name in weighing if checks[name].status == "ran"]
    left_out = [checks[name].looks_for for name in weighing if name not in ran]
    screen_share = _screen_share(evidence) if question != "generated" else 0.0
    if screen_share:
        left_out.append("sudden changes in its screen content")

    if question == "cut" and evidence.is_still:
        return Grounds(applies=False)
    if not ran:
        reasons = (checks[name].reason for name in weighing if checks[name].reason != NOT_CHOSEN)
        doubt = next(reasons, "the picture was not examined for it")
    elif standard.void.keys() & ran:
        doubt = "the calibration does not hold for these settings"
    elif question == "cut" and screen_share > MAX_SCREEN_SHARE:
        doubt = "it shows a screen, a slide or a drawing, where things stop and jump by design"
    else:
        doubt = listed([limit.reason for limit in evidence.limits if question in limit.questions])

    signs = sorted(_on(question, passed), key=lambda found: -found.value)
    has_run = any(checks[examiner.name].status == "ran" for examiner in relevant)
    return Grounds(
        score=max((found.value for found in _on(question, suspicions)), default=0.0)
        if has_run
        else None,
        signs=[(found.kind, when(evidence.frames, found.start, found.end)) for found in signs],
        doubt=doubt or None,
        left_out=left_out,
        shots_seen=evidence.shots_seen if question != "cut" else None,
        baseline=standard.baseline(question, ran, is_still=evidence.is_still),
        is_still=evidence.is_still,
    )


def _bear_on(question: Question, kinds: Iterable[Kind]) -> list[Kind]:
    return [kind for kind in kinds if kind.suspicious and kind.question == question]


def _on(question: Question, findings: list[Finding]) -> list[Finding]:
    return [found for found in findings if _bear_on(question, [found.kind])]


def _weighs(examiner: type[Examiner], question: Question, *, is_still: bool) -> bool:
    """Whether it gives this question's model a column."""
    if is_still and Feature.SEQUENCE in examiner.needs:
        return False
    return any(kind.threshold for kind in _bear_on(question, examiner.kinds))


def _screen_share(evidence: Evidence) -> float:
    rows = sum(
        found.end - found.start + 1 for found in evidence.findings if found.kind == SCREEN_CONTENT
    )
    return rows / len(evidence.frames)


def _event(finding: Finding, evidence: Evidence, standard: Standard) -> Event:
    first, last = evidence.frames[[finding.start, finding.end]]
    strength = round(float(finding.value), 2)
    return Event(
        kind=finding.kind.name,
        suspicious=finding.kind.suspicious,
        start_frame=int(first["index"]),
        end_frame=int(last["index"]),
        start_time=float(first["time"]),
        end_time=float(last["time"]),
        box=finding.box.within(evidence.footage).in_pixels(*evidence.size) if finding.box else None,
        strength=strength,
        explanation=f"{finding.kind.explanation} {finding.detail.strip()}".strip(),
        cues={name: round(float(value), 2) for name, value in finding.cues.items()},
        examiner=finding.examiner,
        rarity=None if evidence.is_still else standard.rarity(finding, strength),
    )
