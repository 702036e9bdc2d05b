"""Holds a plain value (bytes, text, or lists, tuples, sets and dicts) against the expected one."""

from collections.abc import Iterator
from typing import Any

import torch

from autograder.checking import comparison
from autograder.checking.case import Case
from autograder.checking.failure import Failure, Text, describe

_SEQUENCES = (list, tuple)


def wrong_form(got: Any, expected: Any, lenient: bool) -> Failure | None:
    """The first part of a wrong type. If `lenient`, a tuple does for a list, and the reverse."""
    for at, theirs, ours in _pairs(got, expected):
        alike = lenient and isinstance(theirs, _SEQUENCES) and isinstance(ours, _SEQUENCES)
        if type(theirs) is type(ours) or alike or {type(theirs), type(ours)} == {int, float}:
            continue
        failure = comparison.wrong_type(theirs, describe(ours).partition(" of ")[0])
        if at:
            cause = f"The result's {at} is: {describe(theirs)}. It should be: {describe(ours)}."
            return Failure(cause, expected=expected, got=got)
        return failure
    return None


def wrong_values(got: Any, expected: Any, case: Case, float64: bool = False) -> Failure | None:
    """The first part that differs. Floats and tensors in it get the usual tolerance."""
    for at, theirs, ours in _pairs(got, expected):
        if cause := _difference(theirs, ours, case, float64):
            rows = {"at": Text(at)} if at else {}
            failure = Failure(cause, named=False, **rows, expected=ours, got=theirs)
            failure.in_values = True
            return failure
    return None


def _difference(got: Any, expected: Any, case: Case, float64: bool) -> str:
    if type(got) is int and type(expected) is int and got == expected:  # spares two tensors
        return ""
    theirs, ours = comparison.numbers(got), comparison.numbers(expected)
    if ours is not None and theirs is not None and theirs.shape == ours.shape:
        same = comparison.agree(theirs, ours, comparison.tolerance(case, ours, float64))
    elif isinstance(expected, _SEQUENCES) and isinstance(got, _SEQUENCES):
        short = len(got) != len(expected)
        return f"Its length is {len(got)}, and should be {len(expected)}." if short else ""
    elif isinstance(expected, dict) and isinstance(got, dict):
        return "" if got.keys() == expected.keys() else "The keys differ."
    else:
        same = ours is None and not torch.is_tensor(got) and theirs is None and got == expected
    return "" if same else "The value differs."


def _pairs(got: Any, expected: Any, at: str = "") -> Iterator[tuple[str, Any, Any]]:
    """The two values, and then each pair of parts that both have, with its index."""
    yield at, got, expected
    keys: Any = ()
    if isinstance(expected, _SEQUENCES) and isinstance(got, _SEQUENCES):
        keys = range(min(len(got), len(expected)))
    elif isinstance(expected, dict) and isinstance(got, dict):
        keys = [key for key in expected if key in got]
    for key in keys:
        yield from _pairs(got[key], expected[key], f"{at}[{key!r}]")
