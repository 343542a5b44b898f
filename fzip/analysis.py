"""All that is known about one input. Outputs read it, and compute nothing of their own."""

import math
from collections.abc import Iterator
from dataclasses import dataclass, replace
from functools import cache, cached_property
from importlib.metadata import version
from typing import TYPE_CHECKING

import av
import cv2
import numpy as np

from fzip import __version__
from fzip.answers.assessment import write_assessment
from fzip.answers.calibration import load_calibration
from fzip.answers.examination import Examination
from fzip.answers.judge import NO_CALIBRATION, Judgement
from fzip.background import Background
from fzip.common.geometry import WHOLE_FRAME
from fzip.common.series import runs
from fzip.common.spool import Derived, Rows
from fzip.common.text import some, timecode
from fzip.examiners.registry import CRASHED
from fzip.examiners.text.leads import Lead
from fzip.features.frame_cache import FrameCache
from fzip.features.video import Feature, VideoFeatures
from fzip.media.description import describe_input, input_warnings
from fzip.media.facts.untrusted import tame
from fzip.plan import Plan
from fzip.report import SCHEMA_VERSION, CalibrationUsed, ModelUsed, Moment, Provenance, Report
from fzip.vlm.kept import Kept

if TYPE_CHECKING:
    from fzip.features.heatmap.combined import Maps

TOP_MOMENTS = 3
MOMENT_SPACING_SECONDS = 0.5
# 27 untouched photographs and frames peaked between 0.9 and 1.65 under the default scorer.
STILL_PEAK = 1.7
LEAST_PEAK = 1.0  # footage in which nothing happens must not make noise glow
NO_PICTURES = "the pictures: none was decoded, so damage in them goes unseen"
NO_MAP = "the score map (the heatmap), which the chosen outputs do not need"


@dataclass(frozen=True)
class Analysis:
    """Rows are the frames that were examined or, with `kept`, those that were taken from them."""

    report: Report  # with `frames` empty: they are in the table below, which is far smaller
    frames: np.ndarray  # one record a row, with the fields of FrameRow
    maps: dict[str, Rows]  # the score and whatever was kept of its components, each [T, H, W]
    examination: Examination
    sources: "Maps | None"  # what the score was made from
    kept: Kept | None
    map_peaks: dict[str, float]  # by map: the score that innocent footage seldom reaches
    background: Background
    page_assessment: str  # without the alarm rate, whose units are not those of the answers' rates

    @property
    def features(self) -> VideoFeatures:
        return self.examination.features

    @property
    def judgement(self) -> Judgement:
        return self.examination.judgement

    @property
    def is_still(self) -> bool:
        return len(self.frames) == 1

    @cached_property
    def heat(self) -> dict[str, Rows]:
        """The maps to draw, each scaled so that innocent footage seldom passes 1.

        `all` is the highest of them, and `continuity` the fused method's own.
        """
        assert self.sources is not None
        maps = {"continuity": self.sources.continuity} | self.sources.by_examiner
        heat = {name: self._scaled(name, rows) for name, rows in maps.items()}
        highest = Derived(
            len(self.frames), lambda rows: np.max([m[rows] for m in heat.values()], 0)
        )
        return {"all": highest} | heat

    @property
    def signatures(self) -> dict[str, Rows]:
        """The sums of cues that `continuity` is the soft maximum of, scaled as it is."""
        assert self.sources is not None
        cues, signatures = self.sources.heatmap.components, self.features.config.weights

        def total(weights: dict[str, float]) -> Rows:
            offset = math.log(len(signatures))
            return Derived(
                len(self.frames),
                lambda rows: np.sum([w * cues[c][rows] for c, w in weights.items()], 0) - offset,
            )

        whole = {name: w for name, w in signatures.items() if w.keys() <= cues.keys()}
        return {name: self._scaled("continuity", total(w)) for name, w in whole.items()}

    def _scaled(self, name: str, maps: Rows) -> Rows:
        is_spatial = self.features.is_still and name == "continuity"
        peak = STILL_PEAK if is_spatial else self.map_peaks.get(name, math.inf)
        return Derived(len(maps), lambda rows: maps[rows] / max(peak, LEAST_PEAK))

    def pictures(self, max_side: int) -> Iterator[np.ndarray]:
        """Each row's RGB frame."""
        if self.kept and not self.is_still:  # a still is shown larger, and costs little to read
            return self.kept.previews.pictures(max_side)
        cache = self.sources.pictures if self.sources else None
        if cache is None or cache.side != max_side:
            cache = FrameCache(self.features.video, max_side)
        return cache.pictures(self.frames["index"].tolist())


