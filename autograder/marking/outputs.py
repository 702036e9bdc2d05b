"""Stands in for a reference that would give the answer away: the solution's recorded outputs."""

import hashlib
from functools import cached_property
from typing import Any

import numpy as np
import pytest
import torch

from autograder.book import Book, generated
from autograder.checking.case import Case
from autograder.checking.declaration import Declaration
from autograder.errors import WorkbookError
from autograder.marking.variants import Variant, solutions_for
from autograder.worker import wire
from autograder.worker.calls import How, Outcome
from autograder.worker.values import is_float_tensor, mapped, snapshot


def key_of(declaration: type[Declaration], case: Case) -> str:
    """Names a call by its inputs, rounded so that their last digits may differ between machines."""

    def spelled(value: Any) -> Any:
        if isinstance(value, torch.Tensor | np.ndarray):
            numbers = np.asarray(value, float)
            largest = np.abs(numbers[np.isfinite(numbers)]).max(initial=0)
            power = np.frexp(largest)[1] * (largest < 2**-12)  # or all tiny inputs would be one
            rounded = np.ldexp(numbers, -power).round(7) + 0.0
            name = hashlib.sha256(rounded.tobytes()).hexdigest()
            return rounded.shape, f"{name} {power}" if power else name
        return f"{value:.9g}" if isinstance(value, float) else value

    if "key" not in case.known:
        text = repr([declaration.subject, mapped(spelled, case.inputs)])
        case.known["key"] = hashlib.sha256(text.encode()).hexdigest()[:12]
    return case.known["key"]


class Outputs:
    def __init__(self, book: Book, id: str) -> None:
        self._book, self._exercise = book, book[id]
        self.may_run = False  # the solution, on other inputs than the public ones

    def __call__(
        self, declaration: type[Declaration], case: Case, float64: bool, backward: bool
    ) -> Outcome:
        key = f"{key_of(declaration, case)} {float64:d}{backward:d}"
        if key not in self.recorded and self.may_run:
            given = case if float64 else case.cast(torch.float32)
            made = self._solution.outcome(declaration, given, How(True, backward=backward))
            kept = {"output": snapshot(made["output"]), "gradients": made["gradients"]}
            self.recorded[key] = kept if float64 else mapped(_as(torch.float32), kept)
        if key in self.recorded:
            return mapped(_as(torch.float64), self.recorded[key])
        if case.group:
            raise WorkbookError(
                f"{self._exercise.outputs_file} does not fit the checks beside it. Copy both again "
                "from the assignment's zip, or, if you are their author, run: autograder stubs"
            )
        pytest.skip("this check runs once the other failures are mended.")

    @cached_property
    def recorded(self) -> dict[str, Outcome]:
        return wire.decode_reply(generated.read(self._exercise.outputs_file)[1])

    @cached_property
    def _solution(self) -> Variant:
        return Variant(solutions_for(self._book, self._exercise.id), self._exercise.id)


def _as(dtype: torch.dtype) -> Any:
    return lambda value: value.to(dtype) if is_float_tensor(value) else value
