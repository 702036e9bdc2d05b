"""Turns many random batches into one that every right answer shares. It runs in the worker."""

from collections.abc import Callable
from contextlib import suppress
from functools import partial
from itertools import cycle, islice
from typing import Any

import numpy as np
from torch import Tensor

# With 3 windows and batches of 3 or more, one is missed by chance less than once in 1e12 times.
CALLS = 24
TRIES = 100


def batches_of(call: Callable[[], Any], wanted: int) -> list[Any]:
    """Raises only if every try does. A call that fails now and then has a check of its own."""
    batches: list[Any] = []
    for _ in range(TRIES):
        with suppress(Exception):
            batches.append(call())
        if len(batches) == wanted:
            break
    return batches or [call()]


def listed(value: Any) -> Any:
    if isinstance(value, list | tuple):
        return [listed(each) for each in value]
    return value.tolist() if isinstance(value, Tensor | np.ndarray) else value


def rows_of(batch: Any) -> list[tuple[Any, Any]]:
    """Each row of the inputs with its targets. None, if the batch is not made that way."""
    match listed(batch):
        case [list(inputs), list(targets)] if len(inputs) == len(targets):
            return list(zip(inputs, targets, strict=True))
    return []


def size_of(value: Any) -> int:
    return sum(map(size_of, value)) if isinstance(value, list | tuple) else 1


def every_window(make_batch: Any, tokens: Tensor, batch_size: int, seq_len: int, shown: str) -> Any:
    """A batch of the answer's own form, filled with the different rows of many calls, in order."""
    first, *others = batches_of(partial(make_batch, tokens, batch_size, seq_len), CALLS)
    if not (own := rows_of(first)):
        return first
    rows = own + [row for batch in others for row in rows_of(batch)]
    if rows == own * CALLS:  # a fixed seed has a check of its own too
        with suppress(Exception):
            rows += rows_of(make_batch(tokens, CALLS * 3, seq_len))
    distinct = {repr(row): row for row in rows}
    full = max(map(size_of, distinct.values()))
    whole = [row for _, row in sorted(distinct.items()) if size_of(row) == full]
    columns = zip(*islice(cycle(whole), len(own)), strict=True)
    return tuple(map(_in_form_of, first, map(list, columns)))


def _in_form_of(original: Any, values: list[Any]) -> Any:
    if isinstance(original, Tensor):
        return original.new_tensor(values)
    return np.array(values) if isinstance(original, np.ndarray) else values
