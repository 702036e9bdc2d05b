"""What `lab text` trains and keeps: merges, a model, its optimiser's state and the losses."""

from collections import Counter
from collections.abc import Callable
from dataclasses import asdict, dataclass, field
from itertools import accumulate
from pathlib import Path
from typing import Any, NamedTuple

import regex
from torch import Tensor, nn

from autograder.errors import WorkbookError
from autograder.lab import checkpoints
from autograder.lab.tokenizer import WORDS, Pair, Tokenizer

MERGES, WORD_BYTES = 256, 60_000  # the second is how much of the word list `train_bpe` sees
SHORT_WORDS = regex.compile(WORDS.replace("+", "{1,32}"))  # some scripts have no spaces
RESTART = "Train afresh with --restart, or choose another folder with --output."


class Sizes(NamedTuple):
    """`LanguageModel`'s arguments, after the vocabulary's size."""

    width: int
    heads: int
    layers: int
    context: int


@dataclass
class Record:
    """All of a checkpoint but its tensors."""

    text_hash: str
    merges: list[Pair]
    sizes: Sizes
    steps: int  # that are planned
    losses: list[float] = field(default_factory=list)  # one for each step taken
    held_out: list[tuple[int, float]] = field(default_factory=list)  # step and loss


class Checkpoint(NamedTuple):
    record: Record
    weights: dict[str, Tensor]
    optimizer_state: dict[int, dict[str, Any]]  # by the parameter's number


def learn_merges(text: str, train_bpe: Callable) -> list[Pair]:
    """From the commonest words alone, so that a plain loop is fast enough for any text."""
    words = Counter(match[0].encode() for match in SHORT_WORDS.finditer(text)).most_common()
    sizes = accumulate(len(word) for word, _ in words)
    counts = dict(entry for entry, size in zip(words, sizes, strict=True) if size <= WORD_BYTES)
    return train_bpe(counts, MERGES)


def make_tokenizer(merges: list[Pair], bpe_encode: Callable) -> Tokenizer:
    pieces = [bytes([byte]) for byte in range(256)] + [left + right for left, right in merges]
    ids = {piece: id for id, piece in enumerate(dict.fromkeys(pieces))}
    return Tokenizer(ids, merges, SHORT_WORDS.findall, bpe_encode)


def write(file: Path, record: Record, model: nn.Module, optimizer: Any) -> None:
    tensors: dict[str, Tensor] = {f"model/{name}": each for name, each in model.named_parameters()}
    numbers: dict[str, Any] = {}
    for n, state in optimizer.state_dict()["state"].items():
        for name, value in state.items():
            (tensors if isinstance(value, Tensor) else numbers)[f"optimizer/{n}/{name}"] = value
    merges = [[piece.hex() for piece in pair] for pair in record.merges]
    fields = asdict(record) | {"merges": merges, "numbers": numbers}
    checkpoints.write(file, "text", tensors, fields)


def read(file: Path) -> Checkpoint:
    with checkpoints.reading(file, "text", RESTART) as (tensors, fields):
        record = Record(
            fields["text_hash"],
            [(bytes.fromhex(left), bytes.fromhex(right)) for left, right in fields["merges"]],
            Sizes(*map(int, fields["sizes"])),
            int(fields["steps"]),
            [float(loss) for loss in fields["losses"]],
            [(int(step), float(loss)) for step, loss in fields["held_out"]],
        )
        checkpoint = Checkpoint(record, {}, {})
        for key, value in (tensors | fields["numbers"]).items():
            if key.startswith("model/"):
                checkpoint.weights[key.removeprefix("model/")] = value
            else:
                _, n, name = key.split("/", 2)
                checkpoint.optimizer_state.setdefault(int(n), {})[name] = value
        return checkpoint


def restore(model: nn.Module, checkpoint: Checkpoint) -> None:
    parameters = dict(model.named_parameters())
    if checkpoints.shapes(parameters) != checkpoints.shapes(checkpoint.weights):
        raise WorkbookError(
            f"Your LanguageModel's parameters are no longer those of the checkpoint. {RESTART}"
        )
    for name, parameter in parameters.items():
        parameter.detach().copy_(checkpoint.weights[name])
