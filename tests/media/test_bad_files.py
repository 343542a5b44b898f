import os
import socket

import pytest

import fzip
from fzip.media.reader import Video
from tests.support import SAMPLES, ffmpeg, make_clip, suspicious


def test_a_truncated_file_gives_what_is_there(tmp_path):
    data = (SAMPLES / "clean.mp4").read_bytes()
    (tmp_path / "cut.mp4").write_bytes(data[: len(data) * 2 // 3])
    result = fzip.score(tmp_path / "cut.mp4", config="fast")
    facts = result.report["input"]
    assert result.report["status"] == "partial" and facts["truncated"] and facts["damaged"]
    assert 0 < facts["frames_decoded"] < facts["frames_declared"]
    assert not suspicious(result)


def test_damage_is_located_and_is_not_forgery(tmp_path):
    path = tmp_path / "damaged.ts"
    ffmpeg("-i", SAMPLES / "clean.mp4", "-g", 12, "-threads", 1, path)
    data = bytearray(path.read_bytes())
    data[len(data) // 2 : len(data) // 2 + 4000] = bytes(4000)
    path.write_bytes(data)
    result = fzip.score(path, config="fast")
    damaged = result.report["input"]["damaged"]
    assert result.report["status"] == "partial"
    assert damaged[0]["start_frame"] >= 12 and damaged[-1]["end_frame"] < 60
    assert "decoder_damage" in {event.kind for event in result.events}
    assert not suspicious(result)


def test_a_playlist_opens_neither_another_file_nor_a_url(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    make_clip(tmp_path / "private.ts")
    with socket.create_server(("127.0.0.1", 0)) as server:
        url = f"http://127.0.0.1:{server.getsockname()[1]}/a.ts"
        hls = "#EXTM3U\n#EXT-X-TARGETDURATION:2\n#EXTINF:1,\n{}\n#EXT-X-ENDLIST\n"
        lists = [
            hls.format(url),
            hls.format("private.ts"),
            "ffconcat version 1.0\nfile private.ts\n",
        ]
        for text in lists:
            (tmp_path / "list.m3u8").write_text(text)
            with pytest.raises(fzip.InputError):
                Video(tmp_path / "list.m3u8")
        with pytest.raises(fzip.InputError, match="no such file"):
            fzip.score(url)
        server.setblocking(False)
        with pytest.raises(BlockingIOError):
            server.accept()


def test_a_named_pipe_is_refused_without_waiting(tmp_path):
    os.mkfifo(tmp_path / "pipe.mp4")
    with pytest.raises(fzip.InputError, match="not a regular file"):
        Video(tmp_path / "pipe.mp4")


@pytest.mark.parametrize("limit", ["max_pixels", "max_length"])
def test_a_limit_names_its_flag(clip, limit):
    with pytest.raises(fzip.InputError, match=f"limit of 5 .*--{limit.replace('_', '-')}"):
        Video(clip, **{limit: 5})
