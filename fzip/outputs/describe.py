"""Put a judgement into the form of a report."""

from functools import cache
from importlib.metadata import version

import av
import cv2
import numpy as np

from fzip import __version__
from fzip.common.spool import Rows
from fzip.examiners.lasting import MAP
from fzip.judgement.examination import Examination
from fzip.judgement.judge import Judgement
from fzip.media.description import describe_input, input_warnings
from fzip.media.memory import IN_MEMORY
from fzip.outputs.analysis import Analysis
from fzip.outputs.report import (
    SCHEMA_VERSION,
    CalibrationUsed,
    ModelUsed,
    Moment,
    Provenance,
    Report,
)
from fzip.vlm.kept import Kept

_MOMENTS, _MOMENT_SPACING = 3, 0.5  # seconds
_STILL = "A still has no frame pair, so it gets the spatial score, which is weaker."


def describe(judgement: Judgement, kept: Kept | None, examination: Examination) -> Analysis:
    exhibit, standard = judgement.exhibit, judgement.standard
    warnings = input_warnings(exhibit.video, exhibit.sampler) + [_STILL] * exhibit.is_still
    if kept:
        clock, maps, means, threshold = kept.clock, kept.maps, kept.means, None
        warnings += judgement.warnings if examination.examiners and exhibit.measured else []
    else:
        clock, maps, means = exhibit.clock, judgement.published_maps, exhibit.means
        on_scale = standard and not exhibit.is_still
        threshold = standard.thresholds.get(MAP.name) if standard and on_scale else None
        warnings += judgement.warnings
    frames = _frame_table(clock, maps["score"], means)
    report = Report(
        schema_version=SCHEMA_VERSION,
        command="prune" if kept else "score",
        status="partial" if exhibit.sampler.is_partial else "ok",
        assessment=judgement.assessment,
        priority=judgement.priority,
        inconclusive=bool(judgement.limits),
        warnings=warnings,
        events=judgement.events,
        checks=judgement.checks,
        top_moments=_top_moments(frames, clock["damaged"]),
        pruning=kept.summary if kept else None,
        input=describe_input(exhibit.video, exhibit.sampler),
        file=None if exhibit.video.path == IN_MEMORY else exhibit.facts,
        provenance=_provenance(judgement, examination),
        frames=[],
    )
    return Analysis(judgement, report, frames, maps, threshold, kept)


def _frame_table(clock: np.ndarray, score: Rows, means: dict[str, np.ndarray]) -> np.ndarray:
    """A frame's score is its highest cell's; its birth and transport are means."""
    columns = {name: clock[name] for name in ("index", "time", "picture_type", "key")}
    values = {
        "score": score.reduce(lambda block: block.max((1, 2))),
        "birth": means["birth"],
        "transport": means["cost"],
    }
    columns |= {name: column.astype(np.float64).round(6) for name, column in values.items()}
    return np.rec.fromarrays(list(columns.values()), names=",".join(columns)).view(np.ndarray)  # type: ignore[no-any-return, call-overload]


def _top_moments(frames: np.ndarray, damaged: np.ndarray) -> list[Moment]:
    # The first frame borrows the second's term, so it is a moment only when it is all there is.
    free = ~damaged & ((np.arange(len(frames)) > 0) | (len(frames) == 1))
    moments: list[Moment] = []
    while free.any() and len(moments) < _MOMENTS:
        peak = frames[np.where(free, frames["score"], -np.inf).argmax()]
        moments.append(Moment(index=int(peak["index"]), time=peak["time"], score=peak["score"]))
        free &= np.abs(frames["time"] - peak["time"]) > _MOMENT_SPACING
    return moments


def _calibration(judgement: Judgement, name: str) -> CalibrationUsed | None:
    if (standard := judgement.standard) is None:
        return None
    return CalibrationUsed(
        name=name,
        sha256=standard.chosen.sha256,
        thresholds=standard.thresholds,
        minutes=standard.chosen.minutes,
        false_alarms_per_minute=standard.chosen.false_alarms_per_minute,
        valid=not judgement.void,
        shipped_for=standard.replaced,
    )


def _provenance(judgement: Judgement, examination: Examination) -> Provenance:
    models = examination.models
    return Provenance(
        versions=_versions(),
        models={
            role: ModelUsed(
                name=models.weights[role].name,
                revision=models.weights[role].revision,
                layers=encoder.layers,
                grid=encoder.grid,
                projector=encoder.projector,
            )
            for role, encoder in models.load().items()
        },
        files={k: v for examiner in examination.examiners for k, v in examiner.identity.items()},
        device=str(models.device),
        dtype=str(models.dtype).removeprefix("torch."),
        deep_dtype=str(models.deep_dtype).removeprefix("torch."),
        settings=examination.config.model_dump(),
        calibration=_calibration(judgement, str(examination.config.calibration)),
    )


@cache
def _versions() -> dict[str, str]:
    libraries = {name: version(name) for name in ("torch", "transformers", "av")}
    built_in = {"ffmpeg": av.ffmpeg_version_info, "opencv": cv2.__version__}
    return {"fzip": __version__} | libraries | built_in
