"""What a run holds: settings, files and scratch space."""

import os
import shutil
from collections import namedtuple
from pathlib import Path

import pytest
import torch

import fzip
from fzip import pipeline
from fzip.batch.job import Job
from fzip.batch.runner import Runner
from fzip.common.progress import Monitor
from fzip.config import load_config
from fzip.features import frame_cache
from fzip.media.decode import Decoder
from fzip.media.reader import Video
from tests.support import SAMPLES, make_clip


def test_a_call_does_not_inherit_the_settings_of_the_last(clip, llava):
    kept = [fzip.prune(clip, r, model=llava, max_frames=1).tokens.shape[1] for r in (0.25, 0.5)]
    assert kept[1] == 2 * kept[0]
    sharp, soft = (fzip.score(clip, epsilon=e).components["cost"] for e in (0.1, 0.3))
    assert not torch.allclose(sharp, soft)


def test_weights_are_loaded_once_for_many_calls():
    first, second = (fzip.Analyzer(epsilon=e).plan("score").models for e in (0.1, 0.2))
    assert first.scorer is second.scorer


def test_kept_results_share_one_open_file_that_has_no_name(tmp_path, monkeypatch):
    monkeypatch.setattr("tempfile.tempdir", str(tmp_path))
    before = len(os.listdir("/dev/fd"))
    first, *more = (fzip.score(SAMPLES / "pop_in.mp4", end=1, examiners="jumps") for _ in range(3))
    assert len(os.listdir("/dev/fd")) <= before + 1 and not list(tmp_path.glob("*"))
    assert first.score.shape == (24, 32, 32) and all(first.score.equal(r.score) for r in more)


def analysed(path, *outputs, **settings):
    plan = fzip.Analyzer(**settings).plan("score")
    return pipeline.analyse(Video(path), plan, frozenset(outputs), Monitor())


def test_a_report_needs_under_2_5_gb_of_scratch_an_hour(footage):
    clip = footage / "authentic/cotracker_paragliding-launch.mp4"
    features = analysed(clip, "report", examiners="jumps").features
    assert 0 < features.scratch.size / len(features) * 30 * 3600 < 2.5e9


def test_flow_that_memory_cannot_hold_is_not_found_twice(monkeypatch):
    monkeypatch.setattr("fzip.features.motion.ROWS_IN_MEMORY", 2)
    motion = analysed(
        SAMPLES / "pop_in.mp4", "report", end=0.6, examiners="repeats"
    ).features.motion
    rows = range(len(motion))
    first = [(motion.flow(row).tolist(), motion.residual(row).tolist()) for row in rows]
    monkeypatch.setattr(motion, "_estimator", None)
    assert [(motion.flow(row).tolist(), motion.residual(row).tolist()) for row in rows] == first


def test_answers_and_events_are_the_same_whichever_outputs_are_chosen():
    small, full = (
        analysed(SAMPLES / "pop_in.mp4", *outputs, start=1, end=2.2)
        for outputs in (["report"], ["report", "tensors", "overlay", "page"])
    )
    of_the_map = {"top_moments", "not_computed"}
    assert small.report.model_dump(exclude=of_the_map) == full.report.model_dump(exclude=of_the_map)
    assert small.report.events and not small.maps and len(full.maps["birth"]) == len(full.features)


def test_a_disk_without_room_is_refused_before_the_work(clip, monkeypatch):
    monkeypatch.setattr(shutil, "disk_usage", lambda _: namedtuple("Usage", "free")(1000))
    monkeypatch.setattr(pipeline, "scan", None)
    with pytest.raises(fzip.OutputError, match="MB of space"):
        fzip.score(clip)


def test_a_deadline_spreads_what_it_examines_and_says_which_part(tmp_path, monkeypatch):
    clip = make_clip(tmp_path / "a.mp4", "-g 20", frames=600)
    monkeypatch.setattr(pipeline, "affordable_frames", lambda *_: 90)
    result = fzip.score(clip, deadline=600, examiners="stream,jumps")
    times = result.time.tolist()
    assert result.report["status"] == "partial" and result.report["input"]["duration"] == 60
    assert len(times) == 90 and times[0] < 15 and times[-1] > 45 and not result.events
    assert any("Within the deadline, it examined 0:" in warning for warning in result.warnings)


def test_a_deadline_that_has_passed_leaves_the_rest_unjudged(clip):
    result = fzip.score(clip, deadline=1e-6, examiners="jumps,declaration")
    assert result.answers["cut"]["text"] == "Not judged: the deadline came first."
    assert fzip.score(clip, deadline=600, examiners="jumps").report["status"] == "ok"


