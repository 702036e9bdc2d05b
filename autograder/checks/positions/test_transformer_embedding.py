"""Scaled tokens plus positions, then dropout. The sum is checked first, with dropout off."""

import math
from collections.abc import Callable, Iterator
from typing import Any

import torch
import torch.nn.functional as F
from torch import Tensor

from autograder.checking import Case, Draw, Failure, Trial, cases, clause
from autograder.checking.comparison import gradient_bands, wrong_gradients
from autograder.checking.declaration import evaluate
from autograder.checks.dropout import RATE, DropoutContract, check_dropout, same, varied

TOKENS, POSITIONS = "token_embedding.weight", "position_embedding.weight"


def counting(ids: Tensor) -> Tensor:
    """Each token's position."""
    return torch.ones_like(ids).cumsum(-1) - 1


def scaled_sum(tokens: Tensor, positions: Tensor, dim: int) -> Tensor:
    return positions.add(tokens, alpha=dim**0.5)


def layer(
    combine: Callable[[Tensor, Tensor, int], Tensor] = scaled_sum,
    rows: Callable[[Tensor], Tensor] = counting,
    padding_idx: int | None = None,
) -> Any:
    """The docstring in eval mode, so that a mistake can replace any part of it."""

    def embed(
        token_ids: Tensor, weights: dict[str, Tensor], dropout: float = 0.1, **_: Any
    ) -> Tensor:
        tokens = F.embedding(token_ids, weights[TOKENS], padding_idx)
        positions = F.embedding(rows(token_ids), weights[POSITIONS])
        return combine(tokens, positions, tokens.size(-1))

    return embed


class TestTransformerEmbedding(DropoutContract):
    reference = staticmethod(layer())

    @staticmethod
    def case(draw: Draw, about: str, ids: Tensor, dim: int, spare: int = 2) -> Case:
        vocab_size, max_seq_len = int(ids.max()) + 1, ids.size(1) + spare
        weights = {TOKENS: draw(vocab_size, dim), POSITIONS: draw(max_seq_len, dim)}
        sizes = {"vocab_size": vocab_size, "embed_dim": dim, "max_seq_len": max_seq_len}
        case = Case(about, token_ids=ids).on(weights, **sizes, dropout=0.0)
        # √dim may be a float32 constant. Where it is a whole number, that rounds nothing.
        return case.within(float32_inside=dim not in (1, 4, 9))

    @cases(points=4)
    def test_values(self, draw: Draw) -> Iterator[Case]:
        """Adds the positions to the scaled tokens"""
        tokens, positions = [[1, 2, 3, 4], [5, 6, 7, 8]], [[10] * 4, [20] * 4]
        tiny = self.case(draw, "", torch.tensor([[1, 0]]), dim=4, spare=0)
        tiny.weights = {TOKENS: draw.of(tokens), POSITIONS: draw.of(positions)}
        yield tiny
        yield self.case(draw, "repeated tokens", torch.tensor([[2, 0, 2], [1, 2, 3]]), dim=9)
        yield self.case(draw, "a width that is not a square", draw.ids(7, 3, 3), dim=3)
        yield self.case(draw, "a width that is not a square", draw.ids(7, 2, 5), draw.size(10, 15))

    @cases(advice="A sequence has from 1 to max_seq_len tokens, and no size has a fixed maximum.")
    def test_sizes(self, draw: Draw) -> Iterator[Case]:
        """Works at size 1, and up to max_seq_len"""
        yield self.case(draw, "every size 1", draw.ids(1, 1, 1), dim=1, spare=0)
        # With the settings of a longer case, so that one module meets both lengths.
        yield self.case(draw, "sequences of one token", torch.tensor([[3], [1]]), dim=9, spare=4)
        yield self.case(draw, "a long sequence", draw.ids(2000, 1, 1030), dim=4, spare=0)

    @clause("dropout", 2)
    def test_dropout(self, trial: Trial) -> None:
        """Applies dropout to the sum in training mode"""
        plain = self.case(trial.draw, "", trial.draw.ids(9, 8, 8), dim=64)
        trial.require_working()
        if trial.failure(plain):
            return  # that is charged as a wrong value
        for settings in ({"dropout": RATE}, {}):
            case = varied(plain, training=True, **settings)
            rate = settings.get("dropout", self.defaults()["dropout"])
            outcomes = trial.twice(case)
            got = torch.stack([outcome["output"] for outcome in outcomes])
            clean = self.expected(plain)["output"]
            check_dropout(case, got, clean, rate, "the sum of tokens and positions")

    @clause("gradients", order=4, fresh=False)
    def test_dropout_gradients(self, trial: Trial) -> None:
        """Passes gradients only through what dropout keeps"""
        case = varied(self.ordinary(trial), training=True, dropout=RATE)
        outcome, clean = trial.outcome(case, backward=True), self.expected(case)["output"]
        factors = (outcome["output"] != 0).double() / (1 - RATE)
        if same(outcome["output"], clean * factors).all():  # otherwise dropout itself is wrong
            ours = evaluate(lambda **given: self.reference(**given) * factors, case, backward=True)
            bands = gradient_bands(case, ours["gradients"])
            if failure := wrong_gradients(outcome["gradients"], bands):
                failure.case = case
                raise failure

    @clause("start", 1, fresh=False)
    def test_start(self, trial: Trial) -> None:
        """Starts both tables with a standard deviation of 0.02"""
        case = self.case(trial.draw, "", torch.tensor([[239]]), dim=100, spare=199)
        for name, table in trial.initial(case).items():
            # The spread of 20,000 draws is good to 0.5%, so 4% is 8 standard errors.
            if not abs((std := table.std().item()) / 0.02 - 1) < 0.04:
                cause = (
                    f"`{name}` starts with the wrong standard deviation. nn.Embedding starts at 1, "
                    "and LearnedPositionalEmbedding promises no particular start."
                )
                raise Failure(cause, expected=0.02, got=round(std, 4))


