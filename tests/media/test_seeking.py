"""A frame that is sought is the frame that a full decode gives, and costs less."""

import random
import zlib
from concurrent.futures import ThreadPoolExecutor

import av
import numpy as np
import pytest

from fzip.config import load_config
from fzip.errors import InputError
from fzip.media.decode import Decoder
from fzip.media.reader import Video
from fzip.media.sampling import Sampler
from tests.support import ffmpeg, make_clip

LENGTH = 200
OPEN_GOP = "-x264-params open-gop=1:keyint=20:scenecut=0:b-adapt=0"
X265 = "-c:v libx265 -preset ultrafast -x265-params keyint=20:log-level=none:pools=none"
KINDS = {
    "closed.mp4": "-g 20",
    "open.mp4": OPEN_GOP,
    "open.mkv": OPEN_GOP,
    "open.ts": f"{OPEN_GOP} -output_ts_offset 7",
    "open.avi": f"-c:v libx264 {OPEN_GOP}",
    "hevc.mp4": X265,
    "variable.mp4": "-g 20 -vf setpts=(N+N*N/100)/10/TB -vsync passthrough",
    "fragmented.mp4": "-g 20 -movflags frag_keyframe+empty_moov",
    "interlaced.mp4": "-g 20 -vf tinterlace=interleave_top -flags +ildct+ilme",
    "interlaced.ts": "-c:v mpeg2video -bf 2 -flags +ildct+ilme -top 1",
    "vp8.webm": "-c:v libvpx -g 20 -deadline realtime",
    "live.webm": "-g 20 -deadline realtime -cpu-used 8 -live 1",
    "b-frames.avi": "-c:v mpeg4 -bf 2",
    "jpeg.avi": "-c:v mjpeg",
    "h264.flv": "-c:v libx264 -g 20",
}


def facts(frame):
    checksum = zlib.crc32(frame.at(64))
    return frame.index, frame.time, frame.key, frame.picture_type, frame.damaged, checksum


def sampled(video, **settings):
    sampler = Sampler(video, load_config(**settings))
    found = [
        [frame and facts(frame) for frame in (s.frame, s.before, s.after, s.earlier)]
        for s in sampler.samples(None, adjacent=True)
    ]
    return found, sampler.coverage, sampler.duration


@pytest.fixture
def decoded(monkeypatch):
    """The timestamp of every picture that is decoded."""
    stamps, decode = [], Decoder._decode

    def counting(self):
        for frame in decode(self):
            stamps.append(frame.timestamp)
            yield frame

    monkeypatch.setattr(Decoder, "_decode", counting)
    return stamps


@pytest.fixture(scope="module")
def long_clip(tmp_path_factory):
    return make_clip(tmp_path_factory.mktemp("long") / "a.mp4", OPEN_GOP, frames=LENGTH)


def assert_as_in_a_full_decode(path, rounds=4):
    video = Video(path)
    whole = [facts(frame) for frame in video.frames()]
    chance = random.Random(0)
    keys = [index for index, _, key, *_ in whole if key]
    edges = [[min(max(0, keys[-1] + step), len(whole) - 1)] for step in (-1, 0, 1)]
    scattered = [chance.sample(range(len(whole)), min(3, len(whole))) for _ in range(rounds)]
    for indices in map(sorted, edges + scattered):
        for reader in (video, Video(path)):  # after a pass, and with none behind it
            assert [facts(f) for f in reader.select(indices)] == [whole[i] for i in indices]
    first = len(whole) * 3 // 4
    late, coverage, _ = sampled(Video(path), start=whole[first][1])
    assert [sample[0] for sample in late] == whole[first:]
    assert first < 2 or late[0][1::2] == [whole[first - 1], whole[first - 2]]
    assert coverage.reached_end
    assert Sampler(Video(path), load_config()).plan().tolist() == [list(f[:2]) for f in whole]
    return whole


