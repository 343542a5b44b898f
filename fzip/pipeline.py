"""Join the stages for one input."""

from collections.abc import Callable
from functools import cached_property
from importlib.metadata import version
from pathlib import Path

import av
import cv2

from fzip import __version__
from fzip.common.progress import Monitor
from fzip.common.text import count, timecode
from fzip.config import Command, Config
from fzip.errors import ConfigError
from fzip.exhibit.scan import Scan, scan
from fzip.findings.assessment import Findings, footage_limits, judge, write_assessment
from fzip.findings.calibration import load_calibration, shaping_settings
from fzip.findings.detect import find_candidates
from fzip.findings.evidence import Evidence
from fzip.media.description import describe_input, input_warnings
from fzip.media.reader import Video
from fzip.media.sampling import Sampler
from fzip.models.roles import Models
from fzip.outputs import describe
from fzip.outputs.analysis import Analysis, Kept
from fzip.outputs.folder import result_name
from fzip.outputs.report import (
    SCHEMA_VERSION,
    CalibrationUsed,
    ModelUsed,
    Provenance,
    Pruning,
    Report,
)
from fzip.signals.cues import CUES
from fzip.signals.fusion import weighted_cues
from fzip.vlm.pruning import is_approximate, prune

_CLOSE_UP_SIDE = 640
# What these settings name is identified by its contents, or they change no result.
_NOT_IDENTITY = {"preset", "scorer", "model", "processor", "calibration", "device", "dtype"}
_NOT_IDENTITY |= {"chunk_bytes", "max_pixels", "max_length"}


