"""What an answer gives on cases, asked of its worker and kept. Nothing here judges it."""

from collections.abc import Sequence
from itertools import groupby

from autograder.checking.case import Case
from autograder.checking.declaration import ORDINARY, Declaration
from autograder.checking.explanation import Died, Raised
from autograder.checking.failure import Failure, NoVerdict
from autograder.checking.remote import Worker
from autograder.worker.calls import PLAINLY, How, Outcome, perform
from autograder.worker.wire import Request

Step = tuple[Case, How]


class Outcomes:
    def __init__(self, declaration: type[Declaration], worker: Worker) -> None:
        self.declaration, self.worker = declaration, worker
        self._outcomes: dict[Step, Outcome | Failure] = {}
        self._deaths: dict[str, Died] = {}  # by group, whose other cases are then not tried

    def result(self, case: Case, how: How) -> Outcome | Failure:
        """The outcome, whatever its form, or else how the answer raised or died."""
        if (case, how) not in self._outcomes and case.group not in self._deaths:
            self._send([case], how, afresh=True)
        return self._outcomes.get((case, how)) or self._deaths[case.group]

    def in_a_row(self, steps: Sequence[Step], worker: Worker | None = None) -> list[Outcome]:
        """Make several calls, with nothing reset between them."""
        try:
            return (worker or self.worker).run(self._request(steps), slow=True)
        except Failure as failure:
            self._rule_out_simulation(failure, steps)
            raise failure.on(steps[-1][0]) from None

    def close(self) -> None:
        self.worker.close()

    def _send(self, cases: list[Case], how: How, afresh: bool) -> None:
        for large, neighbours in groupby(cases, self.declaration.is_large):
            if alive := [case for case in neighbours if case.group not in self._deaths]:
                requests = [self._request([(case, how)], afresh) for case in alive]
                replies = self.worker.run_each(requests, slow=large)
                for case, (result, printed) in zip(alive, replies, strict=False):
                    if not isinstance(result, Failure):
                        self._outcomes[case, how] = {**result[0], "printed": printed}
                        continue
                    self._rule_out_simulation(result, [(case, how)])
                    self._outcomes[case, how] = result.on(case)
                    at_edge = how == PLAINLY and case.group not in (ORDINARY, "")
                    if isinstance(result, Died) and at_edge:
                        self._deaths[case.group] = result

    def _request(self, steps: Sequence[Step], afresh: bool = True) -> Request:
        return Request(perform, ([self.declaration.packed_call(*step) for step in steps],), afresh)

    def _rule_out_simulation(self, failure: Failure, steps: Sequence[Step]) -> None:
        """An error from inside the simulated device is ours, unless the CPU gives one too."""
        if isinstance(failure, Raised) and failure.device_trace:
            on_cpu = self._request([(case, how._replace(device="cpu")) for case, how in steps])
            if not isinstance(self.worker.run_each([on_cpu], slow=True)[0].result, Failure):
                raise NoVerdict("the simulated device", failure.device_trace)
