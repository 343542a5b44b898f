"""Each VLM family against the stock model: SmolVLM2 on real weights, the others small."""

import numpy as np
import pytest
import torch
import transformers
from transformers.video_utils import VideoMetadata

import fzip
from fzip.config import load_config
from fzip.exhibit.scorers import model_images
from fzip.media.reader import Video
from fzip.models.roles import Models
from fzip.vlm.language import Prompt, generate
from fzip.vlm.sparse import SparseTower
from tests.support import SAMPLES, SMOLVLM, pixels

QUESTION = "What happens?"


@pytest.fixture(autouse=True)
def no_gradients():
    with torch.no_grad():
        yield


@pytest.fixture(scope="module", params=["smolvlm", "llava", "onevision"])
def family(request, clip):
    """fzip's models, the stock model, its inputs for two frames, and fzip's tokens of those."""
    name = SMOLVLM if request.param == "smolvlm" else request.getfixturevalue(request.param)
    models = Models(
        load_config("default", "ask", model=name, preprocess="native", device="cpu"), "ask"
    )
    path, frames = models.weights["model"].path, pixels(clip)[[0, 10]]
    stock = transformers.AutoModelForImageTextToText.from_pretrained(path, dtype=torch.float32)
    processor = transformers.AutoProcessor.from_pretrained(path)
    metadata = VideoMetadata(total_num_frames=12, fps=10, duration=1.2, frames_indices=[0, 10])
    kinds, media = {
        "smolvlm": (["video"], {"videos": [[frames]], "video_metadata": [metadata]}),
        "llava": (["image"] * 2, {"images": list(frames)}),
        "onevision": (["video"], {"videos": [frames]}),
    }[request.param]
    if "videos" in media:
        media["do_sample_frames"] = False
    content = [*({"type": kind} for kind in kinds), {"type": "text", "text": QUESTION}]
    text = processor.apply_chat_template(
        [{"role": "user", "content": content}], add_generation_prompt=True
    )
    inputs = processor(text=text, **media, return_tensors="pt")
    tokens = models.vlm.encode(model_images(models, models.vlm, frames)).patches
    return models, stock, inputs, tokens


def test_unpruned_logits_equal_the_stock_models(family):
    models, stock, inputs, tokens = family
    prompt = Prompt(models.vlm, QUESTION, [0.0, 1.0], 1.2, tokens.shape[1])
    assert torch.equal(prompt.ids, inputs["input_ids"][0])
    ours = models.vlm.model(inputs_embeds=prompt.embed(tokens)).logits
    torch.testing.assert_close(ours, stock(**inputs).logits, atol=2e-3, rtol=1e-3)


def test_pruned_generation_with_the_cache_equals_generation_without(family):
    models, stock, inputs, tokens = family
    embeddings = Prompt(models.vlm, QUESTION, [0.0, 1.0], 1.2, 3).embed(tokens[:, [1, 5, 9]])
    assert embeddings.shape[1] == inputs["input_ids"].shape[1] - 2 * (tokens.shape[1] - 3)
    ids = generate(models.vlm, embeddings, 5).ids
    whole = torch.cat([embeddings, stock.get_input_embeddings()(ids[None, :-1])], 1)
    uncached = stock(inputs_embeds=whole, use_cache=False).logits[0, -len(ids) :]
    assert torch.equal(uncached.argmax(-1), ids)


def test_the_sparse_tower_is_exact_on_a_key_frame_and_on_its_repeat(family, clip):
    models, _, _, tokens = family
    image = model_images(models, models.vlm, pixels(clip)[:1])
    sparse = SparseTower(models.vlm, models.config.drift)
    for indices in torch.tensor([[0, 6, 15], [3, 6, 7]]):
        torch.testing.assert_close(
            sparse.encode(image, indices), tokens[0, indices], atol=5e-3, rtol=1e-3
        )
    assert sparse.key_frames == 1
    sparse.encode(1 - image, indices)
    assert sparse.key_frames == 2


def test_a_prompt_past_the_context_is_refused(family):
    prompt = Prompt(family[0].vlm, QUESTION, [0.0], 1.0, 1)
    with pytest.raises(fzip.ConfigError, match="context length"):
        prompt.check_fits(10**6)


@pytest.mark.parametrize("config", ["default", "paper"])
def test_pruned_rows_are_the_stock_models_projected_tokens(config):
    clip = SAMPLES / "pop_in.mp4"
    settings = {"start": 1.45, "end": 1.52, "max_frames": 2, "device": "cpu"}
    result = fzip.prune(clip, 0.25, config=config, preprocess="native", **settings)
    path = Models(load_config(), "prune").weights["model"].path
    stock = transformers.AutoModelForImageTextToText.from_pretrained(path, dtype=torch.float32)
    frames = np.array([frame.rgb for frame in Video(clip).select([36])])
    processor = transformers.AutoProcessor.from_pretrained(path).video_processor
    inputs = processor([frames], do_sample_frames=False, return_tensors="pt")
    projected = stock.model.get_image_features(inputs["pixel_values"]).pooler_output[0]
    assert result.frame_index.tolist() == [35, 36] and result.tokens.shape == (2, 16, 576)
    torch.testing.assert_close(result.tokens[1], projected[result.indices[1]], atol=5e-3, rtol=1e-3)
    assert 2 * 8 + 5 in result.indices[1]  # the middle of the pasted patch


def test_fast_tokens_are_close_to_exact_ones():
    settings = {"max_frames": 2, "end": 0.25, "device": "cpu"}
    fast, exact = (
        fzip.prune(SAMPLES / "clean.mp4", 0.1, fast=f, **settings) for f in (True, False)
    )
    assert torch.equal(fast.indices, exact.indices)
    assert torch.cosine_similarity(fast.tokens, exact.tokens, dim=-1)[1].mean() > 0.85
    assert fast.report["pruning"]["approximate"] and not exact.report["pruning"]["approximate"]
