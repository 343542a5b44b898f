"""Known edits, planted by FFmpeg."""

import pytest

import fzip
from tests.support import SAMPLES, ffmpeg

CLEAN = SAMPLES / "clean.mp4"  # 72 frames of 640x360, 24 a second, under a moving camera
CLOSE_UP = "setpts=N/FRAME_RATE/TB"
PATCH = "drawbox=60:40:50:40:red:fill:enable='between(n,20,39)'"


def repost(source, path, filters, *flags):
    ffmpeg("-i", source, "-vf", filters, "-crf", 26, "-preset", "veryfast", *flags, path)
    return path


def listed(result):
    return [(each.kind, each.a, each.b) for each in result.differences]


def joined(*spans):
    parts = [f"[i{k}]trim=start_frame={a}:end_frame={b}[o{k}];" for k, (a, b) in enumerate(spans)]
    ins, outs = ("".join(f"[{side}{k}]" for k in range(len(spans))) for side in "io")
    return f"split={len(spans)}{ins};{''.join(parts)}{outs}concat={len(spans)},{CLOSE_UP}"


@pytest.fixture(scope="module")
def small(tmp_path_factory):
    return repost(CLEAN, tmp_path_factory.mktemp("small") / "a.mp4", "scale=256:144", "-crf", 18)


def test_a_repost_is_one_transform_and_no_difference(tmp_path):
    filters = "crop=560:300:60:20,hflip,scale=420:226,eq=brightness=0.1,pad=420:300:0:36,fps=15"
    result = fzip.compare(CLEAN, repost(CLEAN, tmp_path / "b.mp4", filters))
    transform = result.transform
    assert result.related and not result.identical and listed(result) == []
    assert transform.mirrored and transform.fps == (24, 15) and transform.tone["brightness"] > 10
    assert transform.scale == pytest.approx((0.75, 0.75), abs=0.01)
    assert transform.crop == pytest.approx((60, 20, 620, 320), abs=5)
    assert transform.bars == pytest.approx((0, 36, 420, 262), abs=3)


@pytest.mark.parametrize("filters", ["transpose=1", "crop=200:120,pad=260:160:30:20:white"])
def test_a_turn_or_a_white_frame_is_no_difference(small, tmp_path, filters):
    result = fzip.compare(small, repost(small, tmp_path / "b.mp4", filters))
    assert result.related and listed(result) == []


@pytest.mark.parametrize(
    ("filters", "expected"),
    [
        (joined((0, 30), (42, 72)), [("removed", (30, 41), None)]),
        (joined((0, 30), (31, 72)), [("removed", (30, 30), None)]),
        (joined((0, 10), (40, 72), (10, 40)), [("moved", (10, 39), (42, 71))]),
        (joined((0, 50), (30, 72)), [("inserted", None, (50, 69))]),
        (joined((20, 50)), [("removed", (0, 19), None), ("removed", (50, 71), None)]),
        (PATCH, [("changed", (20, 39), (20, 39))]),
    ],
    ids=["cut", "one frame", "moved", "replay", "excerpt", "patch"],
)
def test_an_edit_is_found_to_the_frame(small, tmp_path, filters, expected):
    assert listed(fzip.compare(small, repost(small, tmp_path / "b.mp4", filters))) == expected


def test_frames_are_missed_though_the_rest_keep_their_times(small, tmp_path):
    copy = repost(small, tmp_path / "b.mp4", "select='not(between(n,30,41))'", "-fps_mode", "vfr")
    assert listed(fzip.compare(small, copy)) == [("removed", (30, 41), None)]


@pytest.mark.parametrize(("filters", "speed"), [("setpts=PTS/1.5", 1.5), ("reverse", -1)])
def test_a_new_speed_is_measured(small, tmp_path, filters, speed):
    (found,) = fzip.compare(small, repost(small, tmp_path / "b.mp4", filters)).differences
    assert found.kind == "retimed" and found.speed == pytest.approx(speed, abs=0.05)


def test_the_box_is_in_the_pixels_of_b(small, tmp_path):
    copy = repost(small, tmp_path / "b.mp4", f"hflip,scale=384:216,pad=384:260:0:22,{PATCH}")
    (found,) = fzip.compare(small, copy).differences
    assert found.box == pytest.approx((60, 40, 110, 80), abs=12)


def test_stills(tmp_path):
    ffmpeg("-i", CLEAN, "-frames:v", 1, a := tmp_path / "a.png")
    ffmpeg("-i", a, "-vf", "crop=500:300,hflip", plain := tmp_path / "plain.jpg")
    ffmpeg("-i", plain, "-vf", "drawbox=60:40:30:30:red:fill", patched := tmp_path / "patched.jpg")
    assert (result := fzip.compare(a, plain)).related and listed(result) == []
    (found,) = fzip.compare(a, patched).differences
    assert found.kind == "changed" and found.box == pytest.approx((60, 40, 90, 70), abs=10)
    assert "A is frame 0 of B" in fzip.compare(a, CLEAN).summary


def test_a_still_scene_is_called_ambiguous_and_no_cut_is_guessed(small, tmp_path):
    scene = repost(small, tmp_path / "a.mp4", "trim=end_frame=1,loop=47:1,noise=alls=3:allf=t")
    result = fzip.compare(scene, repost(scene, tmp_path / "b.mp4", joined((0, 10), (22, 48))))
    assert result.related and result.ambiguous and listed(result) == []
    assert "0.50 s shorter" in result.summary


def test_other_footage_is_unrelated(small, clip):
    result = fzip.compare(small, clip)
    assert not result.related and result.transform is None and listed(result) == []


def test_two_clips_of_one_camera_are_not_related(corpus):
    clips = (corpus / "camera" / f"cctv_nofi{number}.mp4" for number in ("079", "082"))
    assert not fzip.compare(*clips).related


def test_a_real_removal_is_a_changed_region(corpus):
    folder = corpus / "removal" / "minimax_skate-park"
    result = fzip.compare(folder / "marked.mp4", folder / "removed.mp4")
    assert result.related and {each.kind for each in result.differences} == {"changed"}
