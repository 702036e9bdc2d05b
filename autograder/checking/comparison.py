"""Holds a result against the expected one, and says in what way they differ."""

from functools import cached_property
from typing import Any

import numpy as np
import torch
from torch import Tensor

from autograder.checking.case import Case
from autograder.checking.failure import Failure, Text, describe, dtype_name, side_by_side

# A result is a few dozen roundings from its inputs, each of one epsilon of the largest number in
# play. 256 epsilons leave room for any order of the same arithmetic.
FLOAT32_TOLERANCE = 256 * torch.finfo(torch.float32).eps
# Float64 is held to 1e-10: far above its own rounding (2e-16), far below float32's (6e-8).
FLOAT64_FACTOR = 2.0**-18

_NO_GRADIENT = (
    "The values are right, but no gradient reaches `{}`. Autograd follows only torch's own "
    "operations, and stops at .data, .detach(), .item(), no_grad and torch.tensor(...)."
)
_WRONG_GRADIENT = "The values are right, but the gradient is not."
_INFINITE_GRADIENT = (
    "The values are right, but the gradient is not finite. The backward pass goes through every "
    "step, so each needs a finite value and slope, even one that the result hides."
)


def tolerance(case: Case, expected: Tensor, float64: bool = False, gradient: bool = False) -> Any:
    """The error allowed in each entry."""
    if not expected.is_floating_point():
        return 0
    scale = max(1.0, expected.nan_to_num(0, 0, 0).abs().max().item() if expected.numel() else 0)
    allowed: Any = FLOAT32_TOLERANCE * scale
    if case.tolerance is not None:
        allowed = max(allowed, float(case.tolerance) * scale) if gradient else case.tolerance
    return allowed * FLOAT64_FACTOR if float64 and not case.float32_inside else allowed


def numbers(value: Any) -> Tensor | None:
    """The value as a tensor, if it is made of real numbers."""
    if isinstance(value, Tensor):
        return None if value.is_complex() else value
    if isinstance(value, float):
        return torch.tensor(value, dtype=torch.float64)
    if isinstance(value, np.ndarray) or (isinstance(value, int) and abs(value) < 2**63):
        return numbers(torch.as_tensor(value))
    return None


def _array(tensor: Tensor) -> np.ndarray:
    """On a few numbers, NumPy is several times as quick as torch."""
    try:
        return tensor.numpy()
    except (TypeError, RuntimeError):  # it is in bfloat16, or is part of a graph
        return tensor.double().numpy(force=True)


class Band:
    """The values that count as `expected`, worked out once to hold many results against."""

    def __init__(self, expected: Tensor, allowed: Any) -> None:
        self.expected, self.allowed = expected, allowed
        self._low = self._high = _array(expected)
        if expected.is_floating_point():
            middle, width = self._low.astype(float), np.asarray(allowed)
            self._low, self._high = middle - width, middle + width

    def covers(self, got: Tensor) -> np.ndarray:
        """Which entries are right. An infinity is right only as itself, and NaN never is."""
        theirs = _array(got)
        if self._low is self._high:
            return theirs == self._low
        return (self._low <= theirs) & (theirs <= self._high)


def agree(got: Tensor, expected: Tensor, allowed: Any, equal_nan: bool = False) -> bool:
    right = Band(expected, allowed).covers(got)
    if equal_nan:
        right = right | (np.isnan(_array(got)) & np.isnan(_array(expected)))
    return bool(right.all())


def wrong_form(got: Any, expected: Any, dtype: torch.dtype, lenient: bool) -> Failure | None:
    """What is wrong with the type, shape or dtype. If `lenient`, only what hides the values."""
    theirs, ours = numbers(got), numbers(expected)
    if ours is None or theirs is None or (type(got) is not type(expected) and not lenient):
        kinds = {Tensor: "torch tensor", np.ndarray: "NumPy array"}
        return wrong_type(got, kinds.get(type(expected), f"Python {describe(expected)}"))
    if theirs.shape != ours.shape and not (lenient and _squeezed(theirs) == _squeezed(ours)):
        rows = {"expected": Text(f"shape {tuple(ours.shape)}")}
        rows["got"] = Text(f"shape {tuple(theirs.shape)}")
        failure = Failure(_how_shapes_differ(theirs, ours), named=False, **rows)
        failure.key = failure.cause
        return failure
    dtype = dtype if ours.is_floating_point() else ours.dtype
    if theirs.dtype != dtype and hasattr(got, "dtype") and not lenient:
        found, needed = dtype_name(theirs.dtype), dtype_name(dtype)
        return Failure(f"The result is {found}, and must be {needed}.")
    return None


def wrong_type(got: Any, needed: str) -> Failure:
    cause = f"The contract asks for a {needed}, and your code returned: {describe(got)}."
    if got is None:
        cause = f"Your code returned None instead of a {needed}. Only `return` gives a result."
    return Failure(cause)


