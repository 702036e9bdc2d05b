"""`lab chat`: one reply, or a conversation."""

import io
import re
import sys
from contextlib import suppress
from pathlib import Path

import torch

from autograder.lab import adapters
from autograder.lab.answers import Answers
from autograder.lab.conversation import NEEDS, Conversation, Replies, TooLong
from autograder.terminal import show, show_error, stream

_HELP = "Ctrl-C stops a reply. /new starts afresh, and /quit or Ctrl-D leaves."


def run(
    name: str,
    prompt: str | None,
    replies: Replies,
    seed: int | None,
    tuned: Path | None,
    answers: Answers,
) -> None:
    with answers.using(*NEEDS, *(["lora"] if tuned else [])) as parts:
        lora_linear = parts.pop() if tuned else None
        adapter = adapters.read(tuned) if tuned else None
        conversation = Conversation(name, parts, replies)
        if adapter and lora_linear:
            adapters.merge(adapter, conversation.model, lora_linear)
        torch.manual_seed(torch.seed() if seed is None else seed)
        if prompt is None:
            _converse(conversation)
        else:
            conversation.reply(prompt)


def _converse(conversation: Conversation) -> None:
    if isinstance(sys.stdin, io.TextIOWrapper):
        sys.stdin.reconfigure(errors="replace")
    if sys.stdin.isatty():
        with suppress(ImportError):
            import readline  # noqa: F401  (gives `input` the arrow keys)
    show(_HELP, stderr=True)
    while (prompt := _next_prompt()).strip() != "/quit":
        if prompt.strip() == "/new":
            conversation.forget()
        elif re.fullmatch(r"/[\w?]*", prompt.strip()):  # /help, or a command that we lack
            show(_HELP, stderr=True)
        elif prompt.strip():
            try:
                stream("Model: ")
                conversation.reply(prompt)
            except TooLong as error:
                show_error(str(error))
            except KeyboardInterrupt:
                show("(stopped)", stderr=True)


def _next_prompt() -> str:
    try:
        prompt = input("You: ")
    except (EOFError, KeyboardInterrupt):
        stream("\n")
        return "/quit"
    if not sys.stdin.isatty():  # nothing has echoed it
        stream(f"{prompt}\n")
    return prompt
