"""`fzip calibrate`: set thresholds above what the examiners find in trusted footage."""

import math
from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from fzip.common.progress import Monitor
from fzip.common.text import printable
from fzip.config import Config
from fzip.errors import ConfigError, InputError
from fzip.examiners.base import NEEDS_MOTION, Examiner, Finding, Threshold
from fzip.judgement.calibration import (
    FORMAT_VERSION,
    Calibration,
    Part,
    Source,
    poisson_upper_bound,
    round_up,
    strength,
)
from fzip.judgement.causes import resolve
from fzip.judgement.examination import Examination

_HEADROOM = 1.03  # over the strongest finding that is not to be an alarm
_FOLDS = 5


@dataclass(frozen=True)
class Trusted:
    source: Source
    times: np.ndarray  # of its rows
    findings: list[Finding]


def calibrate_on(
    paths: Sequence[Path], config: Config, rate: float, monitor: Monitor
) -> Calibration:
    if config.has_one_model or config.fps or config.max_frames:
        raise ConfigError("events need the fused method on every frame: use `default` or `fast`")
    if not paths:
        raise ConfigError("there are no videos to calibrate on")
    examination = Examination(config.model_copy(update={"calibration": "default"}))
    return fit_calibration(observe(paths, examination, monitor), examination, rate)


def observe(paths: Sequence[Path], examination: Examination, monitor: Monitor) -> list[Trusted]:
    videos = [examination.open(path, monitor) for path in paths]  # a bad one fails before the wait
    clips = []
    for video in {video.sha256: video for video in videos}.values():
        exhibit = examination.scan(video, monitor)
        if exhibit.lacks(NEEDS_MOTION) or exhibit.sampler.is_partial:
            raise InputError(f"{video.path} is a still or is damaged; calibrate without it")
        opinions = examination.opinions(exhibit, monitor).values()
        name, seconds = printable(video.path.name), round(exhibit.sampler.duration, 2)
        source = Source(name=name, sha256=video.sha256, seconds=seconds)
        findings = [finding for opinion in opinions for finding in opinion.findings]
        clips.append(Trusted(source, exhibit.clock["time"], findings))
    return clips


def fit_calibration(
    clips: Sequence[Trusted],
    examination: Examination,
    rate: float,
    held_out: Sequence[Trusted] = (),
) -> Calibration:
    """Thresholds that leave `clips` at most `rate` alarms a minute, and their rate on other clips.

    Without `held_out`, each clip's alarms are counted under thresholds that the others gave.
    """
    examiners = [examiner for examiner in examination.examiners if examiner.thresholds]
    if not examiners:
        raise ConfigError("none of the chosen examiners has a threshold to calibrate")
    thresholds = _fitted(clips, examiners, rate)
    trials = [(held_out, thresholds)] if held_out else _folds(clips, examiners, rate)
    alarms = defaultdict[Threshold, list[float]](list)
    for tested, values in trials:
        for threshold, finding in _alarms(tested, values):
            alarms[threshold].append(round(strength(finding, values), 2))
    minutes, count = _minutes(held_out or clips), sum(map(len, alarms.values()))
    return Calibration(
        format_version=FORMAT_VERSION,
        thresholds=thresholds,
        minutes=round(minutes, 3),
        false_alarms=count,
        false_alarms_per_minute=round_up(poisson_upper_bound(count) / minutes),
        examiners={
            examiner.name: Part(
                version=examiner.version,
                false_alarms={t.name: sorted(alarms[t]) for t in examiner.thresholds},
            )
            for examiner in examiners
        },
        settings=examination.settings,
        sources=[clip.source for clip in (*clips, *held_out)],
    )


def _fitted(
    clips: Sequence[Trusted], examiners: Sequence[Examiner], rate: float
) -> dict[str, float]:
    """Each threshold has its share of the alarms, so that one glitch does not deafen it."""
    floors = {t.name: t.floor for examiner in examiners for t in examiner.thresholds}
    seen = defaultdict[Threshold, list[float]](list)
    for threshold, finding in _alarms(clips, floors):
        seen[threshold].append(float(finding.value))
    fitted = dict(floors)
    for threshold, values in seen.items():
        allowed = math.floor(rate * _minutes(clips) * threshold.share)
        if too_many := sorted(values, reverse=True)[allowed:]:
            fitted[threshold.name] = round(too_many[0] * _HEADROOM, 2)
    return fitted


def _folds(
    clips: Sequence[Trusted], examiners: Sequence[Examiner], rate: float
) -> list[tuple[Sequence[Trusted], dict[str, float]]]:
    def others(fold: int) -> list[Trusted]:
        return [clip for number, clip in enumerate(clips) if number % _FOLDS != fold]

    return [(clips[fold::_FOLDS], _fitted(others(fold), examiners, rate)) for fold in range(_FOLDS)]


def _alarms(
    clips: Sequence[Trusted], thresholds: Mapping[str, float]
) -> Iterator[tuple[Threshold, Finding]]:
    for clip in clips:
        passing = [finding for finding in clip.findings if strength(finding, thresholds) >= 1]
        for finding in resolve(passing, clip.times):
            if finding.kind.threshold and finding.kind.suspicious:
                yield finding.kind.threshold, finding


def _minutes(clips: Sequence[Trusted]) -> float:
    return sum(clip.source.seconds for clip in clips) / 60
