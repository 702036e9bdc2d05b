"""One answer on trial: what a check can ask about it.

Where a method takes `**how`, those are fields of `How`, such as `float64=True`.
"""

from collections.abc import Callable, Iterable, Iterator
from functools import cached_property
from typing import Any

from autograder.checking import diagnosis
from autograder.checking.answer import PATIENCE
from autograder.checking.case import Case, Draw
from autograder.checking.declaration import ORDINARY, PUBLIC_SEED
from autograder.checking.explanation import Raised
from autograder.checking.failure import Failure
from autograder.checking.outcomes import Outcome, Outcomes, Step
from autograder.checking.target import Target
from autograder.worker.calls import PLAINLY, How, construct, perform
from autograder.worker.wire import Request


class Trial:
    def __init__(self, outcomes: Outcomes, seed: str) -> None:
        self.outcomes, self.seed = outcomes, seed
        self.contract, self.answer = outcomes.contract, outcomes.answer
        self.draw = Draw(f"{seed} {self.contract.__name__}")
        self._right: dict[Step, bool] = {}
        self._failures: dict[tuple[Case, How, bool], Failure | None] = {}
        self._working: dict[tuple[str, ...], list[Case]] = {}

    # Cases

    def cases(self, group: str = ORDINARY) -> list[Case]:
        return self.contract.cases_of(group, self.seed)

    def every_case(self, *groups: str) -> list[Case]:
        return [case for group in groups or self.contract.groups() for case in self.cases(group)]

    def small_cases(self, *groups: str) -> list[Case]:
        return [case for case in self.every_case(*groups) if not self.contract.is_large(case)]

    def working(self, *groups: str) -> list[Case]:
        """The small cases that the answer gets right, so that no mistake is charged twice."""
        self.require_working()
        if groups not in self._working:
            if self.seed == PUBLIC_SEED or groups:
                self._working[groups] = self.right_among(self.small_cases(*groups))
            else:  # the public run has covered the edges
                self._working[groups] = self.right_among(self.cases())[-2:]
        return list(self._working[groups])

    def sample(self) -> list[Case]:
        """Of the working cases, one for each group and set of arguments."""
        return list({(case.group, *case.inputs): case for case in self.working()}.values())

    # What the answer does

    def run(
        self,
        probe: Callable[..., Any],
        *arguments: Any,
        case: Case | None = None,
        slow: bool = False,
    ) -> Any:
        """Run `probe(the student's function or class, *arguments)` in the worker.

        `case` is shown if the answer raises. A `slow` probe gets the time of a large case.
        """
        self.require_running()
        try:
            return self.answer.run(probe, *arguments, patience=PATIENCE if slow else 1)
        except Failure as failure:
            raise failure.on(case) from None

    def initial(self, case: Case) -> dict[str, Any]:
        """The weights that the case names, as the constructor leaves them."""
        return self.run(construct, self.contract.call(case))["weights"]

    def outcome(self, case: Case, **how: Any) -> Outcome:
        """The answer's `output` and `gradients`. Fails if it raises or dies."""
        if isinstance(outcome := self.outcomes.of(case, How(**how)), Failure):
            raise outcome
        return outcome

    def returned(self, cases: Iterable[Case], **how: Any) -> dict[Case, Outcome]:
        """The outcomes of those cases on which the answer neither raises nor dies."""
        cases, way = list(cases), How(**how)
        self.outcomes.fetch(cases, way)
        found = {case: self.outcomes.of(case, way) for case in cases}
        return {case: each for case, each in found.items() if not isinstance(each, Failure)}

    def twice(self, case: Case) -> list[Outcome]:
        """The outcomes of two calls in a row, with nothing reset between them."""
        return self.outcomes.in_a_row([(case, PLAINLY)] * 2)

    # Whether that is right

    def is_right(self, case: Case, how: How = PLAINLY) -> bool:
        """Quicker than `failure`, since it does not ask why."""
        if (case, how) not in self._right:
            self._right[case, how] = not self._compare(case, how, strict=False)
        return self._right[case, how]

    def right_among(self, cases: list[Case], **how: Any) -> list[Case]:
        self.outcomes.fetch(cases, way := How(**how))
        return [case for case in cases if self.is_right(case, way)]

    def difference(
        self, case: Case, outcome: Outcome, float64: bool = False, strict: bool = False
    ) -> Failure | None:
        """How an outcome's output differs from the reference's.

        A wrong form is charged once, as shapes. Unless `strict`, such an answer's values count.
        """
        lenient = not strict and bool(self.misshapen)
        return Target.of(self.contract, case, float64).wrong_output(outcome["output"], lenient)

    def failure(self, case: Case, strict: bool = False, **how: Any) -> Failure | None:
        """What is wrong on this case, with the mistake named if it is a known one."""
        return self._diagnosed(case, How(**how), strict)

    def failures(
        self, cases: Iterable[Case], strict: bool = False, **how: Any
    ) -> Iterator[Failure]:
        cases, way = list(cases), How(**how)
        self.outcomes.fetch(cases, way)
        return filter(None, (self._diagnosed(case, way, strict) for case in cases))

    @cached_property
    def misshapen(self) -> list[Case]:
        """The ordinary cases on which the result has a wrong type, shape or dtype."""
        return [
            case
            for case, outcome in self.returned(self.cases()).items()
            if Target.of(self.contract, case).wrong_form(outcome["output"])
        ]

    # Verdicts

    def expect(self, cases: Iterable[Case], **how: Any) -> None:
        """Fail unless the answer agrees with the reference on each case."""
        if failure := next(self.failures(cases, **how), None):
            raise failure

    def expect_error(self, case: Case, kind: type[Exception], probe: Any = None) -> None:
        """Fail unless the call, or else `probe(subject, call)`, raises this kind of error."""
        call, asked = self.contract.call(case), f"The contract asks for {kind.__name__}"
        try:
            self.run(probe or perform, call if probe else [call], case=case)
        except Raised as error:
            if kind.__name__ in error.kinds:
                return
            cause = f"{asked} with {case.about}, and {error.kinds[0]} is not one."
            raise error.because(cause) from None
        raise Failure(f"{asked} with {case.about}, and your code raised nothing.", case)

    def expect_group(self, group: str) -> None:
        """Fail on a wrong case of the group, unless an earlier group has paid for its mistake."""
        charged = set()
        if group != ORDINARY:
            self.require_working()
            earlier = self.contract.groups()[: self.contract.groups().index(group)]
            charged = {failure.key for each in earlier for failure in self._failures_in(each)}
        failures = self._failures_in(group)
        if len(failures) < len(self.cases(group)):
            failures = [each for each in failures if each.key is None or each.key not in charged]
        if failures:
            raise failures[0]

    def spot_check(self, fault: Callable[[Case], Failure | None]) -> None:
        """Look for a fault in the sample; if there is one, fail on the smallest case with it."""
        for sampled in self.sample():
            if failure := fault(sampled):
                for case in self.working():
                    if smaller := fault(case):
                        raise smaller
                raise failure

    def require_running(self) -> None:
        if not self.runs:
            raise self._waiting()

    def require_working(self) -> None:
        if not self._works:
            raise self._waiting()

    @cached_property
    def runs(self) -> bool:
        """Whether the answer returns anything on any ordinary case."""
        return bool(self.returned(self.cases()))

    @cached_property
    def _works(self) -> bool:
        """The first case is tiny and may be right by luck, so it does not count."""
        return bool(self.right_among(self.cases()[1:]))

    def _waiting(self) -> Failure:
        waiting = Failure(self._failures_in(ORDINARY)[0].cause, named=False)
        waiting.notes = ["This waits until the answer is right on ordinary inputs."]
        return waiting

    def _failures_in(self, group: str) -> list[Failure]:
        """A known mistake comes first, and otherwise the smallest case."""
        return sorted(self.failures(self.cases(group)), key=lambda failure: not failure.matched)

    def _compare(self, case: Case, how: How, strict: bool) -> Failure | None:
        if isinstance(outcome := self.outcomes.of(case, how), Failure):
            return outcome
        failure = self.difference(case, outcome, how.float64, strict)
        if how.backward and not failure:
            target = Target.of(self.contract, case, how.float64)
            failure = target.wrong_gradients(outcome["gradients"])
        return failure

    def _diagnosed(self, case: Case, how: How, strict: bool) -> Failure | None:
        if not strict and self.is_right(case, how):
            return None
        if (key := (case, how, strict)) not in self._failures:
            failure = self._failures[key] = self._compare(case, how, strict)
            if not failure:
                return None
            self.answer.require_new_worker()  # before the work of a diagnosis that nobody may read
            if not isinstance(outcome := self.outcomes.of(case, how), Failure):
                failure.case, failure.printed = case, outcome["printed"]
                failure.request = Request(perform, ([self.contract.call(case, how)],))
                diagnosis.name_mistake(self, failure, case, how)
            if not failure.matched and how == PLAINLY:
                diagnosis.add_context(self, failure, case)
        return self._failures[key]
