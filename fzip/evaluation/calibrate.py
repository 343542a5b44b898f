"""`fzip calibrate`: set thresholds above what the detectors see in trusted footage."""

from collections.abc import Sequence
from pathlib import Path

import yaml

from fzip.common.progress import Monitor
from fzip.common.text import printable
from fzip.config import Config
from fzip.errors import ConfigError, InputError
from fzip.exhibit.scan import scan
from fzip.findings.calibration import Calibration, Source, fit_calibration
from fzip.findings.detect import find_candidates
from fzip.findings.events import Candidate
from fzip.media.sampling import Sampler
from fzip.outputs.folder import write_whole
from fzip.pipeline import Pipeline


def calibrate_on(
    paths: Sequence[Path], config: Config, rate: float, monitor: Monitor
) -> Calibration:
    if config.method != "fused" or config.fps or config.max_frames:
        raise ConfigError("events need the fused method on every frame: use `default` or `fast`")
    if not paths:
        raise ConfigError("there are no videos to calibrate on")
    pipeline = Pipeline(config.model_copy(update={"calibration": None}), "score")
    videos = [pipeline.open(path, monitor) for path in paths]  # a bad one fails before the wait
    clips: list[list[Candidate]] = []
    sources = []
    for video in {video.sha256: video for video in videos}.values():
        sampler = Sampler(video, config)
        evidence = pipeline.evidence(video, scan(sampler, pipeline.models, monitor))
        if evidence is None or sampler.is_partial:
            raise InputError(f"{video.path} is a still or is damaged; calibrate without it")
        clips.append(find_candidates(evidence))
        name, seconds = printable(video.path.name), round(sampler.duration, 2)
        sources.append(Source(name=name, sha256=video.sha256, seconds=seconds))
    return fit_calibration(clips, sources, pipeline.shaping_settings, rate)


def save_calibration(path: Path, calibration: Calibration) -> None:
    write_whole(path, yaml.safe_dump(calibration.model_dump(), sort_keys=False, allow_unicode=True))
