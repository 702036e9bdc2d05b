"""An embedding module with a padding row. Its random start is judged by its distribution."""

from collections.abc import Callable, Iterator
from typing import Any

import torch
import torch.nn.functional as F
from torch import Tensor

from autograder.checking import (
    Case,
    Draw,
    Failure,
    ModuleContract,
    OffLimits,
    Text,
    Trial,
    cases,
    clause,
)

STD = 0.02
# Among 65,000 normal draws, the share below any value strays this far from the bell curve's with
# a probability under 2 exp(-2 · 65,000 · 0.0135²) = 1e-10 (Dvoretzky, Kiefer and Wolfowitz).
STRAY = 0.0135


def lookup(token_ids: Tensor, weights: dict[str, Tensor], **settings: Any) -> Tensor:
    return F.embedding(token_ids, weights["weight"], settings.get("padding_idx"))


def starting_std(subject: Any) -> float:
    return subject(2000, 256).weight.std().item()


def why_not_normal(drawn: Tensor) -> str:
    if not drawn.any():
        return "`weight` starts as all zeros. (Mind that None as an index selects every row.)"
    if drawn.min() >= 0:
        return "`weight` starts with no negative number, as after a uniform draw from 0 upwards."
    if abs(drawn.std() / STD - 1) < 0.02 and drawn.mean().abs() < STD / 50:
        return (
            "`weight` has the right mean and spread, but is not drawn from a normal distribution."
        )
    if abs(drawn.std() - 1) < 0.02:
        return "`weight` starts with a standard deviation of 1, which is torch's default."
    return "`weight` does not start with the mean and the spread that the contract gives."


class TestTokenEmbedding(ModuleContract):
    off_limits = OffLimits(
        "It is the whole exercise; the point is to see what is inside it.", operations="embedding"
    )
    reference = staticmethod(lookup)

    @staticmethod
    def case(draw: Draw, about: str, ids: Any, vocab: int, dim: int, **padding: Any) -> Case:
        case = Case(about, token_ids=torch.as_tensor(ids))
        return case.on({"weight": draw(vocab, dim)}, vocab_size=vocab, embed_dim=dim, **padding)

    @cases(points=4)
    def test_values(self, draw: Draw) -> Iterator[Case]:
        """Returns the stored rows"""
        table = {"weight": draw.of([[1, 2], [3, 4], [5, 6]])}
        yield Case(token_ids=torch.tensor([2, 0])).on(table, vocab_size=3, embed_dim=2)
        yield self.case(draw, "repeated ids", [3, 0, 3, 1, 3], 4, 4)
        yield self.case(draw, "ids with two axes", draw.ids(7, 2, 5), 7, 3)

    @cases(advice="The ids may have any shape, and need not reach the table's last row.")
    def test_sizes(self, draw: Draw) -> Iterator[Case]:
        """Works for any ids and any size of table"""
        yield self.case(draw, "a single id with no axes", 1, 3, 2)
        yield self.case(draw, "axes of size 1", [[0]], 1, 1)
        yield self.case(draw, "ids with three axes", draw.ids(3, 2, 3, 2), 5, 4)
        yield self.case(draw, "a long sequence", draw.ids(2050, 1, 2050), 2050, 2)

    @cases(advice="The padding row is returned as it is stored, like any other.")
    def test_padding(self, draw: Draw) -> Iterator[Case]:
        """Works with a padding row"""
        table = {"weight": draw.of([[1], [2], [3]])}
        for row in (1, 0, 2):
            case = Case(f"padding_idx={row}", token_ids=torch.tensor([0, 1, 2, 1]))
            yield case.on(table, vocab_size=3, embed_dim=1, padding_idx=row)
        yield self.case(draw, "a single id with no axes", 1, 3, 2, padding_idx=1)
        yield self.case(draw, "nothing but padding", [[1, 1]], 3, 2, padding_idx=1)
        yield self.case(draw, "no padding among the ids", [0, 2], 3, 2, padding_idx=1)
        yield self.case(
            draw, "padding, and ids with three axes", [[[3, 1]], [[0, 3]]], 5, 3, padding_idx=3
        )

    @clause("start", 1, fresh=False)
    def test_start(self, trial: Trial) -> None:
        """Starts with normal draws of mean 0 and standard deviation 0.02"""
        for vocab, dim, row in ((1024, 64, None), (256, 256, 255)):
            case = self.case(trial.draw, "", 0, vocab, dim, padding_idx=row)
            drawn = trial.initial(case)["weight"][:row].flatten().float()
            # The bell curve's share below each draw is spread evenly from 0 to 1.
            shares = torch.special.ndtr(drawn / STD).histc(100, 0, 1).cumsum(0) / len(drawn)
            if (shares - torch.linspace(0.01, 1, 100)).abs().max() > STRAY:
                raise Failure(
                    why_not_normal(drawn),
                    expected=Text(f"mean 0, standard deviation {STD}"),
                    got=Text(f"mean {drawn.mean():.2g}, standard deviation {drawn.std():.2g}"),
                )
        # The spread of 512,000 draws is good to 0.1%, so this is 6.5 standard errors.
        if abs((std := trial.run(starting_std)) / STD - 1) > 0.0065:
            cause = "`weight` starts with a standard deviation that is close, but not right."
            raise Failure(cause, expected=STD, got=round(std, 4))

    @clause("zero start", 1, fresh=False)
    def test_zero_start(self, trial: Trial) -> None:
        """Starts with the padding row, and no other, at zero"""
        for row in (2, 0, None):
            table = trial.initial(self.case(trial.draw, "", 0, 4, 3, padding_idx=row))["weight"]
            zero = [i for i in range(4) if not table[i].any()]
            needed = [] if row is None else [row]
            if zero != needed and table.any():  # a table of zeros is charged as a wrong draw
                cause = "The padding row, and no other, has to be zero once __init__ is done."
                if row == 0 and not zero:
                    cause += " It may be row 0, and 0 counts as false in Python."
                expected, got = Text(f"zeros in rows {needed}"), Text(f"zeros in rows {zero}")
                raise Failure(cause, padding_idx=row, expected=expected, got=got)


