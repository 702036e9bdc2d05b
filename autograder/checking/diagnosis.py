"""Names a mistake, if the answer's outputs really are that mistake's."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from typing import TYPE_CHECKING, Any

import torch

from autograder.checking.case import Case
from autograder.checking.comparison import agree, numbers, tolerance
from autograder.checking.declaration import ORDINARY, Declaration, evaluate
from autograder.checking.failure import Failure
from autograder.checking.outcomes import Outcome
from autograder.worker.calls import How
from autograder.worker.values import parts

if TYPE_CHECKING:
    from autograder.checking.trial import Trial

# Both sides of a match are float32, and a mistake may be worse conditioned than the reference.
MATCH_SLACK = 4
_IN_EVAL = How(evaluating=True)


def name_mistake(trial: "Trial", failure: Failure, case: Case, how: How) -> None:
    """A mistake has to fit this case, its kind, and every case that the answer gets right."""
    peers = [
        peer
        for peer in trial.returned(trial.small_cases())
        if peer.group in (ORDINARY, case.group) or trial.is_right(peer)
    ]
    outcomes = trial.returned([case, *peers], **how._asdict())
    right = trial.contract.expected(case, how.float64, how.backward)
    for sentence, function in (_ignored_arguments(trial, case) | trial.contract.mistakes).items():
        mistake = _Mistake(trial.contract, sentence, function, how)
        if (
            mistake.gives(case, outcomes[case])
            and not mistake.gives(case, right, slack=1)
            and all(mistake.gives(*pair) is not False for pair in outcomes.items())
        ):
            failure.because(sentence)
            failure.key, failure.matched = sentence, True
            return


def add_context(trial: "Trial", failure: Failure, case: Case) -> None:
    """With no mistake to name, say what sets the case apart from those that are right."""
    if case.settings is not None and failure.in_values and trial.is_right(case, _IN_EVAL):
        failure.because("It is right only after .eval(), as with dropout. The contract has none.")
        failure.key = failure.cause
    others = trial.returned(other for other in trial.cases()[1:] if other is not case)
    strict = case in trial.misshapen and not failure.in_values
    special = not all(trial.difference(*pair, strict=strict) for pair in others.items())
    if failure.case is not case or not (special or case.group == ORDINARY):
        return
    if case.about and special:
        failure.note(f"It goes wrong with {case.about}.")
    if case.advice and failure.in_values and not failure.named:
        failure.note(failure.cause)
        failure.cause = case.advice


def _ignored_arguments(trial: "Trial", case: Case) -> dict[str, Callable[..., Any]]:
    """Every exercise has this mistake, for each optional argument."""
    reference, defaults = trial.contract.reference, trial.contract.defaults()

    def without(name: str, /, **arguments: Any) -> Any:
        return reference(**arguments | {name: defaults[name]})

    return {
        f"That is the result without `{name}`: the value that is passed has no effect. (An "
        "operation whose result is not kept has none.)": partial(without, name)
        for name in case.inputs
        if name in defaults
    }


@dataclass(frozen=True)
class _Mistake:
    contract: type[Declaration]
    sentence: str
    function: Callable[..., Any]
    how: How

    def gives(self, case: Case, outcome: Outcome, slack: int = MATCH_SLACK) -> bool | None:
        """Whether the mistake gives this outcome; None if it gives none on this case."""

        def matches(got: Any, predicted: Any, gradient: bool = False) -> bool:
            theirs, ours = numbers(got), numbers(predicted)
            if theirs is None or ours is None or theirs.shape != ours.shape:
                return got is None and predicted is None
            if not gradient:
                theirs, ours = self.contract.canonical(theirs), self.contract.canonical(ours)
            allowed = tolerance(case, ours, self.how.float64, gradient)
            loosest = allowed.max().item() if isinstance(allowed, torch.Tensor) else allowed
            return agree(theirs, ours, slack * loosest, equal_nan=True)

        if (predicted := self._outcome(case)) is None:
            return None
        theirs, ours = parts(outcome["output"]), parts(predicted["output"])
        gradients = predicted["gradients"].items()
        return (
            len(theirs) == len(ours)
            and all(map(matches, theirs, ours))
            and all(matches(outcome["gradients"].get(name), each, True) for name, each in gradients)
        )

    def _outcome(self, case: Case) -> Outcome | None:
        if (key := (self.sentence, self.how.float64, self.how.backward)) not in case.known:
            # In the answer's own dtype, so that a mistake can overflow just as the answer does.
            given = case.cast(torch.float64 if self.how.float64 else torch.float32)
            try:
                case.known[key] = evaluate(self.function, given, self.how.backward)
            except (RuntimeError, ValueError, IndexError, TypeError, ArithmeticError):
                case.known[key] = None
        return case.known[key]
