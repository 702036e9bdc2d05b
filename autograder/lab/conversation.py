"""A published model on the student's code, and a conversation with it."""

import time
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import partial
from typing import Any, NamedTuple

import torch
from torch import Tensor

from autograder.errors import WorkbookError
from autograder.lab import llama
from autograder.lab.chat_format import ChatFormat
from autograder.lab.device import best_device
from autograder.terminal import counted, show, stream

NEEDS = ("bpe_encode", "kv_cache", "llama_model", "generate_cached")
PIECE = 512  # of a long prompt, whose scores and logits would take gigabytes if it went in whole


class TooLong(WorkbookError):
    pass


class Sampling(NamedTuple):
    """`generate_cached`'s last arguments."""

    temperature: float = 0.0
    top_k: int | None = None
    top_p: float | None = None


@dataclass(frozen=True)
class Replies:
    n_tokens: int
    sampling: Sampling = Sampling()
    cached: bool = True


class Conversation:
    def __init__(self, name: str, parts: list[Any], replies: Replies) -> None:
        """`parts` are the answers to `NEEDS`."""
        bpe_encode, self._kv_cache, _, llama_model, self._generate_cached = parts
        self._replies = replies
        # Hear of a missing exercise before a download of hundreds of megabytes.
        tiny = llama_model(2, 4, 2, 1, 2, 1), torch.tensor([[0, 1]]), [self._kv_cache()]
        list(self._generate_cached(*tiny, 2, None, *replies.sampling))
        show(f"Loading the weights of {name} into your Llama…", stderr=True)
        self.config = llama.read_config(name)
        self.format = ChatFormat(name, self.config.sizes.vocab_size, bpe_encode)
        self.device = best_device()
        self.model = llama.load(name, self.config, llama_model).to(self.device).eval()
        self.forget()

    def forget(self) -> None:
        self._turns: list[str] = []
        self._held: list[int] = []  # the ids that the caches hold
        self._caches: list[Any] = []

    def reply(self, prompt: str) -> None:
        """Stream the reply. One that is interrupted is remembered as far as it got."""
        ids = self._fitted(prompt)
        started, tokens, text = time.perf_counter(), [], []

        def noted() -> Iterator[int]:
            for token in self.continued(ids):
                tokens.append(token)
                yield token

        try:
            with torch.inference_mode():
                for piece in self.format.tokenizer.decode(noted()):
                    text.append(piece)
                    stream(piece)
        finally:
            self._turns += [prompt, "".join(text)]
            stream("\n")
        speed = f"{len(tokens) / (time.perf_counter() - started):.1f} tokens a second"
        cut = "" if tokens[-1] in self.config.end_tokens else "; stopped at the limit"
        show(f"({counted(len(tokens), 'token')}, {speed} on {self.device}{cut})", stderr=True)

    def continued(self, ids: list[int]) -> Iterator[int]:
        """The tokens that follow `ids`. What the caches already hold is not computed again."""
        held, self._held = self._held, []  # a step that is interrupted leaves the caches uneven
        if not held or len(held) >= len(ids) or ids[: len(held)] != held:
            n_blocks = self.config.sizes.num_hidden_layers
            held, self._caches = [], [self._kv_cache() for _ in range(n_blocks)]
        prompt = torch.tensor([ids[len(held) :]], device=self.device)
        model: Callable = self.model
        if self._replies.cached:
            *earlier, prompt = prompt.split(PIECE, dim=1)
            for piece in earlier:
                model(piece, self._caches)
        else:
            model = partial(self._from_the_start, [])
        ends, seen = self.config.end_tokens, list(ids)
        arguments = self._caches, self._replies.n_tokens, ends[0], *self._replies.sampling
        for token in self._generate_cached(model, prompt, *arguments):
            seen.append(token)
            yield token
            if token in ends:
                break
        if self._replies.cached:
            self._held = seen[:-1]

    def _from_the_start(self, shown: list[Tensor], ids: Tensor, caches: Any) -> Tensor:
        """Gives what the model gives with caches, but by reading everything again."""
        shown.append(ids)
        return self.model(torch.cat(shown, dim=1))[:, -ids.size(1) :]

    def _fitted(self, prompt: str) -> list[int]:
        """The ids of the conversation, less any of its start that the model has no room for."""
        limit = self.config.context
        if (length := len(self.format.ids([prompt]))) > limit:
            raise TooLong(f"That is {length:,} tokens, and the model reads {limit:,}. Shorten it.")
        while len(ids := self.format.ids([*self._turns, prompt])) > limit:
            del self._turns[:2]
            show("(The model is out of room, and forgets the oldest exchange.)", stderr=True)
        return ids
