"""One input's way through fzip, from top to bottom.

    open -> scan -> examiners -> evidence -> judgement -> heatmap -> report

torch takes seconds to import, so what needs it is imported where it is used.
"""

import logging
import math
import time
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING

import numpy as np

from fzip.analysis import Analysis, describe
from fzip.answers.answers import QuestionAnswer
from fzip.answers.evidence import gather_evidence
from fzip.answers.examination import Examination
from fzip.answers.judge import judge
from fzip.answers.shots import CUT_EXAMINERS, SharpnessGauge, sharpest_of_each_shot
from fzip.background import Background, gather_background
from fzip.common.geometry import WHOLE_FRAME, Box
from fzip.common.progress import Monitor
from fzip.common.spool import Scratch
from fzip.common.torch_state import default_torch_state
from fzip.config import Config, load_config
from fzip.errors import ConfigError, InputError
from fzip.features.disk_space import check_disk_space
from fzip.features.frame_cache import FrameCache
from fzip.features.scan import Watcher, scan
from fzip.features.shots import SHOT_FRAME_SIDE
from fzip.features.text_frames import READING_SIDE_PIXELS, rows_to_read
from fzip.features.video import MODEL_MAX_SIDE, Feature, VideoFeatures
from fzip.media.content_box import find_content_box
from fzip.media.facts.model import FileFacts
from fzip.media.reader import Video
from fzip.media.sampling import Sampler
from fzip.media.subset import FrameSubset, affordable_frames, spread_stretches
from fzip.opinions import OUT_OF_TIME, gather_opinions
from fzip.plan import Plan
from fzip.vlm.frame_selection import frames_around, planned_frames, take_frames

if TYPE_CHECKING:
    from fzip.features.heatmap.combined import Maps
    from fzip.vlm.answering import ModelInput, Question
    from fzip.vlm.token_selection import Selection

FILE_EXAMINERS = ["credentials", "declaration", "consistency"]
SCAN_SHARE_OF_DEADLINE = 0.5  # the examiners' close look takes the rest
MAP_SECONDS_PER_FRAME = 0.04  # on two CPU cores, with its overlay
_log = logging.getLogger(__name__)


@default_torch_state()
def analyse(
    video: Video,
    plan: Plan,
    outputs: frozenset[str],
    monitor: Monitor,
    destination: Path | None = None,
    background: Background | None = None,
) -> Analysis:
    """`score` or `prune`, with all that `outputs` need. The disks must have room for it."""
    wants_map = plan.wants_map(outputs)
    if plan.needs or wants_map:
        check_disk_space(
            video, plan.config, outputs if plan.task == "score" else frozenset(), destination
        )
    if plan.task != "score":
        return _prune(video, plan, outputs, monitor)
    deadline, maps = _start_clock(plan, for_map=wants_map), None
    if wants_map:
        cache = _cache_for_map(video, plan.config)
        examination = examine(
            video, plan, monitor, for_map=True, watchers=[cache], deadline=deadline
        )
        maps = _maps(examination, cache, plan, outputs, monitor)
        if destination:  # other results are kept for long, and must not hold so much
            maps = replace(maps, pictures=cache)
    else:
        examination = examine(video, plan, monitor, deadline=deadline)
    background = background or gather_background(video, plan, monitor, deadline)
    return describe(examination, plan, maps, background=background)


@default_torch_state()
def examine(
    video: Video,
    plan: Plan,
    monitor: Monitor,
    *,
    for_map: bool = False,
    only: list[int] | None = None,
    watchers: Sequence[Watcher] = (),
    deadline: float | None = None,
) -> Examination:
    """The answers and the events, which depend on no output.

    Args:
        for_map: Whether a heatmap will follow, so that the pictures are read in any case.
        only: The numbers of the frames to read, if not all in the range.
        watchers: They see the frames as they are decoded, for what follows.
        deadline: As `time.monotonic()`, if the clock is running already.
    """
    deadline = deadline or _start_clock(plan, for_map=for_map)
    if plan.needs or for_map:
        features = _read_pictures(video, plan, monitor, deadline, for_map, only, watchers)
    else:
        features = VideoFeatures.of_file(video, plan.config)

    opinions = gather_opinions(features, plan, monitor, deadline)
    if any(opinion.skipped == OUT_OF_TIME for opinion in opinions.values()):
        features = replace(features, is_cut_short=True)

    evidence = gather_evidence(features, opinions)
    features.release()  # a result can be kept for long
    video.verify_unchanged()
    return Examination(features, opinions, evidence, judge(evidence, plan.standard))


