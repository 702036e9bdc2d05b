"""For an appeal: every failure with its whole input, hidden ones too. No student may get this."""

import re
from dataclasses import replace
from typing import Any

import numpy as np
from torch import Tensor

from autograder.checking.case import Case
from autograder.checking.failure import Failure, Text, clip, dtype_name, numerals
from autograder.checking.verdicts import Verdict
from autograder.marking.account import Account, clause_of
from autograder.report import CheckResult

_NUMBERS_SHOWN = 400  # of an argument; a larger one is shown by its corners
_WEIGHTS_SHOWN = 50


def failures_in_full(account: Account, secret: list[Verdict]) -> list[CheckResult]:
    """A public check that fails is not shown failing again on fresh inputs."""
    public = [each for each in account.verdicts if each.failure]
    failed = {each.check for each in public}
    hidden = [each for each in secret if each.check not in failed]
    entries = []
    for verdicts, is_hidden in (public, False), (hidden, True):
        for check, failure, _ in verdicts:
            if failure and not (is_hidden and failure.waits):
                entry = CheckResult(check.label, "failed", _in_full(failure), clause_of(check))
                entries.append(replace(entry, hidden=is_hidden))
    return entries


def _in_full(failure: Failure) -> str:
    whole = Failure(failure.cause)
    whole.rows = _inputs(failure.case) if failure.case else {}
    whole.rows |= {label: _spelled(row, _NUMBERS_SHOWN) for label, row in failure.rows.items()}
    whole.notes, whole.printed = failure.notes, failure.printed
    return str(whole)


def _inputs(case: Case) -> dict[str, Any]:
    settings = ", ".join(f"{name}={value!r}" for name, value in (case.settings or {}).items())
    rows = {"module": Text(settings)} if settings else {}
    rows |= {name: _spelled(value, _NUMBERS_SHOWN) for name, value in case.arguments.items()}
    return rows | {name: _spelled(value, _WEIGHTS_SHOWN) for name, value in case.weights.items()}


def _spelled(value: Any, limit: int) -> Text:
    if isinstance(value, Text):
        return value
    if not isinstance(value, Tensor | np.ndarray):
        return Text(clip(repr(value), 10 * limit))
    array = np.array(value.tolist())
    if 0 < array.size <= 8:
        return Text(numerals(array))
    text = np.array2string(array, 64, 4, True, ", ", threshold=limit, edgeitems=2)
    kind = "" if array.dtype == float else f", {dtype_name(value.dtype)}"
    return Text(f"shape {tuple(value.shape)}{kind}\n" + re.sub(r"\n+", "\n", text))
