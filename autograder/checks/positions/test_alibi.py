"""ALiBi's penalty for distance. Beyond 8 heads the slopes' exponents are no longer whole."""

from collections.abc import Callable, Iterator
from typing import Any

import torch
from torch import Tensor

from autograder.checking import Case, Draw, OnAnyDevice, cases


def bias(
    slope: Callable[[int, int], float] = lambda h, n_heads: 2 ** (-8 * h / n_heads),
    distance: Callable[[Tensor, Tensor], Tensor] = lambda i, j: abs(i - j),
) -> Any:
    """The docstring's formula for one entry, so that a mistake can replace either part of it."""

    def build(n_heads: int, seq_len: int, device: Any = None) -> Tensor:
        positions = torch.arange(seq_len, dtype=torch.float64)
        i, j = torch.meshgrid(positions, positions, indexing="ij")
        return torch.stack([-slope(h, n_heads) * distance(i, j) for h in range(1, n_heads + 1)])

    return build


class TestAlibi(OnAnyDevice):
    reference = staticmethod(bias())

    @cases(points=3)
    def test_values(self, draw: Draw) -> Iterator[Case]:
        """Matches the formula"""
        for case in (
            Case(n_heads=2, seq_len=3),
            Case("as many heads as positions", n_heads=4, seq_len=4),
            Case("8 heads", n_heads=8, seq_len=3),
            Case("more positions than heads", n_heads=4, seq_len=draw.size(5, 18)),
            Case("a device given as a string", n_heads=2, seq_len=2, device="cpu"),
        ):
            yield case.within(1e-3)  # the last digits are left to the other checks

    @cases(advice="The slopes are unrounded powers of 2, whose exponents step evenly down to -8.")
    def test_head_counts(self, draw: Draw) -> Iterator[Case]:
        """Has the right slopes for any power of two"""
        yield Case("a single head", n_heads=1, seq_len=3)
        for n_heads in (16, 32, 128):
            yield Case("more than 8 heads", n_heads=n_heads, seq_len=draw.size(2, 3))

    @cases(
        advice="A distance has no maximum. A long one shows any rounding of positions or slopes."
    )
    def test_sizes(self, draw: Draw) -> Iterator[Case]:
        """Works for one position, and for very many"""
        yield Case("a single position", n_heads=2, seq_len=1)
        yield Case("a long sequence", n_heads=1, seq_len=draw.size(1026, 1040))


# Known mistakes


def rounded(part: str, way: str) -> str:
    return (
        f"The {part} is rounded {way} to a whole number, as // does. With more than 8 heads it is "
        "a fraction."
    )


TestAlibi.mistakes = {
    "The minus sign is missing, so distance is rewarded and not penalised.": (
        bias(distance=lambda i, j: -abs(i - j))
    ),
    "The distance keeps its sign, so later keys are rewarded. It is the same both ways.": (
        bias(distance=lambda i, j: i - j)
    ),
    "The distance keeps its sign, so earlier keys are rewarded. It is the same both ways.": (
        bias(distance=lambda i, j: j - i)
    ),
    "Later keys get no penalty. The distance counts the same both ways.": (
        bias(distance=lambda i, j: (i - j).relu())
    ),
    "Earlier keys get no penalty. The distance counts the same both ways.": (
        bias(distance=lambda i, j: (j - i).relu())
    ),
    "Later keys get -inf. This bias is no causal mask: distance counts the same both ways.": (
        bias(distance=lambda i, j: (i - j).where(j <= i, torch.inf))
    ),
    "The distance is squared.": bias(distance=lambda i, j: (i - j) ** 2),
    "The distance is one too large. A position is at distance 0 from itself.": (
        bias(distance=lambda i, j: abs(i - j) + 1)
    ),
    "The penalty grows with the key's position, and not with its distance from the query.": (
        bias(distance=lambda i, j: j)
    ),
    "Every row measures the distance from the last position, and not from its own query.": (
        bias(distance=lambda i, j: j.max() - j)
    ),
    "The heads count from 0, so the first slope is 1. They count from 1.": (
        bias(slope=lambda h, n: 2 ** (-8 * (h - 1) / n))
    ),
    "The slopes are in reverse order. The first head has the steepest.": (
        bias(slope=lambda h, n: 2 ** (-8 * (n + 1 - h) / n))
    ),
    "The slopes halve from head to head, which is right for 8 heads only. They depend on "
    "n_heads.": bias(slope=lambda h, n: 2**-h),
    "Every head has the first one's slope.": bias(slope=lambda h, n: 2 ** (-8 / n)),
    "The exponent has lost its minus sign, so the slopes grow.": (
        bias(slope=lambda h, n: 2 ** (8 * h / n))
    ),
    "The exponent has lost its factor 8.": bias(slope=lambda h, n: 2 ** (-h / n)),
    "The exponent is not divided by n_heads.": bias(slope=lambda h, n: 2 ** (-8 * h)),
    "The slopes are powers of e, and not of 2.": bias(slope=lambda h, n: torch.e ** (-8 * h / n)),
    "The slopes are evenly spaced exponents from -1 to -8. The first is -8 / n_heads.": (
        bias(slope=lambda h, n: 2 ** (-1 - 7 * (h - 1) / max(n - 1, 1)))
    ),
    rounded("exponent", "down"): bias(slope=lambda h, n: 2 ** (-8 * h // n)),
    rounded("exponent", "up"): bias(slope=lambda h, n: 2 ** -(8 * h // n)),
    rounded("step between exponents", "down"): bias(slope=lambda h, n: 2 ** (-8 // n * h)),
    rounded("step between exponents", "up"): bias(slope=lambda h, n: 2 ** -(8 // n * h)),
}
