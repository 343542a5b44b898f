"""CUDA against the CPU. With no network, run `fzip fetch` first and bring the cache along."""

import pytest
import torch

import fzip
from tests.support import SAMPLES, suspicious

pytestmark = pytest.mark.skipif(not torch.cuda.is_available(), reason="needs a CUDA device")


@pytest.mark.parametrize("epsilon", [0.1, 0.01])
def test_the_solver_agrees_and_never_waits_for_the_host(epsilon):
    tokens = torch.randn(6, 196, 8, generator=torch.Generator().manual_seed(0))
    on_gpu = tokens.cuda()
    torch.cuda.set_sync_debug_mode("error")
    try:
        gpu = fzip.transport_scores(on_gpu, epsilon)
    finally:
        torch.cuda.set_sync_debug_mode("default")
    cpu = fzip.transport_scores(tokens, epsilon)
    torch.testing.assert_close(vars(gpu), vars(cpu), atol=1e-3, rtol=0, check_device=False)


@pytest.mark.parametrize("dtype", ["float32", "float16"])
def test_the_pipeline_agrees(llava, dtype):
    """On a small untrained tower, so that it needs no download."""
    clip = SAMPLES / "pop_in.mp4"
    cpu = fzip.score(clip, scorer=llava, device="cpu")
    gpu = fzip.score(clip, scorer=llava, device="cuda", dtype=dtype)
    assert torch.corrcoef(torch.stack([cpu.score.flatten(), gpu.score.flatten()]))[0, 1] > 0.99
    assert suspicious(gpu) == suspicious(cpu)


@pytest.mark.parametrize("fast", [False, True])
def test_pruning_agrees(llava, fast):
    settings = {"scorer": llava, "model": llava, "fast": fast, "dtype": "float32", "ratio": 0.5}
    cpu, gpu = (fzip.prune(SAMPLES / "pop_in.mp4", device=d, **settings) for d in ("cpu", "cuda"))
    same = cpu.indices == gpu.indices
    assert same.float().mean() > 0.7
    assert torch.cosine_similarity(cpu.tokens, gpu.tokens, dim=-1)[same].min() > 0.98
