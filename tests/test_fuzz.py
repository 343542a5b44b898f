"""Seeded truncations and byte flips. `make fuzz` runs 1,000 of them."""

import os

import numpy as np
import pytest

import fzip
from fzip.errors import InputError
from tests.signing import Authority
from tests.support import cli, ffmpeg, json_lines, make_clip

_CASES = int(os.environ.get("FZIP_FUZZ_CASES", 26))
_PATIENCE_S = 20  # for each case: a hang is caught, and a slow machine is not
_TAGS = "-metadata location=+48.8584+002.2945/ -metadata creation_time=2021-03-04T05:06:07Z"
_FIXTURES = {
    "a.mp4": f"-movflags +faststart {_TAGS}",
    "b.mp4": "-c:v libx265 -x265-params log-level=none",
    "c.mkv": _TAGS,
    "d.webm": "",
    "e.ts": "-vf tinterlace -flags +ildct+ilme",
    "f.avi": "-c:v mjpeg",
    "g.gif": "",
    "h.h264": "",
    "i.jpg": "-frames:v 1",
    "j.png": "-frames:v 1",
}


@pytest.fixture(scope="module")
def inbox(tmp_path_factory):
    clean, inbox = tmp_path_factory.mktemp("clean"), tmp_path_factory.mktemp("inbox")
    originals = [make_clip(clean / name, flags) for name, flags in _FIXTURES.items()]
    ffmpeg("-i", originals[0], "-f", "lavfi", "-i", "sine=d=1.2", "-c:v", "copy", clean / "k.mov")
    originals += [clean / "k.mov"]
    originals += [Authority().sign(clean / n, clean / f"signed-{n}") for n in ("a.mp4", "i.jpg")]
    rng = np.random.default_rng(0)
    for case in range(_CASES):
        original = originals[case % len(originals)]
        data = np.fromfile(original, np.uint8)
        if rng.random() < 0.3:
            data = data[: rng.integers(len(data))]
        else:
            reach = min(len(data), rng.choice([1000, len(data)]))  # often just the headers
            places = rng.integers(reach, size=rng.integers(1, 20))
            data[places] ^= rng.integers(1, 256, len(places), np.uint8)
        data.tofile(inbox / f"{case}{original.suffix}")
    return inbox


def survives(*command):
    run = cli(*command, "--json", timeout=_CASES * _PATIENCE_S)
    lines = json_lines(run.stdout)
    assert len(lines) == _CASES and "Traceback" not in run.stderr
    assert not [x["error"] for x in lines if x["error_code"] in {"internal", "crashed", "timeout"}]
    return {line["status"] for line in lines}


def test_score(tmp_path, inbox):
    flags = "-o", tmp_path, "--config", "fast", "--timeout", 60
    assert {"partial", "error"} <= survives("score", inbox, *flags)


def test_inspect(inbox):
    assert {"ok", "partial", "error"} == survives("inspect", inbox)


def test_compare(inbox, clip):
    refused = 0
    for path in inbox.iterdir():
        try:
            assert fzip.compare(clip, path).summary
        except InputError:
            refused += 1
    assert 0 < refused < _CASES