# Known mistakes


def padded_at(row: Callable[[Any], int | None]) -> Any:
    """The lookup that keeps gradient from `row(padding_idx)`."""
    return lambda padding_idx=None, **others: lookup(padding_idx=row(padding_idx), **others)


def in_table(change: Callable[[Tensor, Any], Tensor]) -> Any:
    """The lookup in `change(table, padding_idx)`."""

    def mistake(token_ids: Tensor, weights: dict[str, Tensor], **settings: Any) -> Tensor:
        table = change(weights["weight"], settings.get("padding_idx"))
        return lookup(token_ids, {"weight": table}, **settings)

    return mistake


TestTokenEmbedding.mistakes = {
    "The padding row is returned as zeros. It only starts at zero: like any other row, it is "
    "returned as it is stored.": (
        in_table(lambda table, row: table.index_fill(0, torch.tensor(row), 0))
    ),
    "The rows are multiplied by √embed_dim. This module returns them as they are stored.": (
        in_table(lambda table, row: table * table.size(1) ** 0.5)
    ),
    "The rows are multiplied by 0.02 on the way out. That number only sets how they start.": (
        in_table(lambda table, row: table * STD)
    ),
    "Each id gets the row before its own. Ids count from 0.": (
        in_table(lambda table, row: table.roll(1, 0))
    ),
    "The ids are flattened, and their shape is not put back.": (
        lambda token_ids, **others: lookup(token_ids.flatten(), **others)
    ),
    "The padding row gets gradient. Starting at zero is not enough: training would move it.": (
        padded_at(lambda row: None)
    ),
    "Row 0 gets gradient though it is the padding row. `padding_idx=0` is taken for no padding "
    "at all, as 0 counts as false in Python.": padded_at(lambda row: row or None),
    "Row 0 gets no gradient though there is no padding row.": padded_at(lambda row: row or 0),
    "The last row gets no gradient though there is no padding row.": (
        padded_at(lambda row: -1 if row is None else row)
    ),
    "Row 0 is taken for the padding row, whichever one `padding_idx` names.": (
        padded_at(lambda row: None if row is None else 0)
    ),
}
