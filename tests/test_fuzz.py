"""Seeded truncations and byte flips. `make fuzz` runs 1,000 of them."""

import os

import numpy as np

from tests.support import cli, json_lines, make_clip

_FIXTURES = {
    "a.mp4": "-movflags +faststart",
    "b.mp4": "-c:v libx265 -x265-params log-level=none",
    "c.mkv": "",
    "d.webm": "",
    "e.ts": "-vf tinterlace -flags +ildct+ilme",
    "f.avi": "-c:v mjpeg",
    "g.gif": "",
    "h.h264": "",
    "i.jpg": "-frames:v 1",
    "j.png": "-frames:v 1",
}


def test_no_crash_hang_or_traceback(tmp_path):
    originals = [make_clip(tmp_path / name, flags) for name, flags in _FIXTURES.items()]
    cases, rng = int(os.environ.get("FZIP_FUZZ_CASES", 30)), np.random.default_rng(0)
    (inbox := tmp_path / "inbox").mkdir()
    for case in range(cases):
        original = originals[case % len(originals)]
        data = np.fromfile(original, np.uint8)
        if rng.random() < 0.3:
            data = data[: rng.integers(len(data))]
        else:
            reach = min(len(data), rng.choice([1000, len(data)]))  # often just the headers
            places = rng.integers(reach, size=rng.integers(1, 20))
            data[places] ^= rng.integers(1, 256, len(places), np.uint8)
        data.tofile(inbox / f"{case}{original.suffix}")
    run = cli("score", inbox, "-o", tmp_path / "out", "--config", "fast", "--json", "--timeout", 60)
    lines = json_lines(run.stdout)
    assert len(lines) == cases and "Traceback" not in run.stderr
    assert not [x["error"] for x in lines if x["error_code"] in {"internal", "crashed", "timeout"}]
    assert {"partial", "error"} <= {line["status"] for line in lines}
