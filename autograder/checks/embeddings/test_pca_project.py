"""Coordinates along the principal components. Signs are free, and the inputs are built with
spreads far enough apart for float32 to tell the components from each other."""

from collections.abc import Callable, Iterator
from typing import Any

import torch
from torch import Tensor

from autograder.checking import Case, Draw, OffLimits, OnAnyDevice, TakesArrays, cases

# Going through the covariance squares the ratio of the spreads, to about 100 here. On coordinates
# of up to 10, float32 is then off by as much as 1e-4.
TOLERANCE = 1e-3
# A spread that is the root of a variance turns a rounding of 1e-7 at zero into 3e-4 of the largest.
TOLERANCE_AT_ZERO = 2e-2


def components(vectors: Tensor, center: bool = True) -> tuple[Tensor, Tensor, Tensor]:
    """The SVD's U, S and V. At full rank, torch's approximation is exact."""
    return torch.pca_lowrank(vectors, min(vectors.shape), center)


def coordinates(vectors: Tensor, center: bool = True) -> Tensor:
    unit_columns, lengths, _ = components(vectors, center)
    return unit_columns * lengths


def cloud(draw: Draw, n: int, dim: int) -> Tensor:
    """Rows whose spreads fall by 0.6 three times, and then stay level: too much to ignore."""
    rank = min(n - 1, dim)
    while True:
        points = draw(n, rank)
        scores = torch.linalg.qr(points - points.mean(0)).Q
        if scores[[0, -1]].abs().min() > 0.01:  # an end row settles each sign, so it is not near 0
            break
    spreads = 2 * n**0.5 * 0.6 ** torch.arange(rank).clamp(max=3)
    return scores * spreads @ torch.linalg.qr(draw(dim, rank)).Q.T + draw(dim, mean=2)


class TestPcaProject(TakesArrays, OnAnyDevice):
    off_limits = OffLimits(
        "It does the whole exercise; the point is to see what is inside it.",
        functions=("torch.pca_lowrank", "torch._lowrank.pca_lowrank"),
    )

    @staticmethod
    def reference(vectors: Tensor, n_components: int = 2) -> Tensor:
        return coordinates(vectors)[:, :n_components]

    @staticmethod
    def canonical(tensor: Tensor) -> Tensor:
        """Each column with the sign that makes its first entry positive, zeros aside."""
        first = (tensor.abs() > tensor.abs().amax(0) / 200).int().argmax(0, keepdim=True)
        return tensor.where(tensor.gather(0, first) >= 0, -tensor)

    @cases(
        points=4,
        advice="Signs aside, column j is each centred row's dot product with the j-th direction. "
        "Some decompositions return their directions as rows, and others as columns.",
    )
    def test_values(self, draw: Draw) -> Iterator[Case]:
        """Gives the coordinates along the principal components, up to sign"""
        yield Case(vectors=draw.of([[9, 4], [5, 7], [3, -4], [-1, -1]])).within(TOLERANCE)
        yield Case("three features", vectors=cloud(draw, 5, 3)).within(TOLERANCE)
        yield Case("four features", vectors=cloud(draw, draw.size(6, 12), 4)).within(TOLERANCE)

    @cases(advice="The result has `n_components` columns, the largest variance first.")
    def test_n_components(self, draw: Draw) -> Iterator[Case]:
        """Gives as many components as are asked for"""
        for n in (1, 3, 4):
            case = Case(f"n_components={n}", vectors=cloud(draw, 6, 4), n_components=n)
            yield case.within(TOLERANCE)

    @cases(
        advice="There may be any number of rows and of features, from 1 up. All of them count, so "
        "a sample or a low-rank estimate is not close enough."
    )
    def test_sizes(self, draw: Draw) -> Iterator[Case]:
        """Works for any number of rows and features"""
        for case in (
            Case("a single feature", vectors=draw.of([[1], [2], [6]]), n_components=1),
            Case("as many rows as features", vectors=cloud(draw, 4, 4)),
            Case("more features than rows", vectors=cloud(draw, 20, 40), n_components=3),
            Case("many rows", vectors=cloud(draw, 520, 3)),
        ):
            yield case.within(TOLERANCE)

    @cases(
        advice="Along a direction with no variance every coordinate is 0. Mind that n - 1 is 0 for "
        "a single row, and that rounding can leave a variance just below 0."
    )
    def test_no_variance(self, draw: Draw) -> Iterator[Case]:
        """Works when a component has no variance"""
        for case in (
            Case("rows on one line", vectors=draw.of([[4, 5], [1, 1], [7, 9]])),
            Case("rows that are all equal", vectors=draw.of([[1, 2], [1, 2]])),
            Case("a single row", vectors=draw.of([[1, 2]]), n_components=1),
            Case("as many components as rows", vectors=cloud(draw, 3, 5), n_components=3),
        ):
            yield case.within(TOLERANCE_AT_ZERO, float32_inside=True)


