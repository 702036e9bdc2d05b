"""The table of sines and cosines. The formula is checked loosely, and its precision separately."""

import math
from collections.abc import Callable, Iterator
from functools import partial
from typing import Any

import numpy as np
import torch
from torch import Tensor

from autograder.checking import Case, Draw, OnAnyDevice, cases


def angle(pos: Any, column: int, width: int, base: float = 10000) -> Any:
    return pos / base ** (2 * (column // 2) / width)


def wave(column: int, angle: Any) -> Any:
    return np.cos(angle) if column % 2 else np.sin(angle)


def entry(pos: Any, column: int, width: int, base: float = 10000) -> Any:
    """The docstring's formula."""
    return wave(column, angle(pos, column, width, base))


def table(formula: Callable[[Any, int, int], Any]) -> Any:
    """The table with these entries, by position, column and width."""

    def build(max_seq_len: int, embed_dim: int, device: Any = None) -> Tensor:
        columns = [formula(np.arange(max_seq_len), c, embed_dim) for c in range(embed_dim)]
        return torch.from_numpy(np.stack(columns, axis=1))

    return build


sinusoids = table(entry)


def tolerance(max_seq_len: int, embed_dim: int) -> Tensor:
    """A float32 angle is off by a few epsilons of itself. Its frequency adds a few more for each
    unit of the exponent ln(10000) · 2i/d, and the sine passes all of that on."""
    angles = table(angle)(max_seq_len, embed_dim)
    exponents = math.log(10000) * torch.arange(embed_dim) / embed_dim
    return torch.finfo(torch.float32).eps * (16 + angles * (4 + 4 * exponents))


class TestSinusoidalEncoding(OnAnyDevice):
    reference = staticmethod(sinusoids)

    @staticmethod
    def case(about: str, max_seq_len: int, embed_dim: int, **device: str) -> Case:
        case = Case(about, max_seq_len=max_seq_len, embed_dim=embed_dim, **device)
        return case.within(1e-3)  # the last digits are charged once, by the check of precision

    @cases(points=3)
    def test_values(self, draw: Draw) -> Iterator[Case]:
        """Matches the formula"""
        yield self.case("", 2, 4)
        yield self.case("as many positions as columns", 6, 6)
        yield self.case("more columns than positions", draw.size(3, 5), 2 * draw.size(5, 9))
        yield self.case("more positions than columns", draw.size(20, 30), 8)
        yield self.case("a device given as a string", 3, 4, device="cpu")

    @cases(advice="An odd width ends on a sine column, and the exponent divides by that width.")
    def test_odd_widths(self, draw: Draw) -> Iterator[Case]:
        """Ends an odd width on a sine column"""
        yield self.case("an odd embed_dim", 2, 3)
        yield self.case("an odd embed_dim", 6, 2 * draw.size(2, 6) + 1)
        yield self.case("a single column", 3, 1)

    @cases()
    def test_sizes(self, draw: Draw) -> Iterator[Case]:
        """Works for one position, and for any width"""
        yield self.case("a single position", 1, 4)
        yield self.case("a single pair of columns", 3, 2)
        # Here, an arange with a step of 2/d or 1/d is rounded to one entry too many.
        yield self.case("a width of 98", 2, 98)
        yield self.case("a wide table", 3, 2 * draw.size(513, 520))

    @cases(
        advice="An error in a frequency, such as a rounded constant or half precision, is "
        "multiplied by the position. There are up to 8,192 of them."
    )
    def test_precision(self, draw: Draw) -> Iterator[Case]:
        """Is right to float32's precision, up to position 8,191"""
        yield self.case("", 30, 8).within(tolerance(30, 8))
        yield self.case("8,192 positions", 8192, 6).within(tolerance(8192, 6))


# Known mistakes


def in_blocks(pos: Any, column: int, width: int) -> Any:
    return entry(pos, [*range(0, width, 2), *range(1, width, 2)][column], width)


def with_base(base: float) -> Any:
    return table(partial(entry, base=base))


def divided_by_length(max_seq_len: int, embed_dim: int, device: Any = None) -> Tensor:
    return table(lambda pos, column, _: entry(pos, column, max_seq_len))(max_seq_len, embed_dim)


def without_odd_column(max_seq_len: int, embed_dim: int, device: Any = None) -> Tensor:
    return sinusoids(max_seq_len, embed_dim)[:, : embed_dim - embed_dim % 2]


TestSinusoidalEncoding.mistakes = {
    "All the sines come first, then all the cosines. They have to alternate.": table(in_blocks),
    "Sine and cosine are swapped: the even columns hold the sines.": (
        table(lambda pos, c, d: wave(c + 1, angle(pos, c, d)))
    ),
    "Every column is a sine. The odd ones hold cosines.": (
        table(lambda pos, c, d: wave(0, angle(pos, c, d)))
    ),
    "Every column is a cosine. The even ones hold sines.": (
        table(lambda pos, c, d: wave(1, angle(pos, c, d)))
    ),
    "The positions count from 1. They start at 0.": table(lambda pos, c, d: entry(pos + 1, c, d)),
    "Each column has a frequency of its own. A cosine shares its angle with a sine.": (
        table(lambda pos, c, d: wave(c, pos / 10000 ** (c / d)))
    ),
    "The exponent is twice the column's number over d. In 2i/d, i counts pairs of columns.": (
        table(lambda pos, c, d: wave(c, pos / 10000 ** (2 * c / d)))
    ),
    "The exponent is doubled twice: the number of an even column is 2i already.": (
        with_base(10000**2)
    ),
    "The exponent is i/d, where the formula has 2i/d.": with_base(100),
    "The position is multiplied by the power of 10000, not divided: a sign is lost.": (
        with_base(1e-4)
    ),
    "The base is 1,000, not 10,000.": with_base(1e3),
    "The base is 100,000, not 10,000.": with_base(1e5),
    "The logarithm of 10000 is taken to base 10, but exp undoes only the natural one.": (
        with_base(math.exp(4))
    ),
    "Every column has the same frequency: the exponent is 0, as // makes it.": (
        table(lambda pos, c, d: wave(c, pos))
    ),
    "The pairs count from 1, so the first frequency is skipped. i starts at 0.": (
        table(lambda pos, c, d: entry(pos, c + 2, d))
    ),
    "The exponent runs all the way to 1. With 2i/d it stops one step short.": (
        table(lambda pos, c, d: entry(pos, c, max(2 * ((d - 1) // 2), 1)))
    ),
    "The exponent is divided by the number of positions, not by the width.": divided_by_length,
    "An odd width is rounded up in the exponent. The formula divides by embed_dim itself.": (
        table(lambda pos, c, d: entry(pos, c, d + d % 2))
    ),
    "An odd width is rounded down in the exponent. The formula divides by embed_dim itself.": (
        table(lambda pos, c, d: entry(pos, c, max(d - d % 2, 1)))
    ),
    "The last column of an odd width is left at zero. It holds a sine.": (
        table(lambda pos, c, d: entry(pos, c, d) * (c < d - d % 2))
    ),
    "An odd width loses its last column. It ends on a sine with no cosine.": without_odd_column,
}
TestSinusoidalEncoding.errors = {
    r"(?s)(expanded size|could not broadcast).*\n.*(1::2|cos)": "There are not as many cosines "
    "as columns for them. An odd width has one cosine column fewer than it has sine columns.",
}
