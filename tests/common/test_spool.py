import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from fzip.common.spool import Derived, LevelSpool, Scratch, Spool


@pytest.mark.parametrize("kind", [Spool, LevelSpool])
@given(st.lists(st.integers(1, 40), min_size=1, max_size=6), st.slices(100))
def test_spools_that_share_a_file_read_like_arrays(kind, sizes, rows):
    scratch, rows = Scratch(), slice(rows.start, rows.stop)
    spools = [kind(scratch) for _ in range(2)]
    values = (
        np.random.default_rng(0).integers(0, 4081, (2, sum(sizes), 3, 31, 31)).astype("f4") / 16
    )
    for size in sizes:
        for spool, own in zip(spools, values, strict=True):
            spool.append(own[len(spool) : len(spool) + size])
            assert spool[len(spool) - 1].shape == (3, 31, 31)  # reading must not freeze the end
    scratch.park()
    for spool, own in zip(spools, values, strict=True):
        np.testing.assert_array_equal(spool[rows], own[rows])


def test_derived_rows_are_computed_when_read():
    doubled = Derived(5, lambda rows: 2 * np.arange(10.0).reshape(5, 2)[rows])
    assert doubled.shape == (5, 2) and doubled[3].tolist() == [12, 14]
    assert doubled[-1].tolist() == [16, 18]
    assert doubled.reduce(lambda block: block.max(1)).tolist() == [2, 6, 10, 14, 18]