class Pipeline:
    def __init__(self, config: Config, command: Command) -> None:
        if unknown := set(weighted_cues(config.weights)) - CUES.keys():
            raise ConfigError(f"unknown cue {min(unknown)!r} in weights; use {', '.join(CUES)}")
        self.config, self.command = config, command
        self.models = Models(config, command)
        self.calibration = load_calibration(config.calibration) if config.calibration else None

    def open(self, path: Path, monitor: Monitor) -> Video:
        options = self.config.model_dump(include={"stream", "sequence", "max_pixels", "max_length"})
        return Video(path, heartbeat=monitor.heartbeat, **options)

    def namer(self, video: Video) -> Callable[[frozenset[str]], str]:
        """Names the result folder for a choice of outputs, by all that shapes its contents."""
        identity = [
            __version__,
            video.sha256,
            self.config.model_dump(exclude=_NOT_IDENTITY),
            {role: weights.revision for role, weights in self.models.weights.items()},
            self.calibration and self.calibration.sha256,
            str(self.models.dtype),
        ]
        command = self.command
        return lambda outputs: result_name(video.path, command, [*identity, sorted(outputs)])

    @property
    def shaping_settings(self) -> dict[str, str]:
        return shaping_settings(self.config, self.models.weights["scorer"].revision)

    def evidence(self, video: Video, scanned: Scan) -> Evidence | None:
        """None where the detectors have nothing to go on."""
        if self.config.method != "fused" or len(scanned.clock) < 2 or not scanned.consecutive:
            return None
        clock = scanned.clock
        return Evidence(
            time=clock["time"],
            key=clock["key"],
            damaged=clock["damaged"],
            maps=scanned.maps,
            cues=weighted_cues(self.config.weights),
            pictures=lambda rows: (
                f.rgb for f in video.select(clock["index"][rows], _CLOSE_UP_SIDE)
            ),
            **{
                name: scanned.measures[name]
                for name in ("thumbnail", "residual", "flow", "slope", "novelty")
            },
        )

    def analyse(self, video: Video, monitor: Monitor) -> Analysis:
        with monitor.stage("decoding"):
            sampler = Sampler(video, self.config)
        return self.conclude(video, sampler, scan(sampler, self.models, monitor), monitor)

    def conclude(self, video: Video, sampler: Sampler, scanned: Scan, monitor: Monitor) -> Analysis:
        maps, kept = scanned.maps, None
        if self.command != "score":
            kept, maps = prune(video, scanned, sampler.duration, self.models, monitor)
        calibration, evidence = self.calibration, self.evidence(video, scanned)
        void = self._voided_by(scanned)
        with monitor.stage("findings"):
            findings = self._findings(video, sampler, scanned, evidence)
        frames = describe.frame_table(scanned.clock, maps)
        report = Report(
            schema_version=SCHEMA_VERSION,
            command="prune" if kept else "score",
            status="partial" if sampler.is_partial else "ok",
            assessment=write_assessment(
                findings,
                _examined(video, sampler, scanned),
                None if void else calibration,
                searched=bool(calibration and evidence),
            ),
            priority=findings.priority,
            inconclusive=bool(findings.limits),
            warnings=input_warnings(video, sampler) + self._warnings(scanned, findings, void),
            events=findings.events,
            top_moments=describe.top_moments(frames, scanned.clock["damaged"]),
            pruning=self._pruning(kept) if kept else None,
            input=describe_input(video, sampler),
            provenance=self._provenance(valid=not void),
            frames=[],
        )
        on_scale = calibration and not (kept or scanned.is_still) and self.config.method == "fused"
        threshold = calibration.thresholds["map"] if calibration and on_scale else None
        return Analysis(video, report, frames, maps, threshold, kept)

    def _voided_by(self, scanned: Scan) -> list[str]:
        if self.calibration is None:
            return []
        skips = ["sampling (--fps, --max-frames)"] * (not scanned.consecutive)
        return self.calibration.voided_by(self.shaping_settings) + skips

    def _findings(
        self, video: Video, sampler: Sampler, scanned: Scan, evidence: Evidence | None
    ) -> Findings:
        info, findings = video.info, Findings()
        size = info.width, info.height
        if scanned.is_still:
            return Findings(limits=["a still image has no continuity to check"])
        if self.calibration is None or self.config.method == "paper":
            findings.limits.append("these settings have no calibration, so no events were sought")
        elif evidence is None:
            findings.limits.append("not every frame was scored, so no events were sought")
        else:
            indices = scanned.clock["index"]
            findings = judge(find_candidates(evidence), self.calibration, evidence, indices, size)
        frames, bits = sampler.coverage.frames, info.bit_rate and info.bit_rate / info.fps
        findings.limits += footage_limits(evidence, sampler.duration, frames, size, bits)
        if scanned.clock["damaged"].mean() > 0.5:
            findings.limits.append("most of it is damaged")
        return findings

    def _warnings(self, scanned: Scan, findings: Findings, void: list[str]) -> list[str]:
        warnings = []
        if scanned.is_still:
            warnings.append(
                "A still has no frame pair, so it gets the spatial score, which is weaker."
            )
        if self.command == "score":
            if void:
                warnings.append(
                    f"The calibration is void, because these differ: {', '.join(void)}."
                )
            if findings.limits:
                warnings.append(f"Inconclusive: {'; '.join(findings.limits)}.")
        return warnings

    def _pruning(self, kept: Kept) -> Pruning:
        frames, per_frame = kept.tensors["indices"].shape
        return Pruning(
            ratio=self.config.ratio,
            grid=kept.grid,
            tokens_kept=frames * per_frame,
            tokens_unpruned=frames * kept.grid[0] * kept.grid[1],
            approximate=is_approximate(self.models),
        )

    def _provenance(self, *, valid: bool) -> Provenance:
        models = self.models
        roles = {"scorer": models.scorer} | (
            {} if self.command == "score" else {"model": models.model}
        )
        return Provenance(
            versions=self._versions,
            models={
                role: ModelUsed(
                    name=models.weights[role].name,
                    revision=models.weights[role].revision,
                    layers=encoder.layers,
                    grid=encoder.grid,
                    projector=encoder.projector,
                )
                for role, encoder in roles.items()
            },
            device=str(models.device),
            dtype=str(models.dtype).removeprefix("torch."),
            settings=self.config.model_dump(),
            calibration=self._calibration_used(valid=valid),
        )

    def _calibration_used(self, *, valid: bool) -> CalibrationUsed | None:
        if self.calibration is None:
            return None
        return CalibrationUsed(
            name=str(self.config.calibration),
            sha256=self.calibration.sha256,
            valid=valid,
            **self.calibration.model_dump(include=set(CalibrationUsed.model_fields)),
        )

    @cached_property
    def _versions(self) -> dict[str, str]:
        libraries = {name: version(name) for name in ("torch", "transformers", "av")}
        return {
            "fzip": __version__,
            **libraries,
            "ffmpeg": av.ffmpeg_version_info,
            "opencv": cv2.__version__,
        }


def _examined(video: Video, sampler: Sampler, scanned: Scan) -> str:
    size, coverage = f"{video.info.width}x{video.info.height}", sampler.coverage
    if scanned.is_still:
        return f"one still image of {size}"
    scored = len(scanned.clock)
    share = f"{scored:,} of " if scored < coverage.frames else ""
    span = f"from {timecode(coverage.start_time)} to {timecode(coverage.end_time)}"
    damage = ", which is all that this damaged file yields" if sampler.is_partial else ""
    return f"{share}{count(coverage.frames, 'frame')} of {size}, {span}{damage}"