@default_torch_state()
def with_heatmap(
    examination: Examination,
    plan: Plan,
    outputs: frozenset[str],
    monitor: Monitor,
    background: Background | None = None,
) -> Analysis:
    """A second pass gives ForensicZip's birth, transport and score for every examined frame."""
    from fzip.features.heatmap.scorers import frame_side

    cache = FrameCache(examination.features.video, frame_side(plan.config))
    maps = _maps(examination, cache, plan, outputs, monitor)
    return describe(examination, plan, maps, background=background)


@default_torch_state()
def select(
    video: Video, plan: Plan, monitor: Monitor, outputs: frozenset[str] = frozenset()
) -> "Selection":
    """The frames that a VLM should see, and the maps by which their tokens are ranked."""
    from fzip.features.heatmap.scorers import frame_side
    from fzip.vlm.token_selection import Selection, model_view, token_shape

    config = plan.config
    with monitor.stage("decoding"):
        sampler = Sampler(video, config)
        planned = planned_frames(video, sampler, config)[:, 0].astype(int).tolist()
    for_model = for_map = FrameCache(video, MODEL_MAX_SIDE, expected=set(planned))
    if not config.has_one_model:
        for_map = FrameCache(video, frame_side(config), expected=set(planned), with_neighbours=True)

    only = frames_around(planned, sampler, config) if config.take else None
    caches = list({for_model, for_map})
    examination = examine(video, plan, monitor, for_map=True, only=only, watchers=caches)
    taken = take_frames(examination.features, examination.judgement.events, planned, config)
    rows = np.array([frame.row for frame in taken])
    if config.has_one_model and "overlay" in outputs:
        outputs |= {"cues"}  # the panels show the score's components
    maps = _maps(examination, for_map, plan, outputs, monitor, rows)
    grid, frames_per_token = token_shape(video, plan.models, len(taken))
    view = model_view(video, plan.models)
    return Selection(examination, maps, taken, for_model, view, grid, frames_per_token)


@default_torch_state()
def model_input(
    source: Video | Path, question: "Question", plan: Plan, monitor: Monitor
) -> "ModelInput":
    """What the language model is given, from a video or from the tokens that `prune` saved."""
    from fzip.vlm import answering

    if isinstance(source, Path):
        return answering.saved_input(source, question, plan.models, monitor)
    answering.load_for_answer(plan.models, monitor, encodes=True)
    if answering.needs_selection(plan.config):
        given = answering.pruned_input(
            select(source, plan, monitor), question, plan.models, monitor
        )
    else:
        given = answering.unpruned_input(source, question, plan.models, monitor)
    source.verify_unchanged()
    return given


def inspect_file(video: Video, config: Config) -> tuple[FileFacts, dict[str, QuestionAnswer]]:
    """The facts, and the answers from them alone, whatever the method and the device."""
    settings = config.model_dump(include={"trust_list", "location"})
    plan = Plan.of("score", load_config(examiners=FILE_EXAMINERS, **settings))
    examination = examine(video, plan, Monitor())
    return examination.features.facts, examination.answers


def sharpest_frames(video: Video, config: Config, monitor: Monitor) -> list[int]:
    """The number of the sharpest frame in each shot."""
    if config.has_one_model or not config.calibration or config.skips_frames:
        raise ConfigError("shots need the fused method on every frame: use `default` or `fast`")
    plan = Plan.of("score", load_config(config, examiners=CUT_EXAMINERS))
    gauge = SharpnessGauge(video, _footage(video, config))
    examination = examine(video, plan, monitor, watchers=[gauge])
    return sharpest_of_each_shot(examination.features, examination.judgement.events, gauge.values)


def _prune(video: Video, plan: Plan, outputs: frozenset[str], monitor: Monitor) -> Analysis:
    from fzip.vlm.encoding import keep_tokens

    selection = select(video, plan, monitor, outputs)
    kept = keep_tokens(selection, plan.models, monitor)
    video.verify_unchanged()
    return describe(selection.examination, plan, selection.maps, kept)


def _start_clock(plan: Plan, *, for_map: bool) -> float:
    """The deadline, as `time.monotonic()`. Loading the models does not count against it."""
    if not plan.config.deadline:
        return math.inf
    plan.load(frozenset({"tensors"} if for_map else ()))
    return time.monotonic() + plan.config.deadline