def assert_seeks(path, whole, decoded):
    decoded.clear()
    assert len(sampled(Video(path), start=whole[-10][1])[0]) == 10
    assert len(decoded) < 60
    decoded.clear()
    assert len(list(Video(path).select([2, len(whole) // 2, len(whole) - 1]))) == 3
    assert len(decoded) < 90


@pytest.mark.parametrize("name", KINDS)
def test_seeking_is_exact_and_cheap(tmp_path, decoded, name):
    path = make_clip(tmp_path / name, KINDS[name], frames=LENGTH)
    assert_seeks(path, assert_as_in_a_full_decode(path), decoded)


def test_frames_that_an_edit_list_hides_are_not_counted(tmp_path, long_clip, decoded):
    ffmpeg("-ss", 0.75, "-i", long_clip, "-c", "copy", path := tmp_path / "trimmed.mp4")
    assert_seeks(path, assert_as_in_a_full_decode(path), decoded)


def test_frames_before_the_first_key_frame_are_not_counted(tmp_path, decoded):
    path = make_clip(tmp_path / "late.ts", "-g 20", frames=LENGTH)
    path.write_bytes(path.read_bytes()[188 * 30 :])
    assert Video(path).lead_in
    assert_seeks(path, assert_as_in_a_full_decode(path), decoded)


@pytest.mark.parametrize("codec", ["libvpx", "libvpx-vp9"])
def test_pictures_that_are_only_predicted_from_are_not_counted(tmp_path, codec):
    flags = f"-c:v {codec} -g 40 -auto-alt-ref 1 -lag-in-frames 16 -cpu-used 4 -b:v 50k"
    flags += f" -passlogfile {tmp_path}/log -pass"
    make_clip(tmp_path / "a.webm", f"{flags} 1", frames=120)
    assert_as_in_a_full_decode(make_clip(tmp_path / "a.webm", f"{flags} 2", frames=120), rounds=2)


@pytest.mark.parametrize(
    ("name", "flags"),
    [
        ("raw.h264", "-g 20"),
        ("gradual.mp4", "-x264-params intra-refresh=1:keyint=20"),
        ("program.mpg", "-r 25 -bf 2"),
        ("a.gif", ""),
    ],
)
def test_a_stream_that_may_not_seek_is_still_exact(tmp_path, name, flags):
    assert_as_in_a_full_decode(make_clip(tmp_path / name, flags, frames=80), rounds=2)


def test_timestamps_that_start_again(tmp_path):
    part = make_clip(tmp_path / "part.ts", "-g 10", frames=60).read_bytes()
    (tmp_path / "both.ts").write_bytes(part * 2)
    assert len(assert_as_in_a_full_decode(tmp_path / "both.ts")) == 120


@pytest.mark.parametrize("harm", ["lost", "garbled", "truncated"])
def test_damage_does_not_shift_the_frames_after_it(tmp_path, harm):
    path = make_clip(tmp_path / "a.mp4", "-g 20 -movflags faststart", frames=120)
    with av.open(path) as container:
        packet = list(container.demux())[70]
    data, end = bytearray(path.read_bytes()), packet.pos + packet.size
    if harm == "truncated":
        del data[end - 20 :]
    else:
        start = packet.pos if harm == "lost" else packet.pos + 16
        data[start:end] = b"\xff" * (end - start)
    path.write_bytes(data)
    assert any(damaged for *_, damaged, _ in assert_as_in_a_full_decode(path))


def test_real_files(footage):
    names = [
        "mediabunny_cursed-vfr.mp4",
        "media3_roadtrip-vp92-10bit.webm",
        "libavg_mjpeg-48x48.avi",
    ]
    for name in names:
        assert_as_in_a_full_decode(footage / "formats" / name, rounds=1)


def test_a_plan_costs_no_pass(long_clip, decoded):
    sampler = Sampler(Video(long_clip), load_config(fps=1, max_frames=5))
    assert sampler.plan()[:, 0].tolist() == [0, 50, 100, 140, 190]
    assert sampler.duration == pytest.approx(20)
    assert len(decoded) < 10


def test_a_plain_pass_builds_no_index(long_clip, monkeypatch):
    monkeypatch.delattr("fzip.media.seeking.build_index")
    assert len(sampled(Video(long_clip))[0]) == LENGTH


def test_a_frame_past_the_end_is_an_error(long_clip):
    with pytest.raises(InputError, match="no frame 500"):
        list(Video(long_clip).select([150, 500]))
    with pytest.raises(InputError, match=r"last frame is at 19\.9 s"):
        sampled(Video(long_clip), start=50)


def test_one_decode_paints_every_size_on_any_thread(clip):
    video, sides = Video(clip), [None, 48, 30] * 4
    expected = {side: [frame.rgb for frame in video.frames(side)] for side in set(sides)}
    with ThreadPoolExecutor(3) as threads:
        for frame in video.frames(20):
            for side, rgb in zip(sides, threads.map(frame.at, sides), strict=True):
                assert np.array_equal(rgb, expected[side][frame.index])
            assert frame.rgb.shape == (13, 20, 3)
