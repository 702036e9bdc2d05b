"""What the learned and the sinusoidal module share: each adds a table's first rows to x."""

from collections.abc import Callable, Iterator

import torch
import torch.nn.functional as F
from torch import Tensor

from autograder.checking import Case, Draw, ModuleContract, Trial, clause


def first_rows(table: Tensor, count: int) -> Tensor:
    return F.embedding(torch.arange(count), table)


def added(x: Tensor, table: Tensor) -> Tensor:
    """The docstring, one sequence at a time."""
    return torch.stack([sequence + first_rows(table, len(sequence)) for sequence in x])


class AddsPositions(ModuleContract):
    """A subclass says how to make a case from the shape of x and a max_seq_len."""

    case: Callable[[Draw, str, tuple[int, ...], int], Case]

    def ordinary(self, draw: Draw) -> Iterator[Case]:
        yield self.case(draw, "all sizes unequal", (2, 3, 4), 8)
        yield self.case(draw, "a longer sequence", (3, draw.size(5, 6), 4), 8)
        yield self.case(draw, "as many sequences as positions", (4, 4, 4), 9)

    def edges(self, draw: Draw) -> Iterator[Case]:
        yield self.case(draw, "every size 1", (1, 1, 1), 1)
        yield self.case(draw, "a sequence of exactly max_seq_len", (2, 8, 4), 8)
        yield self.case(draw, "a single position", (2, 1, 4), 8)
        yield self.case(draw, "a batch and a width larger than max_seq_len", (5, 2, 6), 3)
        yield self.case(draw, "an odd embed_dim", (2, 3, 5), 8)

    @clause("errors", 1, fresh=False)
    def test_errors(self, trial: Trial) -> None:
        """Raises ValueError if the sequence is longer than max_seq_len"""
        # A table of one row would broadcast, and so raise nothing by itself.
        for shape, max_seq_len in (((1, 3, 2), 2), ((1, 2, 2), 1), ((2, 4, 6), 3), ((1, 20, 2), 8)):
            about = f"{shape[1]} positions for a table of {max_seq_len}"
            trial.expect_error(self.case(trial.draw, about, shape, max_seq_len), ValueError)


# Known mistakes

WRONG_WAYS_TO_ADD: dict[str, Callable[[Tensor, Tensor], Tensor]] = {
    "x comes back as it went in. (An operation whose result is not kept has no effect.)": (
        lambda x, table: x
    ),
    "The result is the table's rows alone. They have to be added to x.": (
        lambda x, table: first_rows(table, x.size(1)).expand_as(x)
    ),
    "The result is the table's rows alone, with no batch axis. They have to be added to x.": (
        lambda x, table: first_rows(table, x.size(1))
    ),
    "The result is the table's rows alone, for one sequence. They have to be added to x.": (
        lambda x, table: first_rows(table, x.size(1))[None]
    ),
    "The table's last rows are used. A sequence starts at row 0.": (
        lambda x, table: added(x, table[-x.size(1) :])
    ),
    "The positions count from 1. They start at 0.": lambda x, table: added(x, table[1:]),
    "Every position gets row 0. Each has a row of its own.": lambda x, table: x + table[0],
    "Every position gets the row of the last one. Each has a row of its own.": (
        lambda x, table: x + table[x.size(1) - 1]
    ),
    "Every position gets row number seq. That is one row, where a range of them is needed.": (
        lambda x, table: x + table[x.size(1)]
    ),
    "The rows go to the sequences of the batch, and not to the positions. x is (batch, seq, dim), "
    "so the positions are axis 1.": lambda x, table: x + first_rows(table, len(x))[:, None],
    "The number of rows is taken from the batch axis. The positions are axis 1.": (
        lambda x, table: x + first_rows(table, len(x))
    ),
    "x is multiplied by √dim first. Here the rows are added to x as it is.": (
        lambda x, table: added(x * x.size(2) ** 0.5, table)
    ),
    "The rows are multiplied by √dim. They are added as they are.": (
        lambda x, table: added(x, table * x.size(2) ** 0.5)
    ),
    "The rows are subtracted, not added.": lambda x, table: added(x, -table),
    "x is multiplied by the rows. They have to be added.": (
        lambda x, table: x * first_rows(table, x.size(1))
    ),
    "The rows are joined on as more features. They have to be added.": (
        lambda x, table: torch.cat([x, first_rows(table, x.size(1)).expand_as(x)], dim=-1)
    ),
}
AddsPositions.errors = {
    r"^ValueError(?!.*(even|odd)).*\nraise ": "Your check refuses a sequence that fits. The "
    "length is axis 1 of x, and it may equal max_seq_len.",
    r"size of tensor a.*\n.*\bx \+": "The rows do not line up with x, which is (batch, seq, "
    "dim). It takes exactly seq of them, also when the table has more.",
}
