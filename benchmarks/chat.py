"""`lab chat` on the solutions, against transformers with the same weights."""

import statistics
import time
from collections.abc import Callable
from typing import Any

import torch
from transformers import AutoModelForCausalLM

from autograder.lab.answers import Answers
from autograder.lab.commands import CHAT_MODEL
from autograder.lab.conversation import NEEDS, Conversation, Replies
from benchmarks.measuring import REPEATS, ROOT, row

PROMPT, TOKENS = "Tell me a long story about a lighthouse.", 64


def run() -> None:
    with Answers(ROOT / "solutions").using(*NEEDS) as parts, torch.inference_mode():
        cached = Conversation(CHAT_MODEL, parts, Replies(TOKENS))
        uncached = Conversation(CHAT_MODEL, parts, Replies(TOKENS, cached=False))
        ids = cached.format.ids([PROMPT])
        model: Any = AutoModelForCausalLM.from_pretrained(CHAT_MODEL, dtype=torch.float32)
        model.to(cached.device)
        prompt = torch.tensor([ids], device=cached.device)
        options = {"attention_mask": torch.ones_like(prompt), "max_new_tokens": TOKENS}
        speeds = _tokens_a_second(
            lambda: model.generate(prompt, do_sample=False, **options)[0, len(ids) :].tolist(),
            lambda: list(cached.continued(ids)),
            lambda: list(uncached.continued(ids)),
        )
    works = ("transformers, in float32", "lab chat", "lab chat --no-cache")
    for work, speed, target in zip(works, speeds, ("", "at least 1×", ""), strict=True):
        row(f"{work}: tokens a second", f"{speed:.1f}", speed / speeds[0], target)


def _tokens_a_second(*writers: Callable[[], list[int]]) -> list[float]:
    """They take turns, so that a busy moment slows them all."""
    speeds: list[list[float]] = [[] for _ in writers]
    replies = set()
    for _ in range(REPEATS):
        for writer, measured in zip(writers, speeds, strict=True):
            started = time.perf_counter()
            replies.add(tuple(reply := writer()))
            measured.append(len(reply) / (time.perf_counter() - started))
    if len(replies) > 1:
        raise SystemExit(f"The replies differ, so their times cannot be compared: {replies}")
    return [statistics.median(measured) for measured in speeds]
