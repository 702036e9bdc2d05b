"""The matrix that moves the sinusoidal table's rows on. The reference solves an equation for it."""

from collections.abc import Callable, Iterator
from functools import partial
from typing import Any

import numpy as np
import torch
from torch import Tensor

from autograder.checking import Case, Contract, Draw, cases
from autograder.checks.positions.test_sinusoidal_encoding import entry


def solved(offset: int, embed_dim: int, base: float = 10000) -> Tensor:
    """The docstring's equation at positions 0 and 1, which settles each pair of columns."""

    def piece(row: int, column: int) -> Tensor:
        """The 2 × 2 piece of the table that starts here."""
        rows = np.array([row, row + 1])
        columns = [entry(rows, c, embed_dim, base) for c in (column, column + 1)]
        return torch.tensor(np.stack(columns, axis=1))

    blocks = [torch.linalg.solve(piece(0, c), piece(offset, c)) for c in range(0, embed_dim, 2)]
    return torch.block_diag(*blocks)


class TestShiftMatrix(Contract):
    @staticmethod
    def reference(offset: int, embed_dim: int) -> Tensor:
        return solved(offset, embed_dim)

    @staticmethod
    def case(about: str, offset: int, embed_dim: int) -> Case:
        # A float32 angle is off by a few epsilons of itself, and the largest is the offset.
        allowed = torch.finfo(torch.float32).eps * (256 + 8 * abs(offset))
        return Case(about, offset=offset, embed_dim=embed_dim).within(allowed)

    @cases(points=4)
    def test_values(self, draw: Draw) -> Iterator[Case]:
        """Moves every row of the table on by the offset"""
        yield self.case("", 1, 2)
        yield self.case("two pairs of columns", 2, 4)
        width = 2 * draw.size(3, 8)
        yield self.case("several pairs of columns", 2, width)
        yield self.case("a larger offset", draw.size(4, 40), width)

    @cases(advice="The offset may be 0, negative or large, and the same equation holds.")
    def test_offsets(self, draw: Draw) -> Iterator[Case]:
        """Works for any offset"""
        yield self.case("an offset of 0", 0, 4)
        yield self.case("a negative offset", -draw.size(1, 9), 4)
        yield self.case("a large offset", draw.size(5100, 8000), 6)

    @cases()
    def test_sizes(self, draw: Draw) -> Iterator[Case]:
        """Works for any even width"""
        yield self.case("a single pair of columns", draw.size(2, 9), 2)
        yield self.case("a wide table", draw.size(2, 99), 130)


# Known mistakes


def changed(change: Callable[[Tensor], Tensor]) -> Any:
    return lambda offset, embed_dim: change(solved(offset, embed_dim))


def in_halves(matrix: Tensor) -> Tensor:
    order = [*range(0, len(matrix), 2), *range(1, len(matrix), 2)]
    return matrix[order][:, order]


TestShiftMatrix.mistakes = {
    "The matrix is transposed, so it moves a row back and not on. The row stands on the left "
    "of M, and holds the sine before the cosine.": changed(torch.t),
    "The minus sign is missing. The cosine of a sum is a difference of two products.": (
        changed(lambda m: m.tril() - m.triu(1))
    ),
    "Both sines have a minus sign. The sine of a sum is a sum of two products.": (
        changed(lambda m: m.triu() - m.tril(-1))
    ),
    "Only the diagonal is filled. A shifted sine needs the cosine beside it too.": (
        changed(lambda m: m.diag().diag())
    ),
    "The matrix is for a table with all the sines first. Here sines and cosines alternate.": (
        changed(in_halves)
    ),
    "This is the identity, which moves nothing.": changed(lambda m: torch.eye(len(m))),
    "The offset is not used: the matrix always moves a row on by 1.": (
        lambda offset, embed_dim: solved(1, embed_dim)
    ),
    "The offset's sign is lost. A negative offset moves a row back.": (
        lambda offset, embed_dim: solved(abs(offset), embed_dim)
    ),
    "A negative offset moves nothing. It has to move a row back.": (
        lambda offset, embed_dim: solved(max(offset, 0), embed_dim)
    ),
    "Every pair of columns is turned by the same angle. Each has its own frequency.": (
        partial(solved, base=1)
    ),
    "The exponent is i/d, where the table has 2i/d.": partial(solved, base=100),
    "The exponent is doubled twice: the number of an even column is 2i already.": (
        partial(solved, base=10000**2)
    ),
    "The offset is multiplied by the power of 10000, not divided.": partial(solved, base=1e-4),
    "The base is 1,000, not 10,000.": partial(solved, base=1000),
}
