"""Streams and key frames, and the ordinary files that must not be called inconsistent."""

import pytest

import fzip
from fzip.media.facts import layout
from tests.support import ffmpeg, make_clip

BEAT = "-g 10 -sc_threshold 0"


@pytest.mark.parametrize(
    ("name", "flags"),
    [
        ("a.mp4", ""),
        ("a.mp4", "-movflags frag_keyframe+empty_moov"),
        ("a.mp4", "-movflags dash+global_sidx+frag_keyframe"),
        ("a.mkv", ""),
        ("a.ts", "-c:v libx264"),
        ("a.avi", "-c:v libx264"),
        ("a.flv", "-c:v libx264"),
    ],
)
def test_every_container_gives_its_streams_and_its_beat(tmp_path, name, flags):
    sources = "-f lavfi -i testsrc2=size=96x64:rate=10:d=5 -f lavfi -i sine=d=5"
    ffmpeg(*f"{sources} {BEAT} {flags}".split(), tmp_path / name)
    facts = fzip.inspect(tmp_path / name)
    keys = {"frames": 50, "whole": True, "count": 5, "interval": 10, "longest": 10}
    assert facts["key_frames"] == keys and not facts["inconsistencies"] + facts["unread"]
    lengths = {track["type"]: track["duration"] for track in facts["streams"]}
    assert lengths == pytest.approx({"video": 5, "audio": 5}, abs=0.35)


def test_a_long_file_is_read_only_in_part_and_says_so(tmp_path, monkeypatch):
    monkeypatch.setattr(layout, "_MAX_PACKETS", 20)
    facts = fzip.inspect(make_clip(tmp_path / "a.mkv", frames=50))
    assert (facts["key_frames"]["frames"], facts["key_frames"]["whole"]) == (20, False)
    assert facts["streams"][0]["duration"] == 5 and not facts["truncated"]


@pytest.mark.parametrize(("name", "flags"), [("a.mp4", "-movflags +faststart"), ("a.mkv", "")])
def test_a_truncated_file_is_that_and_hides_nothing(tmp_path, name, flags):
    data = make_clip(tmp_path / name, flags, frames=50).read_bytes()
    (tmp_path / name).write_bytes(data[: len(data) * 2 // 3])
    facts = fzip.inspect(tmp_path / name)
    assert facts["truncated"] and not facts["inconsistencies"]


def test_no_untouched_clip_is_suspicious(footage):
    for path in (footage / "authentic").iterdir():
        facts = fzip.inspect(path)
        assert not [odd for odd in facts["inconsistencies"] if odd["suspicious"]], path
        assert not facts["declares_generated"] and not facts["unread"], path
