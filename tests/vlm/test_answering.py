import pytest

import fzip
from fzip.common.progress import Monitor
from fzip.config import load_config
from fzip.vlm.answering import Answerer
from tests.support import SAMPLES, cli, json_lines


def answerer(model, **settings):
    return Answerer(load_config("fast", "ask", model=model, **settings), max_new_tokens=6)


def test_saved_tokens_give_the_videos_answer_to_their_own_model_only(
    tmp_path, clip, llava, onevision
):
    folder = fzip.prune(clip, 0.25, config="fast", model=llava).save(tmp_path, outputs="tensors")
    question, saved = "What happens?", folder / "tokens.safetensors"
    direct = answerer(llava, ratio=0.25, fast=False).from_video(clip, question, Monitor())
    assert answerer(llava).from_saved(saved, question, Monitor()).answer == direct.answer
    assert (direct.visual_tokens, direct.visual_tokens_unpruned) == (8, 32)
    with pytest.raises(fzip.ConfigError, match="cannot read"):
        answerer(onevision).from_saved(saved, question, Monitor())
    with pytest.raises(fzip.InputError, match="not a tokens"):
        answerer(llava).from_saved(folder / "scores.safetensors", question, Monitor())


def test_nothing_is_scored_at_ratio_one(clip, llava):
    answer = answerer(llava, ratio=1, fast=True).from_video(clip, "What happens?", Monitor())
    assert answer.visual_tokens == answer.visual_tokens_unpruned
    assert "scorer" not in answer.seconds


def test_a_question_cannot_add_placeholders(clip, llava):
    with pytest.raises(fzip.ConfigError, match="reserves"):
        answerer(llava).from_video(clip, "What <image>", Monitor())


def test_a_checkpoint_without_a_processor_borrows_one(tmp_path, clip, llava):
    for name in ("config.json", "model.safetensors"):
        (tmp_path / name).write_bytes((llava / name).read_bytes())
    with pytest.raises(fzip.ConfigError, match="--processor"):
        answerer(tmp_path).from_video(clip, "What", Monitor())
    borrowed = answerer(tmp_path, processor=llava, dtype="bfloat16")
    assert borrowed.from_video(clip, "What", Monitor()).visual_tokens == 2


def test_the_command_answers_with_the_default_model():
    flags = "--max-frames", 2, "--end", 0.2, "--max-new-tokens", 12, "--json"
    (line,) = json_lines(cli("ask", SAMPLES / "clean.mp4", "What is shown?", *flags).stdout)
    assert (line["visual_tokens"], line["visual_tokens_unpruned"]) == (12, 128)
    assert len(line["answer"].split()) > 2 and "no forensic finding" in line["notice"]
    assert line["seconds"].keys() >= {"load", "first_token", "total"}