def test_a_box_by_hand_is_examined_and_events_keep_the_whole_frames_pixels(pop_in):
    path, box = SAMPLES / "pop_in.mp4", [320, 20, 640, 220]
    result = fzip.score(path, content_box=box, examiners="regions")
    (found,), (whole,) = ([e.box for e in r.events if e.suspicious] for r in (result, pop_in))
    assert found == pytest.approx(whole, abs=25) and result.report["content_box"] == box
    assert not result.score[:, :, :15].any() and result.score[36].max() > 0
    assert not fzip.score(path, content_box="0,0,300,360", examiners="regions").events


def test_a_sidecar_that_arrives_gives_a_new_result(tmp_path):
    clip = make_clip(tmp_path / "a.mp4")
    before = fzip.score(clip, examiners="credentials").save(tmp_path, outputs="report")
    (tmp_path / "a.c2pa").write_bytes(b"not credentials")
    assert fzip.score(clip, examiners="credentials").save(tmp_path, outputs="report") != before


def test_an_input_that_changes_leaves_no_finished_folder(tmp_path):
    result = fzip.score(make_clip(tmp_path / "a.mp4"), examiners="jumps")
    make_clip(tmp_path / "a.mp4", frames=13)
    with pytest.raises(fzip.InputError, match="changed"):
        result.save(tmp_path / "out", outputs="report")
    assert not list((tmp_path / "out").iterdir())


def test_a_folder_that_lost_an_output_is_written_again(tmp_path, clip):
    result = fzip.score(clip, examiners="jumps")
    (result.save(tmp_path) / "overlay.mp4").unlink()
    assert (result.save(tmp_path) / "overlay.mp4").exists()


@pytest.fixture
def decoded(monkeypatch):
    """The timestamp of every frame that any decoder gives."""
    timestamps, decode = [], Decoder._decode

    def counted(decoder):
        for frame in decode(decoder):
            timestamps.append(frame.timestamp)
            yield frame

    monkeypatch.setattr(Decoder, "_decode", counted)
    return timestamps


def test_a_large_video_is_decoded_once_for_its_map_and_its_overlay(tmp_path, decoded):
    clip = make_clip(tmp_path / "a.mp4", size="800x96")
    config = load_config(examiners="transitions")
    runner = Runner(Job(config, tmp_path, frozenset({"tensors", "overlay"})), lambda _: None)
    at_once = Path(runner.run(str(clip)).output_dir)
    assert decoded.count(max(decoded)) == 1
    later = fzip.score(clip, examiners="transitions").save(tmp_path / "later")
    for name in ("scores.safetensors", "overlay.mp4"):
        assert (at_once / name).read_bytes() == (later / name).read_bytes()


@pytest.mark.parametrize("config", ["default", "paper"])
def test_prune_decodes_its_input_at_most_twice(tmp_path, llava, decoded, config):
    """Once to examine it, and then only as much as it takes to reach the frames that are kept."""
    clip = make_clip(tmp_path / "a.mp4", "-g 10", frames=60)
    # Other examiners also seek to their findings, and a test pattern is full of them.
    fzip.prune(clip, config=config, model=llava, examiners="repeats")
    assert 0 < len(decoded) <= 2 * 60


@pytest.fixture
def sought(monkeypatch):
    """The numbers of the frames that are decoded outside a scan."""
    numbers, select = [], Video.select

    def noting(video, indices, max_side=None):
        numbers.extend(indices := list(indices))
        return select(video, indices, max_side)

    monkeypatch.setattr(Video, "select", noting)
    return numbers


def test_the_frames_whose_text_is_read_are_not_decoded_again(sought):
    result = fzip.score(SAMPLES / "clean.mp4", examiners="marks", content_box="off")
    assert "visible watermark" not in result.assessment  # which lists what was not checked
    assert sought == []


def test_shot_frames_that_did_not_fit_are_sought_once_for_all_examiners(sought, monkeypatch):
    def answers():
        settings = {"examiners": "cloning,fill,edit", "content_box": "off"}
        return fzip.score(SAMPLES / "clean.mp4", **settings).answers

    with_room = answers()
    assert sought == []
    monkeypatch.setattr(frame_cache, "MAX_CACHE_BYTES", 2 * 640 * 360 * 3)
    assert answers() == with_room
    assert sought and len(sought) == len(set(sought))
