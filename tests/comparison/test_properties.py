import numpy as np
import pytest
from hypothesis import Phase, given, settings
from hypothesis import strategies as st

from fzip.common.progress import Monitor
from fzip.comparison.comparison import compare_files
from fzip.comparison.steps import NOTHING, in_step
from fzip.comparison.tone import Tone
from fzip.config import load_config
from fzip.media.writer import VideoWriter
from tests.support import SAMPLES, pixels


def write(path, frames):
    with VideoWriter(path, frames[0].shape[1::-1], 24, preset="veryfast", crf="20") as writer:
        for index, frame in enumerate(frames):
            writer.write(np.ascontiguousarray(frame), index / 24)
    return path


@pytest.fixture(scope="module")
def frames():
    return pixels(SAMPLES / "clean.mp4")[:48, 100:220, 200:400]


@settings(max_examples=5, phases=[Phase.generate])  # shrinking would take minutes
@given(first=st.integers(8, 24), length=st.integers(3, 14), mirrored=st.booleans())
def test_what_one_lacks_the_other_gains(tmp_path_factory, frames, first, length, mirrored):
    folder, span = tmp_path_factory.mktemp("pair"), (first, first + length - 1)
    shorter = np.delete(frames, np.s_[first : first + length], axis=0)
    a = write(folder / "a.mp4", frames)
    b = write(folder / "b.mp4", shorter[:, :, ::-1] if mirrored else shorter)
    for pair, expected in (((a, b), ("removed", span, None)), ((b, a), ("inserted", None, span))):
        found = compare_files(*pair, load_config("default"), Monitor())
        assert [(each.kind, each.a, each.b) for each in found.differences] == [expected]
        for reel, shown in zip((found.a, found.b), in_step(found, 10).T, strict=True):
            assert shown[shown != NOTHING].tolist() == list(range(len(reel)))


@settings(max_examples=10)
@given(gamma=st.floats(0.7, 1.4), lift=st.floats(0, 20))
def test_tone_follows_a_curve_and_not_a_patch(frames, gamma, lift):
    toned = (frames[0] / 255) ** gamma * 230 + lift
    patched = toned.copy()
    patched[:40, :60] = 255, 0, 0
    assert np.abs(Tone(frames[0], patched)(frames[0]) - toned).mean() < 1
