"""An embedding module with a padding row. Its random start is judged by its distribution."""

from collections.abc import Iterator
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
    Weights,
    cases,
    clause,
)

STD = 0.02
# Among 65,000 normal draws, the share below any value strays this far from the bell curve's with
# a probability under 2 exp(-2 · 65,000 · 0.0135²) = 1e-10 (Dvoretzky, Kiefer and Wolfowitz).
STRAY = 0.0135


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

    @staticmethod
    def reference(token_ids: Tensor, weights: Weights, **settings: Any) -> Tensor:
        return F.embedding(token_ids, weights["weight"], settings.get("padding_idx"))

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
        yield self.case(draw, "ids with two axes", [[6, 0, 3, 3, 1], [2, 0, 5, 6, 1]], 7, 3)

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

    @clause("gradients", 2, order=4)
    def test_gradients(self, trial: Trial) -> None:
        """Has the reference's gradients, and none for the padding row"""
        trial.require_working()
        trained: dict[int, Case] = {}
        outcomes = trial.returned(trial.cases("padding"), backward=True)
        for case, outcome in outcomes.items():
            row, gradient = case.inputs["padding_idx"], outcome["gradients"]["weight"]
            if gradient is not None and gradient.reshape(case.weights["weight"].shape)[row].any():
                trained.setdefault(row, case)
        for case in trained.values():
            cause = "The padding row gets gradient, so training would move it."
            if [*trained] == [0] and len(outcomes) > 1:
                cause = "With a padding_idx of 0, the padding row wrongly gets gradient."
            raise Failure(cause, case, gradient=outcomes[case]["gradients"]["weight"])
        super().test_gradients(trial)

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
            zero = [i for i, values in enumerate(table) if not values.any()]
            needed = [] if row is None else [row]
            if zero != needed and table.any():  # a table of zeros is charged as a wrong draw
                cause = "The padding row, and no other, has to be zero once __init__ is done."
                if row == 0 and not zero:
                    cause += " It may be row 0, and 0 counts as false in Python."
                expected, got = Text(f"zeros in rows {needed}"), Text(f"zeros in rows {zero}")
                raise Failure(cause, padding_idx=row, expected=expected, got=got)