def _read_pictures(
    video: Video,
    plan: Plan,
    monitor: Monitor,
    deadline: float,
    for_map: bool,
    only: list[int] | None,
    watchers: Sequence[Watcher],
) -> VideoFeatures:
    config, scratch = plan.config, Scratch()
    if plan.task != "score" and config.sampling != "even":
        config = config.without_frame_limits()  # they count the frames taken, not those examined
    _log.info("%s: scanning", video.path)
    with monitor.stage("framing"):
        footage = _footage(video, config)

    part = None
    if only is not None:
        part = FrameSubset(video, only)
    elif config.deadline:
        part = _part_in_time(video, config, deadline, for_map=for_map and plan.task == "score")
    sampler = Sampler(part or video, config)
    cache = FrameCache(video, SHOT_FRAME_SIDE, box=footage, interval=config.glimpse_interval)
    text_cache = _cache_for_text(video, sampler, plan)
    if plan.needs:
        watchers = [*watchers, cache, text_cache]
    frames, motion = scan(video, footage, sampler, config, watchers, scratch, monitor)

    is_cut_short = bool(part and part.ran_out)
    if part and (only is not None or (video.index and video.index.is_whole)):
        # The result is about the whole range, of which a part was examined.
        damaged, sampler = sampler.coverage.damaged, Sampler(video, config)
        planned = sampler.plan()  # which also gives it the range's length
        is_cut_short = only is None and len(frames) < len(planned)
        sampler.coverage.damaged = sampler.coverage.damaged or damaged
    models = plan.models if Feature.MODELS in plan.needs else None
    return VideoFeatures(
        video,
        plan.config,
        sampler,
        frames,
        text_cache,
        footage=footage,
        cache=cache,
        measured=motion,
        loaded=models,
        scratch=scratch,
        is_cut_short=is_cut_short,
    )


def _footage(video: Video, config: Config) -> Box:
    """The part of the frame that is examined. The paper's method takes all of it."""
    size = video.info.width, video.info.height
    is_sought = config.content_box == "auto" and not config.has_one_model
    pixels = find_content_box(video) if is_sought else config.content_box
    if pixels is None or isinstance(pixels, str):
        return WHOLE_FRAME
    box = Box.from_pixels(pixels, *size)
    if max(box) > 1:
        raise InputError(
            f"{video.path} is {size[0]}x{size[1]}, so it has no content_box {list(pixels)}",
            "empty_range",
        )
    return box


def _part_in_time(video: Video, config: Config, deadline: float, *, for_map: bool) -> FrameSubset:
    """Stretches all along the video or, where it cannot be sought in, as much of its start."""
    seconds = SCAN_SHARE_OF_DEADLINE * (deadline - time.monotonic())
    count = affordable_frames(video, seconds, MAP_SECONDS_PER_FRAME if for_map else 0.0)
    until, indices = time.monotonic() + seconds, None
    if video.index and video.index.is_whole and not config.skips_frames:
        every = Sampler(video, config).plan()[:, 0].astype(int)
        indices = spread_stretches(video, every, count) if count < len(every) else None
    return FrameSubset(video, indices, until, most=count)


def _cache_for_text(video: Video, sampler: Sampler, plan: Plan) -> FrameCache:
    """It goes by the length that the file declares. If that is wrong, the frames are sought."""
    length = sampler.expected if Feature.TEXT in plan.needs else None
    expected = rows_to_read(length, (length - 1) / video.info.fps) if length else ()
    return FrameCache(video, READING_SIDE_PIXELS, expected=expected, at_changes=False)


def _cache_for_map(video: Video, config: Config) -> FrameCache:
    """Frames that have to be shrunk are read back sooner than they are decoded again."""
    from fzip.features.heatmap.scorers import frame_side

    side = frame_side(config)
    is_shrunk = max(video.info.width, video.info.height) > side
    expected = range(config.max_length) if is_shrunk else ()
    return FrameCache(video, side, expected=expected, with_neighbours=not config.has_one_model)


def _maps(
    examination: Examination,
    cache: FrameCache,
    plan: Plan,
    outputs: frozenset[str],
    monitor: Monitor,
    rows: np.ndarray | None = None,
) -> "Maps":
    """Of these rows, or else of all."""
    from fzip.features.heatmap.combined import combine_maps
    from fzip.features.heatmap.compute import compute_heatmap, samples_at

    features = examination.features
    rows = np.arange(len(features)) if rows is None else rows
    indices = features.frames["index"][rows].tolist()
    _log.info("%s: computing the heatmap of %d frames", features.video.path, len(rows))
    samples = samples_at(
        cache, indices, adjacent=not plan.config.has_one_model, is_still=features.is_still
    )
    heatmap = compute_heatmap(
        features.video,
        samples,
        len(rows),
        plan.models,
        monitor,
        with_components=bool(outputs & {"tensors", "cues"}),
    )
    drawn = {name: o.map for name, o in examination.opinions.items() if o.map is not None}
    return combine_maps(heatmap, drawn, rows, features.footage)
