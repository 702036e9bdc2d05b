"""What an answer has to give on one case, made ready once to hold many outputs against."""

from functools import cached_property
from typing import Any

import torch

from autograder.checking import comparison
from autograder.checking.case import Case
from autograder.checking.declaration import Declaration
from autograder.checking.failure import Failure, Text
from autograder.worker.values import parts


class Target:
    def __init__(self, contract: type[Declaration], case: Case, float64: bool) -> None:
        self._contract, self._case, self._float64 = contract, case, float64
        self._dtype = torch.float64 if float64 else torch.float32
        self._names = contract.outputs
        self._output = contract.expected(case, float64)["output"]
        self._numbers = [torch.as_tensor(comparison.numbers(part)) for part in parts(self._output)]
        self._bands = [
            comparison.Band(part, comparison.tolerance(case, part, float64))
            for part in map(contract.canonical, self._numbers)
        ]

    @classmethod
    def of(cls, contract: type[Declaration], case: Case, float64: bool = False) -> "Target":
        if (cls, float64) not in case.known:
            case.known[cls, float64] = cls(contract, case, float64)
        return case.known[cls, float64]

    def wrong_form(self, got: Any, lenient: bool = False) -> Failure | None:
        """What is wrong with the type, shape or dtype. If `lenient`, only what hides the values."""
        if len(self._names) == 1:
            return comparison.wrong_form(got, self._output, self._dtype, lenient)
        if not isinstance(got, (tuple, list)) or len(got) != len(self._names):
            return comparison.wrong_type(got, f"tuple ({', '.join(self._names)})")
        for index, part in enumerate(got):
            if failure := comparison.wrong_form(part, self._output[index], self._dtype, lenient):
                return self._in_part(index, failure)
        return None

    def wrong_output(self, got: Any, lenient: bool) -> Failure | None:
        """What is wrong with the form, or else with the values."""
        if failure := self.wrong_form(got, lenient):
            return failure
        for index, part in enumerate(parts(got)):
            theirs = comparison.numbers(part)
            assert theirs is not None
            if lenient:
                theirs = theirs.reshape(self._numbers[index].shape)
            theirs = self._contract.canonical(theirs)
            if failure := comparison.wrong_values(theirs, self._bands[index]):
                return self._in_part(index, failure)
        return None

    def wrong_gradients(self, got: dict[str, Any]) -> Failure | None:
        return comparison.wrong_gradients(got, self._gradient_bands)

    @cached_property
    def _gradient_bands(self) -> dict[str, comparison.Band]:
        expected = self._contract.expected(self._case, self._float64, backward=True)["gradients"]
        return comparison.gradient_bands(self._case, expected, self._float64)

    def _in_part(self, index: int, failure: Failure) -> Failure:
        if len(self._names) > 1:
            failure.rows = {"result": Text(self._names[index]), **failure.rows}
        return failure
