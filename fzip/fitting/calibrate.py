"""From rows of evidence to a calibration. Its rates are counted on rows that fitted nothing."""

import math
import zlib
from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import numpy as np

from fzip.answers.answers import PICTURE_QUESTIONS
from fzip.answers.calibration import (
    FORMAT_VERSION,
    STRONG_FALSE_POSITIVE_RATE,
    WEAK_FALSE_POSITIVE_RATE,
    Baseline,
    Calibration,
    Part,
    QuestionModels,
    TrustedFile,
    Weights,
    shipped_calibration,
)
from fzip.answers.causes import resolve
from fzip.answers.evidence import USUAL_SECONDS
from fzip.answers.standard import poisson_upper_bound, round_up, weighed
from fzip.common.progress import Monitor
from fzip.common.text import printable
from fzip.config import Config, load_config
from fzip.errors import ConfigError, InputError
from fzip.examiners.base import Finding, Question, Threshold
from fzip.examiners.registry import EXAMINERS
from fzip.features.video import Feature
from fzip.fitting.manifest import Entry
from fzip.fitting.table import EvidenceTable, Row, counted
from fzip.fitting.thresholds import HEADROOM, score_of, spend
from fzip.media.reader import Video
from fzip.plan import Plan

FOLDS = 5
MAX_INNOCENT_SCORES = 10_000  # in a baseline; of more, evenly spaced ones are kept
MAX_FORGED_SCORES = 100
EDITED_KIND = "edited"  # of innocent footage whose jump cuts may be an editor's, and so true


@dataclass(frozen=True)
class Targets:
    alarms_per_minute: float = math.inf
    flag_share: float | None = None  # of innocent clips, over all questions together
    own_shares: Mapping[Question, float] = field(default_factory=dict)  # in place of `share`

    @property
    def share(self) -> float:
        """For each question."""
        return (
            self.flag_share / len(PICTURE_QUESTIONS)
            if self.flag_share
            else WEAK_FALSE_POSITIVE_RATE
        )


def calibrate_on(
    entries: Sequence[Entry], config: Config, targets: Targets, cache: Path | None, monitor: Monitor
) -> Calibration:
    plan = Plan.of("score", load_config(config, calibration="default"))
    if config.has_one_model or config.skips_frames:
        raise ConfigError("events need the fused method on every frame: use `default` or `fast`")
    for entry in entries:
        Video.configured(entry.clip, config)  # a bad one fails before the wait
    table = EvidenceTable(plan, cache)
    rows = {row.sha256: row for row in map(table.row, counted(entries, monitor))}
    for row in rows.values():
        if row.evidence.frames["damaged"].any():
            raise InputError(f"{row.entry.clip} is damaged; calibrate without it")
    return fit_calibration(list(rows.values()), plan, targets)


def fit_calibration(rows: Sequence[Row], plan: Plan, targets: Targets) -> Calibration:
    """With forgeries among the rows it fits the weights too, and otherwise keeps the shipped."""
    examiners = [e for e in plan.examiners if e.thresholds or type(e) not in EXAMINERS]
    if not examiners:
        raise ConfigError("none of the chosen examiners has a threshold to calibrate")
    if not any(row.is_innocent for row in rows):
        raise ConfigError("there is no innocent footage to calibrate on")
    shipped = shipped_calibration(plan.config.preset)
    stills, clips = (
        [row for row in rows if row.evidence.is_still == still] for still in (True, False)
    )
    for_stills, _ = _fit_and_try(stills, plan, targets, shipped.stills)
    for_video, trials = _fit_and_try(clips, plan, targets, shipped)
    return Calibration(
        format_version=FORMAT_VERSION,
        **dict(for_video),
        stills=for_stills,
        **count_alarms(trials, plan),
        settings={key: value for e in examiners for key, value in e.fingerprint.items()},
        sources=[
            TrustedFile(
                name=printable(row.entry.clip.name),
                sha256=row.sha256,
                seconds=round(row.evidence.seconds, 2),
            )
            for row in rows
        ],
    )


