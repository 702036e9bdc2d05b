"""What one answer does on each case. The worker is asked once, for many cases at a time."""

from collections.abc import Callable, Iterable, Sequence
from functools import lru_cache
from itertools import groupby
from typing import Any

from autograder.checking.answer import PATIENCE, Answer
from autograder.checking.case import Case
from autograder.checking.declaration import ORDINARY, Declaration
from autograder.checking.explanation import Died
from autograder.checking.failure import Failure
from autograder.worker.calls import PLAINLY, Call, How, perform
from autograder.worker.wire import Batch, Request

Outcome = dict[str, Any]  # `output`, `gradients`, `devices`, `modified` and `printed`
Step = tuple[Case, How]


class Outcomes:
    def __init__(self, contract: type[Declaration], answer: Answer) -> None:
        self.contract, self.answer = contract, answer
        self._known: dict[Step, Outcome | Failure] = {}
        self._deaths: dict[str, Died] = {}  # by group, whose other cases are then not tried

    def of(self, case: Case, how: How) -> Outcome | Failure:
        if (case, how) not in self._known:
            self.fetch([case], how)
        if (case, how) not in self._known:  # it was not run, since one like it killed the worker
            return self._deaths[case.group]
        return self._known[case, how]

    def fetch(self, cases: Iterable[Case], how: How) -> None:
        """Run those of the cases that have not been run, each on a fresh import."""
        new = [case for case in dict.fromkeys(cases) if (case, how) not in self._known]
        for large, neighbours in groupby(new, self.contract.is_large):
            if alive := [case for case in neighbours if case.group not in self._deaths]:
                batch = _apart(self.contract.call, how, *alive)
                results = self.answer.run_each(batch, PATIENCE if large else 1)
                for case, (result, printed) in zip(alive, results, strict=False):
                    self._note(case, how, result, printed)

    def in_a_row(self, steps: Sequence[Step]) -> list[Outcome]:
        """Make several calls, with nothing reset between them."""
        [(result, _)] = self.answer.run_each(_together(self.contract.call, *steps), PATIENCE)
        if isinstance(result, Failure):
            raise result.on(steps[-1][0])
        return result

    def _note(self, case: Case, how: How, result: list[Outcome] | Failure, printed: str) -> None:
        if not isinstance(result, Failure):
            self._known[case, how] = {**result[0], "printed": printed}
            return
        self._known[case, how] = result.on(case)
        if isinstance(result, Died) and how == PLAINLY and case.group not in (ORDINARY, ""):
            self._deaths[case.group] = result


# Most submissions are asked the same things, so the messages are kept.
@lru_cache(maxsize=1024)
def _apart(call: Callable[..., Call], how: How, *cases: Case) -> Batch:
    return Batch(*(Request(perform, ([call(case, how)],)) for case in cases))


@lru_cache(maxsize=256)
def _together(call: Callable[..., Call], *steps: Step) -> Batch:
    return Batch(Request(perform, ([call(*step) for step in steps],)))
