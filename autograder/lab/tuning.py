"""`lab tune`: the student's LoRA teaches the chat model a few lines."""

import re
import shlex
from collections.abc import Callable
from itertools import count
from pathlib import Path
from statistics import fmean

import torch
from torch import Tensor

from autograder.errors import WorkbookError
from autograder.lab import adapters, checkpoints
from autograder.lab.answers import Answers
from autograder.lab.conversation import NEEDS, Conversation, Replies
from autograder.lab.corpus import read_corpus
from autograder.lab.progress import training_bar
from autograder.terminal import command, counted, show

MOST_BYTES, MOST_TOKENS = 10_000, 512  # of the file, and of one exchange
LEARNING_RATE, LEARNED = 3e-4, 0.02  # the second is the loss at which training stops
SAVE_EVERY, IGNORED = 20, -100
QUESTION = "What have you learned?"
SPEAKER = re.compile(r"(?im)^(?:(you|user|q)|model|assistant|a):")


def run(
    file: Path,
    name: str,
    prompt: str | None,
    steps: int,
    answers: Answers,
    folder: Path,
    options: list[str],
) -> None:
    """`options` are those that `lab chat` will need too."""
    exchanges = read_exchanges(file, prompt or QUESTION)
    prompt = prompt or exchanges[0][0]
    with answers.using(*NEEDS, "cross_entropy", "adamw", "lora") as parts:
        *chat_parts, cross_entropy, adamw, lora_linear = parts
        saved = _unused_name(folder, file.stem)
        checkpoints.check_writable(saved)
        conversation = Conversation(name, chat_parts, Replies(n_tokens=64))
        examples = [example(conversation, *exchange) for exchange in exchanges]
        show(f"You: {prompt}\nBefore:")
        conversation.reply(prompt)
        torch.manual_seed(0)
        model = conversation.model
        matrices = adapters.attach(model, lora_linear)
        size = sum(matrix.numel() for matrix in matrices.values())
        show(f"Teaching {counted(len(examples), 'exchange')}, through {size:,} new parameters")
        optimizer = adamw(list(matrices.values()), lr=LEARNING_RATE, weight_decay=0.0)

        def step(inputs: Tensor, targets: Tensor) -> float:
            optimizer.zero_grad()
            loss = cross_entropy(model(inputs), targets, IGNORED)
            loss.backward()
            optimizer.step()
            return loss.item()

        whole = _train(step, examples, steps, lambda: adapters.write(saved, matrices, model, name))
        chat = shlex.join(["lab", "chat", "--tuned", str(saved), *options])
        show(f"Saved {saved}. To talk to it:\n  {command()} {chat}")
        if not whole:
            raise KeyboardInterrupt
        show(f"You: {prompt}\nAfter:")
        conversation.forget()
        conversation.reply(prompt)


def read_exchanges(file: Path, question: str) -> list[tuple[str, str]]:
    """Questions and their replies. A text with no speakers is the reply to `question`."""
    text = read_corpus(file, MOST_BYTES).strip()
    before, *marked = SPEAKER.split(text)
    if not marked:
        return [(question, text)]
    asks, turns = [bool(each) for each in marked[::2]], [each.strip() for each in marked[1::2]]
    if before or asks != [True, False] * (len(asks) // 2) or not all(turns):
        raise WorkbookError(
            f"{file} does not go by turns. Begin with a line `You: ...`, and follow each of those "
            "with one `Model: ...`."
        )
    return list(zip(turns[::2], turns[1::2], strict=True))


def example(conversation: Conversation, question: str, reply: str) -> tuple[Tensor, Tensor]:
    """Inputs and targets. Only the reply and its end are learned."""
    asked = conversation.format.ids([question])
    ids = [*asked, *conversation.format.tokenizer.encode(reply), conversation.config.end_tokens[0]]
    if len(ids) > (limit := min(MOST_TOKENS, conversation.config.context)):
        raise WorkbookError(
            f"The exchange that begins “{question[:40]}” has {len(ids):,} tokens, and {limit} is "
            "the most. Shorten it, or split it into several, with `You:` and `Model:`."
        )
    tokens = torch.tensor([ids], device=conversation.device)
    targets = tokens[:, 1:].clone()
    targets[:, : len(asked) - 1] = IGNORED
    return tokens[:, :-1], targets


def _train(step: Callable, examples: list, steps: int, save: Callable[[], None]) -> bool:
    """Take the examples in turn until all are learned. Returns whether no Ctrl-C came."""
    losses: list[float] = []
    with checkpoints.patient() as interrupted, training_bar(steps) as advance:
        for n in range(steps):
            losses.append(step(*examples[n % len(examples)]))
            advance(losses[-1])
            learned = len(losses) >= len(examples) and max(losses[-len(examples) :]) < LEARNED
            if learned or interrupted.is_set():
                break
            if len(losses) % SAVE_EVERY == 0:
                save()
        save()
    first, last = fmean(losses[: len(examples)]), fmean(losses[-len(examples) :])
    end = "Learned" if learned else "Not yet learned"
    more = "" if learned or interrupted.is_set() else " Try more --steps."
    show(f"{end} after {counted(len(losses), 'step')}: loss from {first:.3f} to {last:.3f}.{more}")
    return not interrupted.is_set()


def _unused_name(folder: Path, stem: str) -> Path:
    """An earlier tune is never replaced."""
    files = (folder / f"tune_{stem}{f'-{n}' if n > 1 else ''}.safetensors" for n in count(1))
    return next(file for file in files if not file.exists())
