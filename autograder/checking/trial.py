"""One answer on trial: what a check can ask about it.

Where a method takes `**how`, those are fields of `How`, such as `float64=True`.
"""

import copy
from collections.abc import Callable, Iterable, Iterator
from functools import cached_property
from typing import Any, Self

from autograder.checking.case import Case, Draw
from autograder.checking.declaration import ORDINARY, PUBLIC_SEED, Declaration
from autograder.checking.diagnosis import mistake_behind
from autograder.checking.explanation import Died, Raised
from autograder.checking.failure import Failure
from autograder.checking.outcomes import Outcomes, Step
from autograder.checking.remote import Budget, Worker
from autograder.checking.target import Target
from autograder.submission import Submission
from autograder.worker.calls import PLAINLY, How, Outcome, construct, perform
from autograder.worker.wire import Request, Setup

_ONLY_IN_EVAL = "It is right only after .eval(), as with dropout. The contract has none."


class Trial(Outcomes):
    def __init__(
        self,
        declaration: type[Declaration],
        submission: Submission,
        id: str,
        confined: bool = False,
        budget: Budget | None = None,
    ) -> None:
        rules = (declaration.subject, declaration.off_limits, declaration.errors)
        super().__init__(declaration, Worker(Setup(submission, id, *rules, confined), budget))
        self.has_lent_result = False  # to the check that is running
        self._exact: set[Step] = set()  # right in form and in value
        self._seed_with(PUBLIC_SEED)

    def with_secret(self, secret: str) -> Self:
        """The same answer and worker, on the inputs that the secret seeds."""
        other = copy.copy(self)
        other._seed_with(f"secret {secret}")
        return other

    def _seed_with(self, seed: str) -> None:
        self.seed = seed
        self.draw = Draw(f"{seed} {self.declaration.__name__}", self.declaration.book_format)
        self._failures: dict[tuple[Case, How, bool], Failure | None] = {}
        for name in ("misshapen", "runs", "works"):
            vars(self).pop(name, None)

    # Cases

    def cases(self, group: str = ORDINARY) -> list[Case]:
        return self.declaration.cases_of(group, self.seed)

    def every_case(self, *groups: str) -> list[Case]:
        return [case for group in groups or self.declaration.groups() for case in self.cases(group)]

    def small_cases(self, *groups: str) -> list[Case]:
        return [case for case in self.every_case(*groups) if not self.declaration.is_large(case)]

    def working(self, *groups: str) -> list[Case]:
        """The small cases that the answer gets right, so that no mistake is charged twice."""
        self.require_working()
        if self.seed == PUBLIC_SEED or groups:
            return self.right_among(self.small_cases(*groups))
        return self.right_among(self.cases())[-2:]  # the public run has covered the edges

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
        if probe is not construct or self.declaration.book_format == 1:
            self.require_running()
        self.has_lent_result = True
        try:
            return self.worker.run(Request(probe, arguments), slow)
        except Failure as failure:
            raise failure.on(case) from None

    def initial(self, case: Case) -> dict[str, Any]:
        """The weights that the case names, as the constructor leaves them."""
        return self.run(construct, self.declaration.call(case))["weights"]

    def outcome(self, case: Case, **how: Any) -> Outcome:
        """The answer's `output` and `gradients`. Fails if it raises, dies or has another form."""
        if isinstance(outcome := self.result(case, How(**how)), Failure):
            raise outcome
        return self._lend(case, outcome)

    def returned(self, cases: Iterable[Case], **how: Any) -> dict[Case, Outcome]:
        """The outcomes of those cases on which the answer neither raises nor dies."""
        self._fetch(cases := list(cases), way := How(**how))
        found = {case: self.result(case, way) for case in cases}
        return {case: each for case, each in found.items() if not isinstance(each, Failure)}

    def twice(self, case: Case) -> list[Outcome]:
        """The outcomes of two calls in a row."""
        return [self._lend(case, each) for each in self.in_a_row([(case, PLAINLY)] * 2)]

    @property
    def unfinished(self) -> str | None:
        """Where the stub's own `raise` is, if no ordinary case gets past it."""
        first = None if self.runs else self.result(self.cases()[0], PLAINLY)
        return first.rows["in"] if isinstance(first, Raised) and first.unfinished else None

    # Whether that is right

    def is_right(self, case: Case, how: How = PLAINLY) -> bool:
        """Quicker than `failure`, since it does not ask why."""
        self._fetch([case], how)
        return (case, how) in self._exact or not self._compare(case, how, strict=False)

    def right_among(self, cases: list[Case], **how: Any) -> list[Case]:
        self._fetch(cases, way := How(**how))
        return [case for case in cases if (case, way) in self._exact or self.is_right(case, way)]

    def difference(
        self, case: Case, outcome: Outcome, float64: bool = False, strict: bool = False
    ) -> Failure | None:
        """How an outcome's output differs from the reference's.

        A wrong form is charged once, as shapes. Unless `strict`, such an answer's values count.
        """
        lenient = not strict and bool(self.misshapen)
        return Target.of(self.declaration, case, float64).wrong_output(outcome["output"], lenient)

    def failure(self, case: Case, strict: bool = False, **how: Any) -> Failure | None:
        """What is wrong on this case, with the mistake named if it is a known one."""
        return self._diagnosed(case, How(**how), strict)

    def failures(
        self, cases: Iterable[Case], strict: bool = False, **how: Any
    ) -> Iterator[Failure]:
        self._fetch(cases := list(cases), way := How(**how))
        return filter(None, (self._diagnosed(case, way, strict) for case in cases))

    @cached_property
    def misshapen(self) -> list[Case]:
        """The ordinary cases on which the result has a wrong type, shape or dtype."""
        return [
            case
            for case, outcome in self.returned(self.cases()).items()
            if Target.of(self.declaration, case).wrong_form(outcome["output"])
        ]

    # Verdicts

    def expect(self, cases: Iterable[Case], **how: Any) -> None:
        """Fail unless the answer agrees with the reference on each case."""
        if failure := next(self.failures(cases, **how), None):
            raise failure

    def expect_error(self, case: Case, kind: type[Exception], probe: Any = None) -> None:
        """Fail unless the call, or else `probe(subject, call)`, raises this kind of error."""
        call, asked = self.declaration.call(case), f"The contract asks for {kind.__name__}"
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
            earlier = self.declaration.groups()[: self.declaration.groups().index(group)]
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
        if not self.works:
            raise self._waiting()

    @cached_property
    def runs(self) -> bool:
        """Whether the answer returns anything on any ordinary case."""
        return bool(self.returned(self.cases()))

    @cached_property
    def works(self) -> bool:
        """The first case is tiny and may be right by luck, so it does not count."""
        return bool(self.right_among(self.cases()[1:]))

    def _waiting(self) -> Failure:
        waiting = Failure(self._failures_in(ORDINARY)[0].cause, named=False)
        waiting.waits = True
        waiting.notes = ["This waits until the answer is right on ordinary inputs."]
        return waiting

    def _failures_in(self, group: str) -> list[Failure]:
        """A known mistake comes first, and otherwise the smallest case."""
        return sorted(self.failures(self.cases(group)), key=lambda failure: not failure.matched)

    def _compare(self, case: Case, how: How, strict: bool) -> Failure | None:
        if isinstance(outcome := self.result(case, how), Failure):
            return outcome
        failure = self.difference(case, outcome, how.float64, strict)
        if how.backward and not failure:
            target = Target.of(self.declaration, case, how.float64)
            failure = target.wrong_gradients(outcome["gradients"])
        return failure

    def _diagnosed(self, case: Case, how: How, strict: bool) -> Failure | None:
        self._fetch([case], how)
        if (case, how) not in self._exact and (case, how, strict) not in self._failures:
            failure = self._failures[case, how, strict] = self._compare(case, how, strict)
            if failure and not isinstance(outcome := self.result(case, how), Failure):
                failure.case, failure.printed = case, outcome["printed"]
                failure.request = self._request([(case, how)])
                self._name_mistake(failure, case, how)
            if failure and not failure.matched and how == PLAINLY:
                self._add_context(failure, case)
        return self._failures.get((case, how, strict))

    def _name_mistake(self, failure: Failure, case: Case, how: How) -> None:
        """A mistake has to fit this case, its kind, and every case that the answer gets right."""
        small = self.returned(self.small_cases())
        peers = [
            each for each in small if each.group in (ORDINARY, case.group) or self.is_right(each)
        ]
        outcomes = self.returned([case, *peers], **how._asdict())
        if sentence := mistake_behind(self.declaration, case, how, outcomes):
            failure.because(sentence)
            failure.key, failure.matched = sentence, True

    def _add_context(self, failure: Failure, case: Case) -> None:
        """With no mistake to name, say what sets the case apart from those that are right."""
        is_module = case.settings is not None
        if is_module and failure.in_values and self.is_right(case, How(evaluating=True)):
            failure.key = failure.because(_ONLY_IN_EVAL).cause
        others = self.returned(other for other in self.cases()[1:] if other is not case)
        strict = case in self.misshapen and not failure.in_values
        special = not all(self.difference(*pair, strict=strict) for pair in others.items())
        if failure.case is not case or not (special or case.group == ORDINARY):
            return
        if case.about and special:
            failure.note(f"It goes wrong with {case.about}.")
        if case.advice and failure.in_values and not failure.named:
            failure.note(failure.cause)
            failure.cause = case.advice

    def _fetch(self, cases: Iterable[Case], how: How) -> None:
        """Run the cases that have not been run, and each wrong one again on a new import.

        So what an answer keeps between calls is charged once, by the check of independence.
        """
        new = [case for case in dict.fromkeys(cases) if (case, how) not in self._outcomes]
        for afresh in (False, True):
            self._send(new, how, afresh)
            ran = [case for case in new if not isinstance(self.result(case, how), Died)]
            new = [case for case in ran if self._compare(case, how, strict=True)]
            self._exact.update((case, how) for case in ran if case not in new)

    def _lend(self, case: Case, outcome: Outcome) -> Outcome:
        """An outcome for a check to use as it likes, once its form has been looked at."""
        if failure := Target.of(self.declaration, case).wrong_form(outcome["output"], lenient=True):
            raise failure.on(case)
        self.has_lent_result = True
        return outcome