# Known mistakes


def scaled_by(scale: Callable[[int], float]) -> Any:
    return layer(lambda tokens, positions, dim: positions.add(tokens, alpha=scale(dim)))


TestTransformerEmbedding.mistakes = {
    "The tokens are not scaled by √embed_dim.": scaled_by(lambda dim: 1),
    "The tokens are scaled by embed_dim, not by its root.": scaled_by(float),
    "The tokens are divided by √embed_dim, as attention's scores are. Here it multiplies.": (
        scaled_by(lambda dim: dim**-0.5)
    ),
    "√embed_dim is rounded down to a whole number.": scaled_by(math.isqrt),
    "The scale is half of embed_dim, not its root: ** binds more tightly than /.": (
        scaled_by(lambda dim: dim / 2)
    ),
    "The scale is the root of the sequence's length, not of embed_dim.": (
        layer(lambda tokens, positions, _: tokens * tokens.size(1) ** 0.5 + positions)
    ),
    "The scale is the root of vocab_size, not of embed_dim.": (
        lambda vocab_size, **given: scaled_by(lambda _: vocab_size**0.5)(**given)
    ),
    "The positions are scaled too. Only the tokens are, before the two are added.": (
        layer(lambda tokens, positions, dim: (tokens + positions) * dim**0.5)
    ),
    "The positions are scaled instead of the tokens.": (
        layer(lambda tokens, positions, dim: tokens + positions * dim**0.5)
    ),
    "The positions are never added.": layer(lambda tokens, _, dim: tokens * dim**0.5),
    "The tokens are added twice. LearnedPositionalEmbedding returns its input plus the "
    "positions, not the positions alone.": scaled_by(lambda dim: 2 * dim**0.5),
    "The tokens come in twice, once unscaled. LearnedPositionalEmbedding returns its input "
    "plus the positions, not the positions alone.": scaled_by(lambda dim: 1 + dim**0.5),
    "Positions are counted from 1. They start at 0.": (layer(rows=lambda ids: counting(ids) + 1)),
    "The position table is looked up with the token ids, not with the positions.": (
        layer(rows=lambda ids: ids)
    ),
    "Positions are counted along the batch axis. The sequence is axis 1.": (
        layer(rows=lambda ids: counting(ids.T).T)
    ),
    "Every token gets the row of position 0.": layer(rows=torch.zeros_like),
    "Token 0 is treated as padding and gets no gradient, but this layer has no padding.": (
        layer(padding_idx=0)
    ),
}
TestTransformerEmbedding.errors = {
    r"(?s)size of tensor a.*\n.*pos": "The positions do not line up with the tokens. A "
    "sequence may be shorter than max_seq_len, and its length is axis 1 of the ids.",
}
