"""What an answer has to give on one case, made ready once to hold many outputs against."""

from functools import cached_property
from typing import Any

import torch

from autograder.checking import comparison, plain
from autograder.checking.case import Case
from autograder.checking.declaration import Declaration
from autograder.checking.failure import Failure, Text


class Target:
    def __init__(self, declaration: type[Declaration], case: Case, float64: bool) -> None:
        self._declaration, self._case, self._float64 = declaration, case, float64
        self._dtype = torch.float64 if float64 else torch.float32
        self._names = declaration.outputs
        self._parts = self._split(declaration.expected(case, float64)["output"])
        self._numbers = [comparison.numbers(part) for part in self._parts]
        self._bands = {}  # by the index of each part that is made of numbers
        for index, part in enumerate(self._numbers):
            if part is not None:
                part = declaration.canonical(part)
                self._bands[index] = comparison.Band(
                    part, comparison.tolerance(case, part, float64)
                )

    @classmethod
    def of(cls, declaration: type[Declaration], case: Case, float64: bool = False) -> "Target":
        if (cls, float64) not in case.known:
            case.known[cls, float64] = cls(declaration, case, float64)
        return case.known[cls, float64]

    def wrong_form(self, got: Any, lenient: bool = False) -> Failure | None:
        """What is wrong with the type, shape or dtype. If `lenient`, only what hides the values."""
        count = len(self._names)
        if count > 1 and not (isinstance(got, (tuple, list)) and len(got) == count):
            return comparison.wrong_type(got, f"tuple ({', '.join(self._names)})")
        for index, (theirs, ours) in enumerate(zip(self._split(got), self._parts, strict=True)):
            if index in self._bands:
                failure = comparison.wrong_form(theirs, ours, self._dtype, lenient)
            else:
                failure = plain.wrong_form(theirs, ours, lenient)
            if failure:
                return self._in_part(index, failure)
        return None

    def wrong_output(self, got: Any, lenient: bool) -> Failure | None:
        """What is wrong with the form, or else with the values."""
        if failure := self.wrong_form(got, lenient):
            return failure
        for index, part in enumerate(self._split(got)):
            theirs, ours = comparison.numbers(part), self._numbers[index]
            if theirs is None or ours is None:
                failure = plain.wrong_values(part, self._parts[index], self._case, self._float64)
            else:
                theirs = self._declaration.canonical(comparison.shaped_like(ours, theirs))
                failure = comparison.wrong_values(theirs, self._bands[index])
            if failure:
                return self._in_part(index, failure)
        return None

    def wrong_gradients(self, got: dict[str, Any]) -> Failure | None:
        return comparison.wrong_gradients(got, self._gradient_bands)

    @cached_property
    def _gradient_bands(self) -> dict[str, comparison.Band]:
        expected = self._declaration.expected(self._case, self._float64, backward=True)
        return comparison.gradient_bands(self._case, expected["gradients"], self._float64)

    def _split(self, output: Any) -> list[Any]:
        return list(output) if len(self._names) > 1 else [output]

    def _in_part(self, index: int, failure: Failure) -> Failure:
        if len(self._names) > 1:
            failure.rows = {"result": Text(self._names[index]), **failure.rows}
        return failure
