"""Put kept tokens into the stock prompt, and let the language model answer."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass

import torch
from torch import Tensor
from transformers import TextStreamer

from fzip.errors import ConfigError
from fzip.models.projected import ProjectedTower


class Prompt:
    """The stock prompt for some frames, less the placeholders of the tokens that are dropped.

    The sequence closes up, so positions count on without gaps and nothing needs masking.
    """

    def __init__(
        self,
        tower: ProjectedTower,
        question: str,
        times: Sequence[float],
        duration: float,
        kept: int,
    ) -> None:
        _check_question(tower, question)
        self._tower = tower
        ids, placeholder = tower.prompt(question, times, duration)
        per_frame = tower.grid[0] * tower.grid[1]
        slots = (ids == placeholder).nonzero()[:, 0]
        closing = tower.closing_tokens()
        needed = len(times) * per_frame + (0 if closing is None else len(closing))
        if len(slots) != needed:
            raise ConfigError(
                f"the processor leaves room for {len(slots)} visual tokens, but the model makes "
                f"{needed}; name the matching one with --processor",
                "model",
            )
        stays = torch.ones_like(ids, dtype=torch.bool)
        stays[slots[: len(times) * per_frame].view(len(times), per_frame)[:, kept:]] = False
        self.ids = ids[stays].to(tower.model.device)
        self._slots = self.ids == placeholder

    def check_fits(self, new_tokens: int) -> None:
        limit = self._tower.model.config.text_config.max_position_embeddings
        if len(self.ids) + new_tokens > limit:
            raise ConfigError(
                f"the prompt's {len(self.ids)} tokens and {new_tokens} for the answer exceed the "
                f"model's context length of {limit}; lower --ratio or --max-frames",
                "context",
            )

    def embed(self, tokens: Tensor) -> Tensor:
        """Kept tokens [T, K, D] -> the language model's input [1, L, D]."""
        embeddings = self._tower.model.get_input_embeddings()(self.ids)
        visual = tokens.flatten(0, 1).to(embeddings)
        if (closing := self._tower.closing_tokens()) is not None:
            visual = torch.cat([visual, closing])
        embeddings[self._slots] = visual
        return embeddings[None]


def _check_question(tower: ProjectedTower, question: str) -> None:
    if not question.strip():
        raise ConfigError("the question is empty")
    for token in tower.processor.tokenizer.added_tokens_decoder.values():
        if token.special and token.content in question:
            raise ConfigError(f"the question holds {token.content!r}, which this model reserves")


@dataclass(frozen=True)
class Generation:
    text: str
    ids: Tensor


class _Streamer(TextStreamer):
    def __init__(self, tower: ProjectedTower, on_text: Callable[[str], None]) -> None:
        super().__init__(tower.processor.tokenizer, skip_prompt=True, skip_special_tokens=True)
        self._on_text = on_text

    def on_finalized_text(self, text: str, stream_end: bool = False) -> None:
        self._on_text(text)


def generate(
    tower: ProjectedTower,
    embeddings: Tensor,
    max_new_tokens: int,
    on_text: Callable[[str], None] = lambda _: None,
) -> Generation:
    """Greedy decoding. `on_text` is called for each token, with the words it completes, if any."""
    tokenizer = tower.processor.tokenizer
    ids = tower.model.generate(
        inputs_embeds=embeddings,
        attention_mask=embeddings.new_ones(embeddings.shape[:2], dtype=torch.long),
        max_new_tokens=max_new_tokens,
        do_sample=False,
        num_beams=1,
        use_cache=True,
        streamer=_Streamer(tower, on_text),
    )[0]
    return Generation(tokenizer.decode(ids, skip_special_tokens=True).strip(), ids)


def log_probabilities(tower: ProjectedTower, embeddings: Tensor, answer: Tensor) -> Tensor:
    """The next-token distribution at each step of a given answer: [len(answer), vocabulary]."""
    forced = tower.model.get_input_embeddings()(answer[None, :-1])
    output = tower.model(
        inputs_embeds=torch.cat([embeddings, forced], 1), logits_to_keep=len(answer)
    )
    return output.logits[0].float().log_softmax(-1)
