"""A linear layer as a matrix product. A square weight hides a missing transpose from the shapes,
so it has cases of its own."""

from collections.abc import Iterator

import torch
import torch.nn.functional as F
from torch import Tensor

from autograder.checking import Case, Draw, OffLimits, TensorContract, cases


class TestLinearProjection(TensorContract):
    off_limits = OffLimits(
        "It is the whole exercise; the point is to see what a linear layer does.",
        operations=r"(^|_)linear",
    )

    @staticmethod
    def reference(x: Tensor, weight: Tensor, bias: Tensor | None = None) -> Tensor:
        return F.linear(x, weight, bias)

    @cases(points=3)
    def test_values(self, draw: Draw) -> Iterator[Case]:
        """Matches torch's linear layer"""
        yield Case(x=draw.of([[1, 2]]), weight=draw.of([[1, 0], [3, 4], [0, -1]]))
        yield Case("no bias", x=draw(4, 5), weight=draw(3, 5))
        yield Case("a square weight", x=draw(3, 3), weight=draw(3, 3))
        yield Case("a batch of sequences", x=draw(2, 5, 3), weight=draw(draw.size(6, 9), 3))
        yield Case("a bias, and all sizes equal", x=draw(3, 3, 3), weight=draw(3, 3), bias=draw(3))

    @cases(advice="Entry j of the bias is added, once, to output feature j.")
    def test_bias(self, draw: Draw) -> Iterator[Case]:
        """Adds the bias, if there is one"""
        x, weight = draw.of([[1, 2]]), draw.of([[1, 0], [3, 4], [0, -1]])
        yield Case("a bias", x=x, weight=weight, bias=draw.of([10, 20, 30]))
        yield Case("a bias", x=draw(2, 3, 5), weight=draw(4, 5), bias=draw(4))
        yield Case("a bias of zeros", x=x, weight=weight, bias=draw.of([0, 0, 0]))
        yield Case("an input of zeros", x=torch.zeros_like(x), weight=weight, bias=draw(3))
        yield Case("None passed as the bias", x=x, weight=weight, bias=None)

    @cases(advice="Only the last axis is projected, whatever axes come before it.")
    def test_sizes(self, draw: Draw) -> Iterator[Case]:
        """Works for any number of axes, and at size 1"""
        for about, shape, n_out in (
            ("a single vector with one axis", (3,), 2),
            ("leading axes of size 1", (1, 1, 3), 2),
            ("a single output feature", (2, 3), 1),
            ("a single input feature", (2, 1), 3),
            ("four axes", (2, 3, 2, 4), 3),
            ("a long sequence", (1, 1030, 2), 2),
        ):
            yield Case(about, x=draw(*shape), weight=draw(n_out, shape[-1]), bias=draw(n_out))
        yield Case("wide vectors", x=draw(2, 1030), weight=draw(2, 1030, std=1030**-0.5))


# Known mistakes


def by_columns(x: Tensor, weight: Tensor, bias: Tensor | None = None) -> Tensor:
    """Takes `weight` for (in, out) wherever its shape allows that."""
    return F.linear(x, weight.T if len(weight) == x.size(-1) else weight, bias)


TestLinearProjection.mistakes = {
    "Each output uses a column of `weight`, not a row. It is stored as (out, in), also when it "
    "is square.": by_columns,
    "`weight` is reshaped where it should be transposed, which scrambles it. A new shape alone "
    "never swaps rows and columns.": (
        lambda x, weight, bias=None: F.linear(x, weight.reshape(weight.T.shape).T, bias)
    ),
    "The bias is subtracted, not added.": (lambda x, weight, bias=None: F.linear(x, weight, -bias)),
    "The bias is added to the input, before the product. It belongs to the output.": (
        lambda x, weight, bias=None: F.linear(x + bias, weight)
    ),
    "The bias is added once for each input feature, and not once in all.": (
        lambda x, weight, bias=None: F.linear(x, weight, bias * x.size(-1))
    ),
    "The bias runs down the rows of the result. It has one entry for each output feature.": (
        lambda x, weight, bias=None: F.linear(x, weight) + bias[:, None]
    ),
    "The products are averaged over the input features. A dot product adds them up.": (
        lambda x, weight, bias=None: F.linear(x / x.size(-1), weight, bias)
    ),
    "Negative results are cut off at 0. A projection has no activation.": (
        lambda x, weight, bias=None: F.linear(x, weight, bias).relu()
    ),
    "The output features are on the wrong axis. They have to come last.": (
        lambda x, weight, bias=None: F.linear(x, weight, bias).mT
    ),
    "The leading axes are flattened, and their shape is not put back.": (
        lambda x, weight, bias=None: F.linear(x.reshape(-1, x.size(-1)), weight, bias)
    ),
}
TestLinearProjection.errors = {
    r"(?s)(mat1 and mat2 shapes|size mismatch, got).*\n(?!.*(\.m?T\b|\.t\(|transpose))": "The "
    "sizes do not meet. `weight` is stored as (out, in), and a matrix product sums over the "
    "first axis of the matrix on its right.",
}
