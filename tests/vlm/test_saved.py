import pytest
import torch
from safetensors import safe_open
from safetensors.torch import save_file

import fzip
from tests.vlm.conftest import QUESTION


@pytest.fixture(scope="module")
def saved(tmp_path_factory, clip, llava):
    result = fzip.prune(clip, 0.25, config="fast", model=llava, fps=2)
    return result.save(tmp_path_factory.mktemp("saved"), outputs="tensors") / "tokens.safetensors"


def rewritten(source, target, changes):
    """A change is a function of a tensor, a metadata value, or None to leave either out."""
    with safe_open(source, "pt") as file:
        metadata, tensors = file.metadata(), file.get_tensors()
    for name, change in changes.items():
        holder = tensors if name in tensors else metadata
        old = holder.pop(name)
        if change is not None:
            holder[name] = change(old).contiguous() if callable(change) else change
    save_file(tensors, target, metadata)
    return target


@pytest.mark.parametrize(
    ("changes", "cause"),
    [
        ({"tokens": lambda t: t * torch.nan}, "not finite"),
        ({"tokens": lambda t: t + 1e-3}, "checksum"),
        ({"tokens": lambda t: t[..., :8], "checksum": None}, "8 wide"),
        ({"tokens": lambda t: t[:, :2]}, "do not match"),
        ({"tokens": lambda t: t.long()}, "wrong type"),
        ({"time": lambda t: t[:1]}, "differ in number"),
        ({"time": lambda t: t * torch.nan}, "out of order"),
        ({"indices": lambda t: t + 16}, "on its grid"),
        ({"positions": lambda t: t + 1}, "disagree"),
        ({"grid": "[2, 8]"}, "not the model's"),
        ({"grid": "wide"}, "`grid`"),
        ({"duration": "nan"}, "`duration`"),
        ({"format_version": "2"}, "upgrade"),
    ],
)
def test_a_damaged_file_gets_its_cause(tmp_path, saved, llava, changes, cause):
    path = rewritten(saved, tmp_path / "tokens.safetensors", changes)
    with pytest.raises(fzip.InputError, match=cause):
        fzip.ask(path, QUESTION, model=llava)


def test_a_file_that_is_cut_short_says_so(tmp_path, saved, llava):
    (path := tmp_path / "tokens.safetensors").write_bytes(saved.read_bytes()[:-9])
    with pytest.raises(fzip.InputError, match="cut short"):
        fzip.ask(path, QUESTION, model=llava)


def test_tokens_of_a_damaged_video_give_a_partial_answer(tmp_path, saved, llava):
    path = rewritten(saved, tmp_path / "tokens.safetensors", {"status": "partial"})
    assert fzip.ask(path, QUESTION, model=llava, max_new_tokens=1).status == "partial"
