"""`make_batch`: judged by which windows come up and how often, so any random numbers will do."""

from collections import Counter
from collections.abc import Iterator
from functools import partial
from itertools import pairwise
from typing import Any

import torch
from torch import Tensor

from autograder.checking import (
    Case,
    Draw,
    Failure,
    OnAnyDevice,
    TakesArrays,
    Trial,
    cases,
    clause,
    recorded,
)
from autograder.checking.explanation import Raised
from autograder.checks.lengths import LONG
from autograder.checks.text.batches import CALLS, batches_of, every_window, listed, rows_of, size_of

# A case's `shown` is only for the report, where it explains the expected rows.
SHOWN = "the different rows of many calls, sorted and repeated"
NO_ROOM = (
    "With the same arguments, some calls work and others raise or come up short. Some of the "
    "starts that are drawn leave no room for a window and its targets."
)


def sizes(make_batch: Any, tokens: Tensor, batch_size: int, seq_len: int, shown: str) -> list[int]:
    return [size_of(listed(make_batch(tokens, batch_size, seq_len))) for _ in range(CALLS)]


def drawn(make_batch: Any, n_tokens: int, batch_size: int, seq_len: int) -> list[list[Any]]:
    """The rows of two calls, on a text whose tokens count up from 0."""
    call = partial(make_batch, torch.arange(n_tokens), batch_size, seq_len)
    return [rows_of(batch) for batch in batches_of(call, 2)]


def starts_drawn(trial: Trial, n_tokens: int, batch_size: int, seq_len: int) -> list[list[Any]]:
    """Each input's first token, for two calls; or nothing, if other checks find them misshapen."""
    batches = trial.run(drawn, n_tokens, batch_size, seq_len)
    try:
        first, second = ([int(inputs[0]) for inputs, _ in rows] for rows in batches)
    except (TypeError, ValueError, LookupError, OverflowError):
        first = second = []
    if len(first) == len(second) == batch_size:
        return [first, second]
    if trial.works and not trial.misshapen:
        raise Failure(f"A batch of {batch_size} does not have {batch_size} rows of tokens.")
    return []


def check_shares(groups: list[int], n_groups: int, what: str) -> None:
    """A fair count is this far out less than once in 1e10 times."""
    counts, fair = Counter(groups), len(groups) / n_groups
    found = [counts[group] for group in range(n_groups)]
    if any(abs(count - fair) > 7 * (fair * (1 - 1 / n_groups)) ** 0.5 for count in found):
        failure = Failure(
            "Some starts are drawn more often than others. All have to be equally likely.",
            expected=[round(fair)] * n_groups,
            got=found,
        )
        raise failure.note(f"Those are the counts of {len(groups)} draws, for {what}.")


class TestMakeBatch(TakesArrays, OnAnyDevice):
    outputs = ("inputs", "targets")
    adapter = staticmethod(every_window)
    test_float64 = None  # there are no floats

    @recorded
    def reference(tokens: Tensor, batch_size: int, seq_len: int, shown: str) -> Any: ...

    @staticmethod
    def case(draw: Draw, about: str, n_tokens: int, batch_size: int, seq_len: int) -> Case:
        """The tokens rise by uneven steps, so sorted rows are in the order of the text."""
        tokens = 10 + (2 + draw.ids(9, n_tokens)).cumsum(0)
        return Case(about, tokens=tokens, batch_size=batch_size, seq_len=seq_len, shown=SHOWN)

    @cases(points=5, advice="Every window that has targets comes up, and no other.")
    def test_values(self, draw: Draw) -> Iterator[Case]:
        """Draws every window, with its targets one step on"""
        yield Case(tokens=torch.tensor([1, 3, 4, 7, 9]), batch_size=3, seq_len=2, shown=SHOWN)
        yield self.case(draw, "", n_tokens=6, batch_size=3, seq_len=3)
        yield self.case(draw, "", n_tokens=5, batch_size=3, seq_len=2)

    @cases(advice="Rows may repeat, so one window is enough for a batch of any size.")
    def test_few_windows(self, draw: Draw) -> Iterator[Case]:
        """Fills a batch that has more rows than the text has windows"""
        yield self.case(draw, "more rows than windows", n_tokens=5, batch_size=5, seq_len=2)
        yield self.case(draw, "room for one window only", n_tokens=4, batch_size=2, seq_len=3)

    @cases(
        advice="The results are (batch_size, seq_len) at any size, and hold the ids as they are."
    )
    def test_edges(self, draw: Draw) -> Iterator[Case]:
        """Works at size 1, and for any ids"""
        yield self.case(draw, "a single token", n_tokens=2, batch_size=1, seq_len=1)
        yield self.case(draw, "windows of one token", n_tokens=4, batch_size=3, seq_len=1)
        tokens = torch.tensor([5, 0, 5, 2**24 + 1, 0])
        yield Case("large and repeated ids", tokens=tokens, batch_size=3, seq_len=2, shown=SHOWN)

    @clause("room", 2)
    def test_room(self, trial: Trial) -> None:
        """Never draws a start that is too near the end"""
        trial.require_running()
        for case in trial.returned(trial.every_case()):
            try:
                is_steady = len(set(trial.run(sizes, *case.arguments.values(), case=case))) == 1
            except Raised as error:
                raise error.because(NO_ROOM) from None
            if not is_steady:
                raise Failure(NO_ROOM, case)

    @clause("random", 2, fresh=False)
    def test_random(self, trial: Trial) -> None:
        """Draws each row's start on its own, and afresh in each call"""
        if not (calls := starts_drawn(trial, LONG, 400, 4)):
            return
        starts, again = calls
        if starts == again:
            raise Failure("Two calls give the very same batch. Each has to draw afresh.")
        if len(set(starts)) == 1:
            raise Failure("All the rows of a batch are the same. Each needs a draw of its own.")
        if sum(before < after for before, after in pairwise(starts)) > 300:
            raise Failure("The rows of a batch follow the text's order. Each is drawn on its own.")
        if len(set(starts)) == len(starts):  # by chance, less than once in 1e30 times
            raise Failure("No start is ever drawn twice in a batch. Each is drawn on its own.")

    @clause("uniform", 1, fresh=False)
    def test_uniform(self, trial: Trial) -> None:
        """Draws every start equally often"""
        trial.require_working()
        try:
            few = starts_drawn(trial, 5, 600, 2)
        except Failure:
            self.test_room(trial)
            trial.expect_group("few_windows")
            raise
        # One draw for a whole batch is the fault of another check.
        if few and len(set(few[0])) > 1:
            check_shares(few[0] + few[1], 3, "the 3 starts of a short text")
        if (many := starts_drawn(trial, LONG, 400, 4)) and 1 < len(set(many[0])) < 400:
            check_shares([4 * start // LONG for start in many[0]], 4, "each quarter of a long text")

    @clause("too_short", 1, fresh=False)
    def test_too_short(self, trial: Trial) -> None:
        """Raises ValueError if the text is too short"""
        for about, n_tokens in (("a text shorter than a window", 2), ("no room for a target", 4)):
            trial.expect_error(self.case(Draw(about), about, n_tokens, 2, 4), ValueError)