# Known mistakes


def first_of(columns: Callable[[Tensor], Tensor]) -> Any:
    """As many of these columns as are asked for."""
    return lambda vectors, n_components=2: columns(vectors)[:, :n_components]


def centred(x: Tensor) -> Tensor:
    return x - x.mean(0)


def directions(x: Tensor, center: bool = True) -> Tensor:
    return components(x, center)[2]


def signed_by_first_row(x: Tensor) -> Tensor:
    found = centred(x) @ directions(x)
    return found * found[0].sign()


TestPcaProject.mistakes = {
    "The rows are not centred, so the first component points at their mean and not along "
    "their spread.": first_of(lambda x: coordinates(x, center=False)),
    "The directions are right, but the rows are projected as they came, not centred.": (
        first_of(lambda x: x @ directions(x))
    ),
    "The rows are centred, but the directions are found from the rows as they came.": (
        first_of(lambda x: centred(x) @ directions(x, center=False))
    ),
    "Each row has its own mean taken off. Centring takes off the mean of all the rows.": (
        first_of(lambda x: coordinates(x - x.mean(1, keepdim=True), center=False))
    ),
    "One number is taken off all the entries. Each feature has its own mean.": (
        first_of(lambda x: coordinates(x - x.mean(), center=False))
    ),
    "These are the components of least variance. Eigenvalues often come smallest first.": (
        first_of(lambda x: coordinates(x).flip(1))
    ),
    "The components are right, but in reverse order. The largest variance comes first.": (
        lambda vectors, n_components=2: coordinates(vectors)[:, :n_components].flip(1)
    ),
    "The directions are taken from the columns of the SVD's Vh. They are its rows.": (
        first_of(lambda x: centred(x) @ torch.linalg.svd(centred(x)).Vh)
    ),
    "Every column has length 1, so the spread along each component is lost.": (
        first_of(lambda x: components(x)[0])
    ),
    "The columns are scaled by the squares of the singular values.": (
        first_of(lambda x: coordinates(x) * components(x)[1])
    ),
    "Each feature is divided by its spread first. The contract only centres them.": (
        first_of(lambda x: coordinates(x / x.std(0) if len(x) > 1 else x))
    ),
    "The features are standardised first. The contract only centres them.": (
        first_of(lambda x: coordinates(x / x.std(0, correction=0)))
    ),
    "Each column is multiplied by the sign of its first entry, and the sign of 0 is 0.": (
        first_of(signed_by_first_row)
    ),
    "These are the directions themselves, not the rows' coordinates along them.": (
        first_of(directions)
    ),
}
TestPcaProject.errors = {
    r"at least 2 dimensions|at least two-dimensional": "For a single feature, cov() returns a "
    "bare number, and not a 1 × 1 matrix.",
    r"(?i)complex": "eig() gives complex numbers, in no order. A covariance matrix is "
    "symmetric, and there is a real decomposition for those.",
}
