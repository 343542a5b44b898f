import numpy as np
import pytest
import torch

import fzip
from fzip.media.reader import Video
from tests.support import SAMPLES


def test_the_default_score_finds_the_patch_on_a_wide_grid():
    frames = np.array([f.rgb for f in Video(SAMPLES / "pop_in.mp4").select(range(33, 39))])
    options = {"grid": (9, 16), "config": "default", "frame_rate": 24, "examiners": []}
    indices = fzip.select(torch.ones(6, 144, 4), frames, 0.1, **options)
    assert indices.shape == (6, 14) and 2 * 16 + 11 in indices[3]
    assert 2 * 16 + 11 in fzip.select(torch.ones(3, 144, 4), frames / 127.5 - 1, **options)[1]


def test_a_grid_is_read_from_the_frames_only_where_they_leave_no_doubt():
    tokens, wide = torch.rand(2, 144, 4), torch.rand(2, 3, 90, 160)
    with pytest.raises(
        fzip.ConfigError, match=r"ambiguous; pass grid=\(9, 16\) or grid=\(12, 12\)"
    ):
        fzip.select(tokens, wide)
    square = wide[..., :90]
    assert torch.equal(fzip.select(tokens, square), fzip.select(tokens, square, grid=(12, 12)))
    with pytest.raises(fzip.ConfigError, match="do not fill"):
        fzip.select(tokens, wide, grid=(-12, -12))
    tokens, frames = tokens[:, :24], wide[..., :135]
    assert torch.equal(fzip.select(tokens, frames), fzip.select(tokens, frames, grid=(4, 6)))
