import numpy as np
import pytest
import torch

import fzip
from fzip.vlm.language import generate
from tests.vlm.conftest import QWENS, SMALL, chat

GREEDY = {"max_new_tokens": 4, "min_new_tokens": 4, "do_sample": False}
LOGITS = GREEDY | {"return_dict_in_generate": True, "output_logits": True}


@pytest.mark.parametrize("family", SMALL, indirect=True)
@pytest.mark.parametrize("beams", [1, 2])
def test_at_ratio_one_generate_is_the_stock_models(family, beams):
    stock = family.stock.generate(**family.inputs, **LOGITS, num_beams=beams)
    with fzip.attach(family.stock, 1, config="paper"):
        ours = family.stock.generate(**family.inputs, **LOGITS, num_beams=beams)
    assert torch.equal(ours.sequences, stock.sequences) and "generate" not in vars(family.stock)
    torch.testing.assert_close(ours.logits, stock.logits, atol=1e-4, rtol=1e-4)


def test_generate_answers_from_the_tokens_that_select_keeps(family):
    with fzip.attach(family.stock, 0.25, config="paper", eta=0) as attached:
        output = family.stock.generate(**family.inputs, max_new_tokens=4, do_sample=False)
    ids = family.inputs["input_ids"]
    assert torch.equal(output[:, : ids.shape[1]], ids)
    assert attached.tokens_kept * 4 == attached.tokens_unpruned == family.tokens[..., 0].numel()
    scored = family.tokens[..., : family.models.vlm.width]
    indices = fzip.select(scored, family.frames, 0.25, grid=family.grid, eta=0)
    prompt, tokens = family.pruned(list(indices.numpy()))
    expected = generate(family.models.vlm, prompt.inputs(tokens), 4).ids
    assert torch.equal(output[0, ids.shape[1] :], expected)


@pytest.mark.parametrize("family", ["llava", *QWENS], indirect=True)
def test_a_batch_of_unequal_prompts_gives_each_its_own_answer(family):
    processor, frames = family.processor, list(family.frames)
    asked = [
        (chat(processor, ["image"] * 2), frames[:2]),
        (chat(processor, ["image"]), frames[1:2]),
    ]

    def logits(pairs):
        texts, images = zip(*pairs, strict=True)
        options = {"padding": True, "padding_side": "left", "return_tensors": "pt"}
        inputs = processor(text=list(texts), images=list(images), **options)
        return torch.stack(family.stock.generate(**inputs, **LOGITS).logits, 1)

    with fzip.attach(family.stock, 0.25, config="fast", examiners=[]):
        alone = torch.cat([logits([pair]) for pair in asked])
        torch.testing.assert_close(logits(asked), alone, atol=1e-3, rtol=1e-3)


@pytest.mark.parametrize("family", QWENS, indirect=True)
def test_a_budget_holds_and_text_alone_is_untouched(family):
    words = torch.from_numpy(np.array([[4, 6, 7, 5]]))
    expected = family.stock.generate(words, **GREEDY)
    with fzip.attach(family.stock, budget=7) as attached:
        family.stock.generate(**family.inputs, **GREEDY)
        assert attached.tokens_kept == 7
        assert torch.equal(family.stock.generate(words, **GREEDY), expected)


@pytest.mark.parametrize("family", ["smolvlm"], indirect=True)
def test_tiles_are_not_mistaken_for_frames(family):
    text, image = chat(family.processor, ["image"]), family.frames[0]
    inputs = family.processor(text=text, images=[image], return_tensors="pt")
    with fzip.attach(family.stock), pytest.raises(fzip.ConfigError, match="do_image_splitting"):
        family.stock.generate(**inputs)


def test_another_kind_of_model_is_refused():
    with pytest.raises(fzip.ConfigError, match="unsupported architecture"):
        fzip.attach(torch.nn.Linear(1, 1))
