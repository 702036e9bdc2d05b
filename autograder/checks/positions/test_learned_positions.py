"""A module that adds a learned row at each position. The checks load their own table."""

from collections.abc import Callable, Iterator
from typing import Any

import torch
from torch import Tensor

from autograder.checking import Case, Draw, cases
from autograder.checks.positions.adding import WRONG_WAYS_TO_ADD, AddsPositions, added


def on_weight(add: Callable[[Tensor, Tensor], Tensor]) -> Any:
    return lambda x, weights, **_: add(x, weights["weight"])


class TestLearnedPositions(AddsPositions):
    reference = staticmethod(on_weight(added))

    @staticmethod
    def case(draw: Draw, about: str, shape: tuple[int, ...], max_seq_len: int) -> Case:
        weights = {"weight": draw(max_seq_len, shape[2])}
        return Case(about, x=draw(*shape)).on(weights, max_seq_len=max_seq_len, embed_dim=shape[2])

    @cases(points=3)
    def test_values(self, draw: Draw) -> Iterator[Case]:
        """Adds row p of the table at position p"""
        weights = {"weight": draw.of([[1, 2], [3, 4], [5, 6]])}
        yield Case(x=draw.of([[[10, 20], [30, 40]]])).on(weights, max_seq_len=3, embed_dim=2)
        yield from self.ordinary(draw)

    @cases(advice="A sequence has from 1 to max_seq_len positions, and starts at row 0.")
    def test_sizes(self, draw: Draw) -> Iterator[Case]:
        """Works at size 1, and up to max_seq_len"""
        yield from self.edges(draw)
        yield self.case(draw, "a long sequence", (1, 2050, 2), 2060)


# Known mistakes


def without_gradient_at_row_0(x: Tensor, table: Tensor) -> Tensor:
    return added(x, torch.cat([table[:1].detach(), table[1:]]))


TestLearnedPositions.mistakes = {
    **{sentence: on_weight(add) for sentence, add in WRONG_WAYS_TO_ADD.items()},
    "Row 0 gets no gradient, as if it were a padding row. Position 0 is learned like any other.": (
        on_weight(without_gradient_at_row_0)
    ),
}