def wrong_values(got: Tensor, band: Band) -> Failure | None:
    right = band.covers(got := shaped_like(band.expected, got))
    return None if np.count_nonzero(right) == right.size else _WrongValues(got, band, right)


def shaped_like(expected: Tensor, got: Tensor) -> Tensor:
    return got if got.shape == expected.shape else got.reshape(expected.shape)


class _WrongValues(Failure):
    """Few of these are ever shown, so their words wait until they are read."""

    def __init__(self, got: Tensor, band: Band, right: np.ndarray) -> None:
        super().__init__("", named=False)
        del self.cause, self.rows
        self.in_values = True
        self._got, self._band, self._wrong = got, band, ~torch.as_tensor(right)

    @cached_property
    def cause(self) -> str:  # type: ignore[override]
        expected = self._band.expected.double()
        return _pattern(self._got.double(), expected, self._wrong, self._band.allowed)

    @cached_property
    def rows(self) -> dict[str, Any]:  # type: ignore[override]
        return side_by_side(self._band.expected, self._got, self._wrong)


def gradient_bands(
    case: Case, expected: dict[str, Tensor | None], float64: bool = False
) -> dict[str, Band]:
    return {
        name: Band(ours, tolerance(case, ours, float64, gradient=True))
        for name, ours in expected.items()
        if ours is not None
    }


def wrong_gradients(got: dict[str, Any], bands: dict[str, Band]) -> Failure | None:
    for name, band in bands.items():
        if (theirs := numbers(got.get(name))) is None:
            if band.expected.abs().max() <= band.allowed:
                continue
            return Failure(_NO_GRADIENT.format(name))
        if failure := wrong_values(theirs, band):
            failure.rows = {"gradient": Text(f"of {name}"), **failure.rows}
            failure.cause = _WRONG_GRADIENT if theirs.isfinite().all() else _INFINITE_GRADIENT
            return failure
    return None


def _pattern(got: Tensor, expected: Tensor, wrong: Tensor, allowed: Any) -> str:
    """A plain fact about how the values differ."""

    def same(one: Tensor, other: Tensor) -> bool:
        return agree(one, other, torch.as_tensor(allowed).max())

    if got.isnan().any():
        return "The result holds NaN. One NaN spreads to all that is computed from it."
    if got[wrong].isinf().any():
        return "The result holds infinities that the expected one does not."
    if not got.any() and got.numel() > 1:
        return "Every value is zero."
    gap = (got - expected)[wrong].abs().max()
    if gap < 1e-3 * expected.abs().max():
        return f"The values are close, but off by up to {gap:.1e}: more than rounding explains."
    if got.dim() > 1 and got.mT.shape == got.shape and same(got.mT, expected):
        return "On this input the result is the expected one, transposed."
    if len(expected[expected != 0].unique()) > 1:
        factor = (got * expected).sum() / expected.square().sum()
        if same(got / factor, expected):
            return f"On this input every value is {factor:.4g} times the expected one."
        if same(got - (shift := (got - expected).mean()), expected):
            return f"On this input every value is off by the same amount, {shift:+.4g}."
        if same(got.flatten().sort().values, expected.flatten().sort().values):
            return "These are the right numbers, but in the wrong places."
    if got.numel() == 1:
        return "The value differs."
    return f"{wrong.sum()} of the {wrong.numel()} values differ{_where(wrong)}."


def _where(wrong: Tensor) -> str:
    for axis, name in ((-1, "column"), (-2, "row"))[: wrong.dim()]:
        hit = (
            wrong.movedim(axis, 0).reshape(wrong.size(axis), -1).any(1).nonzero().flatten().tolist()
        )
        if len(hit) == wrong.size(axis):
            continue
        if len(hit) == 1:
            return f", all in {name} {hit[0]}"
        if len({index % 2 for index in hit}) == 1:
            return f", all in {'odd' if hit[0] % 2 else 'even'} {name}s"
        if hit[0] > 0:
            return f", from {name} {hit[0]} on"
    return ""


def _squeezed(tensor: Tensor) -> list[int]:
    return [size for size in tensor.shape if size != 1]


def _how_shapes_differ(got: Tensor, expected: Tensor) -> str:
    if _squeezed(got) == _squeezed(expected) and got.dim() < expected.dim():
        return "An axis of size 1 is missing."
    if _squeezed(got) == _squeezed(expected) and got.dim() > expected.dim():
        return "The result has an extra axis of size 1."
    if sorted(got.shape) == sorted(expected.shape):
        return "The axes have the right sizes, but in the wrong order."
    if got.dim() != expected.dim():
        return f"The result has {got.dim()} axes, and should have {expected.dim()}."
    axis = next(axis for axis, size in enumerate(got.shape) if size != expected.size(axis))
    return f"Axis {axis} has size {got.size(axis)}, and should have {expected.size(axis)}."