def describe(
    examination: Examination,
    plan: Plan,
    sources: "Maps | None" = None,
    kept: Kept | None = None,
    background: Background | None = None,
) -> Analysis:
    background = background or Background()
    features, judgement, standard = examination.features, examination.judgement, plan.standard
    video, sampler = features.video, features.sampler
    maps: dict[str, Rows] = {}
    frames, moments = np.empty(0), []
    if sources:
        if kept:
            records, maps = kept.frames, kept.maps
        else:
            records = features.frames
            maps = {"score": sources.score} | sources.heatmap.components | sources.by_examiner
        frames = _frame_table(records, maps["score"], sources.heatmap.means)
        moments = _top_moments(frames, records["damaged"])

    ran = [name for name, check in judgement.checks.items() if check.status == "ran"]
    limits = _limits(examination, plan)
    bound = standard.false_alarm_bound(ran) if standard else None
    size = video.info.width, video.info.height
    is_partial = sampler.is_partial or features.is_cut_short or background.unfinished
    report = Report(
        schema_version=SCHEMA_VERSION,
        command="prune" if kept else "score",
        status="partial" if is_partial else "ok",
        answers=examination.answers,
        assessment=write_assessment(features, judgement, limits, bound),
        priority=judgement.priority,
        inconclusive=bool(limits),
        warnings=[*_warnings(examination, plan, limits), *background.unfinished],
        not_computed=[] if sources else [NO_MAP] if features.is_scanned else [NO_PICTURES, NO_MAP],
        content_box=None if features.footage == WHOLE_FRAME else features.footage.in_pixels(*size),
        events=judgement.events,
        leads=_leads(examination, plan),
        speech=background.words,
        matches=background.matches,
        checks=judgement.checks,
        top_moments=moments,
        pruning=kept.summary if kept else None,
        input=describe_input(video, sampler),
        file=features.facts if features.is_file else None,
        provenance=_provenance(features, plan, has_map=sources is not None),
        frames=[],
    )
    peaks = load_calibration("default").map_peaks
    if standard:
        peaks = peaks | standard.shipped.map_peaks | standard.chosen.map_peaks
    for_page = write_assessment(features, judgement, limits, bound, with_alarm_rate=False)
    return Analysis(report, frames, maps, examination, sources, kept, peaks, background, for_page)


def _leads(examination: Examination, plan: Plan) -> list[Lead]:
    """A dashcam prints its position on the picture, so a withheld one goes from these too."""
    leads = [lead for opinion in examination.opinions.values() for lead in opinion.leads]
    return [replace(lead, text=tame(lead.text, location=plan.config.location)) for lead in leads]


def _limits(examination: Examination, plan: Plan) -> list[str]:
    """Why the result is inconclusive, if it is."""
    features, limits = examination.features, []
    if plan.standard is None:
        limits.append(f"{NO_CALIBRATION}, so no events were sought")
    elif features.is_cut_short:
        limits.append("the deadline left a part of it unexamined")
    elif not features.consecutive:
        limits.append("not every frame was examined, so a break in continuity can have been missed")
    return limits + [limit.reason for limit in examination.evidence.limits]


def _warnings(examination: Examination, plan: Plan, limits: list[str]) -> list[str]:
    features = examination.features
    warnings = input_warnings(features.video, features.sampler) + plan.warnings
    for name, opinion in examination.opinions.items():
        if (opinion.skipped or "").startswith(CRASHED):
            warnings.append(f"The examiner `{name}` was left out: {opinion.skipped}.")
    if features.is_cut_short:
        warnings.append(f"Within the deadline, it examined {_stretches(features)}.")
    # Who asks for tokens and no events needs no word on what limits the events.
    if limits and (plan.task == "score" or (plan.active and features.measured)):
        warnings.append(f"Inconclusive: {'; '.join(limits)}.")
    return warnings


def _stretches(features: VideoFeatures) -> str:
    times, follows = features.frames["time"], np.diff(features.frames["index"]) == 1
    spans = [(first, last + 1) for first, last in runs(follows)] or [(0, len(times) - 1)]
    return some(
        [f"{timecode(times[first])} to {timecode(times[last])}" for first, last in spans], 20
    )


def _frame_table(records: np.ndarray, score: Rows, means: dict[str, np.ndarray]) -> np.ndarray:
    """A frame's score is its highest cell's; its birth and transport are means."""
    columns = {name: records[name] for name in ("index", "time", "picture_type", "key")}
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
    while free.any() and len(moments) < TOP_MOMENTS:
        peak = frames[np.where(free, frames["score"], -np.inf).argmax()]
        moments.append(Moment(index=int(peak["index"]), time=peak["time"], score=peak["score"]))
        free &= np.abs(frames["time"] - peak["time"]) > MOMENT_SPACING_SECONDS
    return moments


def _calibration(features: VideoFeatures, plan: Plan) -> CalibrationUsed | None:
    if (standard := plan.standard) is None:
        return None
    return CalibrationUsed(
        name=str(plan.config.calibration),
        sha256=standard.chosen.sha256,
        thresholds=standard.threshold_values(is_still=features.is_still),
        minutes=standard.chosen.minutes,
        false_alarms_per_minute=standard.chosen.false_alarms_per_minute,
        valid=not (standard.void or standard.replaced),
        shipped_for=standard.replaced,
    )


def _provenance(features: VideoFeatures, plan: Plan, *, has_map: bool) -> Provenance:
    models = plan.models if has_map or Feature.MODELS in plan.needs else None
    used = {
        role: ModelUsed(
            name=plan.models.weights[role].name,
            revision=plan.models.weights[role].revision,
            layers=encoder.layers,
            grid=encoder.grid,
            projector=encoder.projector,
        )
        for role, encoder in (models.load() if models else {}).items()
    }
    return Provenance(
        versions=_versions(),
        models=used,
        files={
            key: digest for examiner in plan.examiners for key, digest in examiner.identity.items()
        },
        device=str(models.device) if models else None,
        dtype=str(models.dtype).removeprefix("torch.") if models else None,
        deep_dtype=str(models.deep_dtype).removeprefix("torch.") if models else None,
        settings=plan.config.model_dump(),
        calibration=_calibration(features, plan),
    )


@cache
def _versions() -> dict[str, str]:
    libraries = {name: version(name) for name in ("torch", "transformers", "av")}
    built_in = {"ffmpeg": av.ffmpeg_version_info, "opencv": cv2.__version__}
    return {"fzip": __version__} | libraries | built_in
