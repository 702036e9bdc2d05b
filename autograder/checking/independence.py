"""Finds state that an answer keeps between calls, and the two calls that show it."""

from bisect import bisect_left

from autograder.checking.declaration import ORDINARY
from autograder.checking.explanation import Died
from autograder.checking.failure import ROW_WIDTH, Failure, Text, clip, show
from autograder.checking.outcomes import Step
from autograder.checking.trial import Trial
from autograder.worker.calls import PLAINLY, How

_THEN_EDITED, _IN_FLOAT64 = How(edit_result=True), How(float64=True)
_IN_EVAL, _WITH_GRADIENTS = How(evaluating=True), How(backward=True)
_MODES = {_IN_FLOAT64: "in float64", _IN_EVAL: "in eval mode"}

KEPT = (
    "Alone this call is right, but after the earlier one it is not. Your code keeps something "
    "between calls, or changes a global setting."
)
OVERWRITTEN = (
    "This result was right until the later call overwrote it. Your code returns memory that "
    "it uses again."
)
EDITED = (
    "The caller edited the earlier call's result, and the edit shows in this one. Your code "
    "returns something that it also keeps."
)
TRAMPLED = (
    "The gradient is right unless another call comes between this one and its backward pass. That "
    "call changes something that the backward pass still needs."
)


def check_independence(trial: Trial) -> None:
    steps = _steps(trial)
    if _fault(trial, steps):
        # Only now is it worth asking which of these calls the answer gets wrong even alone.
        steps = [step for step in steps if trial.is_right(*step)]
        if _fault(trial, steps):
            raise _smallest(trial, steps)


def check_backward_after_another_call(trial: Trial) -> None:
    case = trial.working()[0]
    if not trial.is_right(case, _WITH_GRADIENTS):
        return
    if failure := trial.failure(case, backward=True, interrupted=True):
        raise failure.because(TRAMPLED)


def _steps(trial: Trial) -> list[Step]:
    """Sizes up and down, new values in old shapes, an argument left out, other modes and dtypes."""
    cases, sample = trial.working(), trial.sample()
    first, last = cases[0], trial.working(ORDINARY)[-1]
    steps = [(case, _THEN_EDITED) for case in cases]
    for case in reversed(cases):
        steps += [(case, PLAINLY), (case.twin, PLAINLY)] if case in sample else [(case, PLAINLY)]
    steps += [(first, _THEN_EDITED), (first, PLAINLY)]
    optional = tuple(
        name for name, default in trial.declaration.defaults().items() if default is None
    )
    if full := next((case for case in sample if case.arguments.keys() & optional), None):
        steps += [(full, PLAINLY), (full.without(optional), PLAINLY)]
    if any(hasattr(value, "dtype") for value in first.inputs.values()):
        steps += [(last, PLAINLY), (last, _IN_EVAL), (last.twin, _IN_EVAL)]
        steps += [(last, _WITH_GRADIENTS), (last, _WITH_GRADIENTS), (last, _IN_FLOAT64)]
        if first.settings is None:  # a module, once in float64, stays so
            steps.insert(0, (first, _IN_FLOAT64))
    return steps


def _fault(trial: Trial, steps: list[Step]) -> Failure | None:
    """What is wrong with any of the results, once all the calls have been made."""
    try:
        outcomes = trial.in_a_row(steps)
    except Died:
        raise  # of time or of a crash, which says nothing of what it keeps
    except Failure as raised:
        return raised
    for (case, how), outcome in zip(steps, outcomes, strict=True):
        if failure := trial.difference(case, outcome, how.float64):
            failure.request = trial.worker.latest
            return failure.on(case)
    return None


def _smallest(trial: Trial, steps: list[Step]) -> Failure:
    """The failure of the shortest run that has one, cut down to two calls if they suffice."""
    end = bisect_left(range(len(steps)), True, 2, key=lambda n: bool(_fault(trial, steps[:n])))
    *before, last = steps[:end]
    earlier = next((step for step in before if _fault(trial, [step, last])), None)
    if not (failure := _fault(trial, [earlier, last] if earlier else steps[:end])):
        return Failure("The same calls gave other results when they were repeated.", named=False)
    cause, label, other = KEPT, "after", earlier
    if failure.case is not last[0]:
        cause, label, other = OVERWRITTEN, "then", last
    elif earlier and earlier[1].edit_result and not _fault(trial, [(earlier[0], PLAINLY), last]):
        cause = EDITED
    failure.rows = {label: _summary(other), **failure.rows}
    if mode := _MODES.get(last[1]):
        failure.note(f"This call is {mode}.")
    return failure.because(cause)


def _summary(step: Step | None) -> Text:
    if not step:
        return Text("several other calls")
    case, how = step
    call = f"a call {_MODES[how]}" if how in _MODES else "a call"
    inputs = (case.settings or {}) | case.arguments
    arguments = ", ".join(f"{name}={show(value)}" for name, value in inputs.items())
    return Text(clip(f"{call} with {arguments}", ROW_WIDTH))
