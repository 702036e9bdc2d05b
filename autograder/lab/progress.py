"""A training run's progress bar."""

import math
from collections.abc import Callable, Iterator
from contextlib import contextmanager

from rich.progress import Progress, TextColumn


@contextmanager
def training_bar(steps: int, done: int = 0) -> Iterator[Callable[[float], None]]:
    """Gives a function to call with each step's loss. It raises if that is no number."""
    columns = (*Progress.get_default_columns(), TextColumn("{task.fields[loss]}"))
    with Progress(*columns, transient=True) as progress:  # a run may end early, with all learned
        bar = progress.add_task("Training", total=steps, completed=done, loss="")

        def advance(loss: float) -> None:
            if not math.isfinite(loss):
                step = progress.tasks[bar].completed + 1
                raise ArithmeticError(f"the loss is {loss} at step {step}")
            progress.update(bar, advance=1, loss=f"loss {loss:.3f}")

        yield advance
