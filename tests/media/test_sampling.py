import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from fzip.config import load_config
from fzip.errors import InputError
from fzip.media.clock import Clock
from fzip.media.reader import Video
from fzip.media.sampling import Sampler
from tests.support import pixels


def samples(clip, adjacent=True, **settings):
    return list(Sampler(Video(clip), load_config(**settings)).samples(None, adjacent=adjacent))


@given(st.integers(1, 20))
def test_max_frames_alone_takes_exactly_that_many(clip, wanted):
    indices = [sample.frame.index for sample in samples(clip, max_frames=wanted)]
    assert len(set(indices)) == min(wanted, 12)
    assert wanted < 3 or np.ptp(np.diff(indices)) <= 1


def test_max_frames_caps_a_rate(clip):
    assert [s.frame.index for s in samples(clip, fps=2, max_frames=9)] == [0, 5, 10]
    assert len(samples(clip, fps=5, max_frames=2)) == 2


def test_a_range_has_the_frames_and_indices_of_a_full_decode(clip):
    part = samples(clip, start="00:00:00.3", end=0.7)
    assert [s.frame.index for s in part] == [3, 4, 5, 6]
    assert np.array_equal([s.frame.rgb for s in part], pixels(clip)[3:7])
    with pytest.raises(InputError, match="--start is 9"):
        samples(clip, start=9)


def test_a_sample_is_compared_with_its_neighbour_or_the_last_sample(clip):
    def pairs(adjacent):
        return [(s.before.index, s.after.index) for s in samples(clip, adjacent, fps=2)]

    assert pairs(adjacent=True) == [(0, 1), (4, 5), (9, 10)]
    assert pairs(adjacent=False) == [(0, 5), (0, 5), (5, 10)]


@given(st.lists(st.none() | st.floats(-100, 100), min_size=1), st.none() | st.floats(0, 1e5))
def test_time_rises_from_zero_whatever_the_stamps(stamps, fps):
    clock = Clock(fps)
    times = [clock.time(stamp) for stamp in stamps]
    assert times[0] == 0 and (np.diff(times) > 0).all()