Trial = tuple[Row, QuestionModels]  # a row, and models that it had no part in


def _fit_and_try(
    rows: Sequence[Row], plan: Plan, targets: Targets, shipped: QuestionModels
) -> tuple[QuestionModels, list[Trial]]:
    if not any(row.is_innocent for row in rows):
        return QuestionModels(), []
    groups = sorted(
        {row.entry.source or row.sha256 for row in rows}, key=lambda name: zlib.crc32(name.encode())
    )
    folds = {name: number % FOLDS for number, name in enumerate(groups)}
    trials: list[Trial] = []
    for fold in set(folds.values()):
        is_held = [folds[row.entry.source or row.sha256] == fold for row in rows]
        others = _fit(
            [row for row, held in zip(rows, is_held, strict=True) if not held],
            plan,
            targets,
            shipped,
        )
        trials += [(row, others) for row, held in zip(rows, is_held, strict=True) if held]
    models = _fit(rows, plan, targets, shipped)
    baselines = {}
    for question, thresholds in _thresholds(plan, is_still=rows[0].evidence.is_still).items():
        scores = [
            score_of(columns, thresholds, others)
            for row, others in trials
            for columns in _innocent_columns([row], question)
        ]
        if scores:
            flagged = round(float(np.mean(np.array(scores) >= 1)), 4)
            missed = _missed(question, thresholds, models, shipped)
            baselines[question] = Baseline(
                scores=thinned(scores, MAX_INNOCENT_SCORES), flagged=flagged, missed=missed
            )
    return models.model_copy(update={"baselines": baselines}), trials


def _fit(
    rows: Sequence[Row], plan: Plan, targets: Targets, shipped: QuestionModels
) -> QuestionModels:
    if all(row.is_innocent for row in rows):
        # The shipped weights are those of the shipped heads.
        start = QuestionModels() if plan.config.heads else shipped
    else:
        from fzip.fitting.weights import fit_weights  # it imports scikit-learn

        start = fit_weights(rows)
    values: dict[str, float] = {}
    for question, thresholds in _thresholds(
        plan, is_still=any(r.evidence.is_still for r in rows)
    ).items():
        share = targets.own_shares.get(question, targets.share)
        values |= spend(share, thresholds, _innocent_columns(rows, question), start)
    weights = {name: own for name, own in start.weights.items() if name in values}
    models = QuestionModels(thresholds=values, weights=weights)
    return _within_rate(
        models, [row for row in rows if row.is_innocent and not row.evidence.is_still], targets
    )


def _within_rate(models: QuestionModels, rows: Sequence[Row], targets: Targets) -> QuestionModels:
    """While there are too many alarms, raise the threshold of the weakest one past it."""
    allowed = targets.alarms_per_minute * _minutes(rows)
    while len(alarms := [found for row in rows for found in _alarms(row, models)]) > allowed:
        weakest = min(alarms, key=lambda found: found.value)
        assert weakest.kind.threshold is not None
        name = weakest.kind.threshold.name
        factor = HEADROOM * weakest.value ** (1 / models.weights.get(name, Weights()).power)
        raised = models.thresholds | {name: round(models.thresholds[name] * factor + 0.0005, 3)}
        models = models.model_copy(update={"thresholds": raised})
    return models


def _thresholds(plan: Plan, *, is_still: bool) -> dict[Question, list[Threshold]]:
    by_question = defaultdict[Question, list[Threshold]](list)
    for examiner in plan.examiners:
        if not (is_still and Feature.SEQUENCE in examiner.needs):
            for kind in examiner.kinds:
                if kind.threshold and kind.threshold not in by_question[kind.question]:
                    by_question[kind.question].append(kind.threshold)
    return {question: own for question, own in by_question.items() if own}


def _innocent_columns(rows: Sequence[Row], question: Question) -> list[dict[str, float]]:
    """Of each stretch of innocent footage."""
    return [
        stretch.columns()
        for row in rows
        if row.is_innocent and not (question == "cut" and row.entry.kind == EDITED_KIND)
        for stretch in row.evidence.stretches()
    ]


