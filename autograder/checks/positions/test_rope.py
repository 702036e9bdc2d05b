"""Rotary positions. The angles may be float32, so the tolerance grows with the position."""

import math
from collections.abc import Callable, Iterator
from typing import Any

import torch
from torch import Tensor

from autograder.checking import Case, Draw, TensorContract, cases

Pairing = Callable[[int, int], tuple[int, int]]


def neighbours(i: int, dim: int) -> tuple[int, int]:
    return 2 * i, 2 * i + 1


def turned(a: Tensor, b: Tensor, angle: Tensor) -> tuple[Tensor, Tensor]:
    point = torch.complex(a, b) * torch.exp(1j * angle)
    return point.real, point.imag


def rope(
    position: Callable[[Tensor, int], Tensor] = lambda pos, offset: pos + offset,
    period: Callable[[int, int, float], float] = lambda i, dim, base: base ** (2 * i / dim),
    pair: Pairing = neighbours,
    turn: Callable[..., tuple[Tensor, Tensor]] = turned,
) -> Any:
    """The docstring, one pair at a time, so that a mistake can replace any part of it."""

    def apply(x: Tensor, offset: int = 0, base: float = 10000.0) -> Tensor:
        positions = position(torch.arange(x.size(-2), dtype=x.dtype), offset)
        dim, columns = x.size(-1), list(x.unbind(-1))
        for i in range(dim // 2):
            a, b = pair(i, dim)
            columns[a], columns[b] = turn(x[..., a], x[..., b], positions / period(i, dim, base))
        return torch.stack(columns, dim=-1)

    return apply


class TestRope(TensorContract):
    reference = staticmethod(rope())

    @staticmethod
    def case(about: str, x: Tensor, **options: Any) -> Case:
        # A float32 angle is off by a few epsilons of itself, and the largest is the last position.
        # That moves a point in proportion to its distance from the origin.
        last = x.size(-2) + options.get("offset", 0)
        allowed = torch.finfo(torch.float32).eps * (64 + 8 * last) * max(1, x.abs().max().item())
        return Case(about, x=x, **options).within(allowed, float32_inside=True)

    @cases(points=3)
    def test_values(self, draw: Draw) -> Iterator[Case]:
        """Rotates each pair of features by its angle"""
        yield self.case("", draw.of([[[1, 0], [1, 2]]]))
        yield self.case("no leading axes", draw(3, 4))
        yield self.case("one leading axis", draw(2, 3, 8))
        yield self.case("two leading axes", draw(2, 3, draw.size(5, 7), 8))
        yield self.case("all sizes equal", draw(4, 4, 4, 4))

    # Cases that differ in one argument alone show a cache whose key leaves it out.

    @cases(advice="The offset is added to every position, and has no maximum.")
    def test_offset(self, draw: Draw) -> Iterator[Case]:
        """Counts the positions from the offset"""
        yield self.case("an offset and a single position", draw.of([[[1, 0, 1, 0]]]), offset=7)
        yield self.case("an offset", draw(2, 3, 4), offset=5)  # it ends where the one above does
        yield self.case("a large offset", draw(2, 3, 8), offset=draw.size(8200, 8300))

    @cases(advice="The base is 10,000 only if no other is given.")
    def test_base(self, draw: Draw) -> Iterator[Case]:
        """Uses the base that is given"""
        yield self.case("another base", draw(2, 3, 8), base=draw.size(10, 99) + 0.5)
        yield self.case("an offset and another base", draw(2, 3, 8), offset=11, base=500000.0)

    @cases(advice="Any number of axes may come before seq, and the sequence has no maximum.")
    def test_sizes(self, draw: Draw) -> Iterator[Case]:
        """Works for any number of axes, at size 1, and on long sequences"""
        # An angle of 0 is exact in any dtype, so here float64 is held to its own precision.
        yield Case("a single position and a single pair", x=draw(1, 1, 2))
        yield self.case("a pair that is at the origin", draw.of([[[1, 2], [0, 0]]]))
        yield self.case("three leading axes", draw(2, 1, 3, 2, 6))
        yield self.case("many features", draw(3, 130))
        yield self.case("a long sequence", draw(1, 2050, 4))


# Known mistakes


def half_apart(i: int, dim: int) -> tuple[int, int]:
    return i, i + dim // 2


def along(axis: int) -> Any:
    """With the positions counted along this axis."""
    return lambda x, **others: rope()(x.transpose(axis, -2), **others).transpose(axis, -2)


def in_halves(x: Tensor, **others: Any) -> Tensor:
    result = rope()(x, **others)
    return torch.cat([result[..., 0::2], result[..., 1::2]], dim=-1)


def mismatched(pair: Pairing, frequency: Callable[[int, int], float]) -> Any:
    """Each feature gets the angle of pair number `frequency(its column, dim)`."""

    def at_angle_of(member: int) -> Any:
        def period(i: int, dim: int, base: float) -> float:
            return base ** (2 * frequency(pair(i, dim)[member], dim) / dim)

        return rope(period=period, pair=pair)

    def mistake(x: Tensor, **others: Any) -> Tensor:
        dim = x.size(-1)
        seconds = torch.tensor([pair(i, dim)[1] for i in range(dim // 2)])
        as_first, as_second = at_angle_of(0)(x, **others), at_angle_of(1)(x, **others)
        return as_first.index_copy(-1, seconds, as_second[..., seconds])

    return mistake


def offset_as_angle(x: Tensor, offset: int = 0, **others: Any) -> Tensor:
    return rope(turn=lambda a, b, angle: turned(a, b, angle + offset))(x, **others)


def overwritten(a: Tensor, b: Tensor, angle: Tensor) -> tuple[Tensor, Tensor]:
    a = turned(a, b, angle)[0]
    return a, turned(a, b, angle)[1]


TestRope.mistakes = {
    "x comes back as it went in. (An operation whose result is not kept has no effect.)": (
        lambda x, **_: x
    ),
    "The rotation is clockwise. Counter-clockwise, (1, 0) turns towards (0, 1).": (
        rope(turn=lambda a, b, angle: turned(a, b, -angle))
    ),
    "Feature i is paired with feature i + dim/2. Here a pair is two neighbours.": (
        rope(pair=half_apart)
    ),
    "The angles are laid out for neighbours, but feature i is mixed with feature i + dim/2. "
    "Here a pair is two neighbours.": mismatched(half_apart, lambda column, dim: column // 2),
    "The pairs are turned rightly, but all their first features are then put before all the "
    "second ones. Each has to go back where it came from.": in_halves,
    "The two features of a pair get different angles: the list of angles is repeated as a "
    "whole, where each is needed twice in a row.": (
        mismatched(neighbours, lambda column, dim: column % (dim // 2))
    ),
    "Each feature has a frequency of its own. The two of a pair share one angle.": (
        mismatched(neighbours, lambda column, dim: column / 2)
    ),
    "The minus sign is missing, so this stretches a pair and does not rotate it.": (
        rope(turn=lambda a, b, angle: (turned(a, -b, angle)[0], turned(a, b, angle)[1]))
    ),
    "Both sine terms are subtracted, so this stretches a pair and does not rotate it.": (
        rope(turn=lambda a, b, angle: (turned(a, b, angle)[0], turned(-a, b, angle)[1]))
    ),
    "Sine and cosine are swapped. An angle of 0 has to change nothing.": (
        rope(turn=lambda a, b, angle: turned(a, b, math.pi / 2 - angle))
    ),
    "The second feature is computed from the first one's new value. Both need the old ones, "
    "and a slice is a view that sees later writes.": rope(turn=overwritten),
    "The positions count from 1. They start at 0.": (
        rope(position=lambda pos, offset: pos + offset + 1)
    ),
    "The offset is subtracted, not added.": rope(position=lambda pos, offset: pos - offset),
    "The offset is added to the angle. It is added to the position, before the division.": (
        offset_as_angle
    ),
    "With an offset, every position gets the same angle. Each is at pos + offset.": (
        rope(position=lambda pos, offset: torch.full_like(pos, offset) if offset else pos)
    ),
    "The exponent is i/dim, where the formula has 2i/dim.": (
        rope(period=lambda i, dim, base: base ** (i / dim))
    ),
    "The exponent is doubled twice: the number of an even feature is 2i already.": (
        rope(period=lambda i, dim, base: base ** (4 * i / dim))
    ),
    "The position is multiplied by the power of the base, not divided: a sign is lost.": (
        rope(period=lambda i, dim, base: base ** (-2 * i / dim))
    ),
    "The pairs count from 1, so the first frequency is skipped. i starts at 0.": (
        rope(period=lambda i, dim, base: base ** (2 * (i + 1) / dim))
    ),
    "The exponent runs all the way to 1. With 2i/dim it stops one step short.": (
        rope(period=lambda i, dim, base: base ** (2 * i / max(dim - 2, 1)))
    ),
    "Every pair has the same frequency: the exponent is 0, as // makes it.": (
        rope(period=lambda *_: 1)
    ),
    "The positions are counted along axis 1. The seq axis is always the last but one.": along(1),
    "The positions are counted along axis 0. The seq axis is always the last but one.": along(0),
}
TestRope.errors = {
    r"Tensor must have a (last dimension|stride|storage_offset)": "A view as complex numbers "
    "needs the two features of each pair next to each other in memory, and x may have any "
    "strides.",
}
