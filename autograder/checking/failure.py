"""A failed check, laid out for a student: what went in, what came out, and why."""

import math
import textwrap
import traceback
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any, Self

import numpy as np
import pytest
import torch
from torch import Tensor

from autograder.checking.case import Case
from autograder.errors import WorkbookError
from autograder.worker.wire import Opaque

ROW_WIDTH = 62
PRINTED_LINES = 4


class Failure(pytest.fail.Exception):  # type: ignore[name-defined]
    """Raise it to fail a check. `rows` are shown above the cause, after the case's inputs."""

    def __init__(
        self, cause: str, case: Case | None = None, /, *, named: bool = True, **rows: Any
    ) -> None:
        super().__init__(pytrace=False)
        self.cause, self.case, self.named, self.rows = cause, case, named, rows
        self.notes: list[str] = []  # sentences before the cause
        self.printed = ""
        self.key: object = cause if named else None  # failures with one key are one mistake
        self.in_values = False  # type, shape and dtype are right
        self.matched = False  # the outputs are a known mistake's
        self.waits = False  # for the answer to be right on ordinary inputs
        self.request: Any = None  # what to run again in a debugger

    def on(self, case: Case | None) -> Self:
        """Show the case's inputs, unless it has its own."""
        self.case = self.case or case
        return self

    def note(self, sentence: str) -> Self:
        """Add a sentence before the cause."""
        if sentence not in self.notes:
            self.notes.append(sentence)
        return self

    def because(self, cause: str, named: bool = True) -> Self:
        """Name the cause; or if not `named`, give a rule that may help to find it."""
        self.cause, self.named = cause, named
        return self

    def explained_by(self, cause: str) -> "Failure":
        """The same rows, with this cause in place of all that was guessed."""
        other = Failure(cause, self.case, **self.rows)
        other.notes = self.notes[:1] if "line" in self.rows else []  # an error's own words
        other.printed = self.printed
        return other

    def __str__(self) -> str:
        rows = [*_input_rows(self.case), *self.rows.items()]
        width = max([len("expected"), *(len(label) for label, _ in rows)]) + 2
        margin = "\n" + " " * width
        lines = [label.ljust(width) + show(value).replace("\n", margin) for label, value in rows]
        lines += [*self.notes, self.cause]
        if printed := self.printed.strip().splitlines():
            more = ["..."] * (len(printed) > PRINTED_LINES)
            lines.append("Your code printed:")
            lines += [f"  | {clip(line, 70)}" for line in printed[:PRINTED_LINES] + more]
        return "\n".join(lines)

    __repr__ = __str__


class NoVerdict(WorkbookError):
    """A check, a reference or the simulated device went wrong, which is never the answer's mark."""

    def __init__(self, where: object, trace: str) -> None:
        super().__init__(
            f"There is no verdict, because of a fault in {where} and not in the answer. Its "
            f"author can mend it from this:\n{trace.rstrip()}"
        )

    def __reduce__(self) -> tuple[type, tuple]:
        return WorkbookError, self.args


@contextmanager
def ours(where: object) -> Iterator[None]:
    """An exception in this block gives no verdict."""
    try:
        yield
    except WorkbookError:
        raise
    except (Exception, SystemExit) as error:
        raise NoVerdict(where, "".join(traceback.format_exception(error, limit=-6))) from error


class Text(str):
    """A row's value that is shown as it is, with no quotes."""


def show(value: Any, decimals: int = 4) -> str:
    """A value on one line: in full if it fits, or else its shape."""
    if isinstance(value, Text):
        return value
    if isinstance(value, Tensor | np.ndarray):
        if math.prod(value.shape) <= 24 and len(text := numerals(value, decimals)) <= ROW_WIDTH:
            return text
        return f"shape {tuple(value.shape)}"
    return value.kind if isinstance(value, Opaque) else clip(repr(value), ROW_WIDTH)


def describe(value: Any) -> str:
    """What kind of thing a value is."""
    if isinstance(value, np.ndarray) and not value.shape:
        return f"NumPy {value.dtype}"
    if isinstance(value, Tensor | np.ndarray):
        kind = "tensor" if isinstance(value, Tensor) else "NumPy array"
        return f"{dtype_name(value.dtype)} {kind} of shape {tuple(value.shape)}"
    if isinstance(value, tuple | list):
        return f"{type(value).__name__} of {len(value)}"
    return value.kind if isinstance(value, Opaque) else type(value).__name__.removesuffix("Type")


def dtype_name(dtype: Any) -> str:
    return str(dtype).removeprefix("torch.")


def side_by_side(expected: Tensor, got: Tensor, wrong: Tensor) -> dict[str, Text]:
    """Rows for two tensors of one shape: whole if they fit, or else from where they differ."""
    index, rows = wrong.nonzero()[0].tolist(), {}
    gap = (expected.double() - got.double())[tuple(index)].abs().item()
    decimals = min(max(4, 1 - math.floor(math.log10(gap))), 14) if 0 < gap < math.inf else 4
    places: list[list[Any]] = [index[:depth] for depth in range(len(index))]
    places += [[*index[:-1], slice(index[-1], index[-1] + 4)]] if index else []
    for place in (*places, index):
        shown = [show(tensor[tuple(place)], decimals) for tensor in (expected, got)]
        if not any("shape" in text for text in shown):
            break
    if place:
        steps = [f"{at.start}:{at.stop}" if isinstance(at, slice) else str(at) for at in place]
        rows["at index"] = Text(f"[{', '.join(steps)}]")
    return rows | {"expected": Text(shown[0]), "got": Text(shown[1])}


def clip(text: str, width: int) -> str:
    return text if len(text) <= width else f"{text[: width - 3]}..."


def numerals(array: Tensor | np.ndarray, decimals: int = 4) -> str:
    def spell(item: Any) -> str:
        if isinstance(item, list):
            return f"[{', '.join(map(spell, item))}]"
        if not isinstance(item, float) or not math.isfinite(item):
            return str(item)
        if item and not 10**-decimals <= abs(item) < 1e7:
            return f"{item:.1e}"
        return f"{item + 0:.{decimals}f}".rstrip("0")

    return spell(array.tolist())


def _input_rows(case: Case | None) -> list[tuple[str, Any]]:
    if not case:
        return []
    rows = list(case.arguments.items())
    if case.settings:
        settings = ", ".join(f"{name}={value!r}" for name, value in case.settings.items())
        rows.insert(0, ("module", Text(textwrap.fill(settings, ROW_WIDTH, break_long_words=False))))
    if len(case.weights) <= 3 and sum(map(torch.numel, case.weights.values())) <= 24:
        rows += case.weights.items()
    return rows