def _missed(
    question: Question, thresholds: list[Threshold], models: QuestionModels, shipped: QuestionModels
) -> float | None:
    """The share of the forgeries in fzip's own tests that these thresholds would miss, at most."""
    baseline = shipped.baselines.get(question)
    names = [threshold.name for threshold in thresholds]
    is_shipped = all(
        name in shipped.thresholds and models.weights.get(name) == shipped.weights.get(name)
        for name in names
    )
    if not (baseline and baseline.forged_scores and is_shipped):
        return None
    rises = (
        (models.thresholds[name] / shipped.thresholds[name])
        ** models.weights.get(name, Weights()).power
        for name in names
    )
    return round(float(np.mean(np.array(baseline.forged_scores) < max(1, *rises))), 2)


def count_alarms(trials: Sequence[Trial], plan: Plan) -> dict[str, Any]:
    """The fields of a calibration that say how often innocent video raised an alarm."""
    innocent = [(row, models) for row, models in trials if row.is_innocent]
    alarms = defaultdict[Threshold | None, list[float]](list)
    for row, models in innocent:
        for found in _alarms(row, models):
            alarms[found.kind.threshold].append(round(found.value, 2))
    minutes, count = _minutes([row for row, _ in innocent]), sum(map(len, alarms.values()))
    return {
        "minutes": round(minutes, 3),
        "false_alarms": count,
        "false_alarms_per_minute": round_up(poisson_upper_bound(count) / minutes)
        if minutes
        else 0.0,
        "examiners": {
            e.name: Part(
                version=e.version, false_alarms={t.name: sorted(alarms[t]) for t in e.thresholds}
            )
            for e in plan.examiners
            if e.thresholds or type(e) not in EXAMINERS
        },
    }


def _alarms(row: Row, models: QuestionModels) -> list[Finding]:
    """The suspicious events that a threshold could stop, each with its strength as its value."""
    findings = weighed(row.evidence, row.evidence.columns(), lambda _: models)
    passed = resolve([found for found in findings if found.value >= 1], row.evidence.frames["time"])
    return [found for found in passed if found.kind.threshold and found.kind.suspicious]


def _minutes(rows: Sequence[Row]) -> float:
    return sum(row.evidence.seconds for row in rows) / 60


def thinned(scores: Sequence[float], most: int) -> list[float]:
    kept = np.linspace(0, len(scores) - 1, min(len(scores), most)).round().astype(int)
    return np.sort(scores)[kept].round(3).tolist()


def shortcomings(calibration: Calibration, targets: Targets) -> Iterator[str]:
    """Where the footage was too little for its targets, or they were missed out of sample."""
    baselines = calibration.baselines or calibration.stills.baselines
    have = min((len(baseline.scores) for baseline in baselines.values()), default=0)
    aim = f"--flag-share {targets.flag_share:g}" if targets.flag_share else "the level `weak`"
    for name, share, outcome in (
        (aim, targets.share, "expect more false alarms"),
        ("the level `strong`", STRONG_FALSE_POSITIVE_RATE, "no answer from pixels will reach it"),
    ):
        if have < (needed := math.ceil(round(1 / share, 6))):
            yield (
                f"{name} needs {needed:,} clips, or stretches of {USUAL_SECONDS:g} s, and this "
                f"footage has {have:,}; {outcome}"
            )
    for question, baseline in baselines.items():
        if baseline.flagged > 2 * targets.share:
            yield (
                f"out of sample, {baseline.flagged:.1%} of the footage showed a sign for "
                f"`{question}`, where the target is {100 * targets.share:.2g}%; add more footage"
            )
    seen = calibration.false_alarms / calibration.minutes if calibration.minutes else 0.0
    if seen > targets.alarms_per_minute:
        yield (
            f"out of sample, false alarms came at {seen:.2g} a minute, "
            f"not the {targets.alarms_per_minute:g} asked for"
        )
