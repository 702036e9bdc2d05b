"""The checks that exercises share. A check file subclasses the contracts that fit it."""

from dataclasses import replace
from functools import partial
from itertools import chain

import pytest
import torch

from autograder.checking import comparison
from autograder.checking.answer import Answer
from autograder.checking.case import Case
from autograder.checking.declaration import Declaration, clause
from autograder.checking.explanation import Raised
from autograder.checking.failure import Failure, Text, describe
from autograder.checking.independence import check_backward_after_another_call, check_independence
from autograder.checking.outcomes import Outcomes
from autograder.checking.trial import Trial
from autograder.worker import device
from autograder.worker.calls import PLAINLY, How, construct

OFF_LIMITS = "off_limits"  # the clause that, if it fails, takes all the points with it


class Contract(Declaration):
    """What holds for every exercise."""

    @clause("shapes", 1, order=0)
    def test_shapes(self, trial: Trial) -> None:
        """Runs, and returns the right type, shape and dtype"""
        trial.expect(trial.misshapen, strict=True)
        if not trial.returned(trial.cases()):
            trial.expect(trial.cases())

    @clause("independent", 1, order=6)
    def test_independent(self, trial: Trial) -> None:
        """Gives the same result whatever was called before"""
        check_independence(trial)

    @clause(OFF_LIMITS, order=9)
    def test_off_limits(self, trial: Trial) -> None:
        """Uses nothing that is off limits"""
        if trial.returned(trial.cases()):
            trial.returned(trial.every_case())
        if seen := trial.answer.banned:
            why = self.off_limits.why
            if seen["name"] in ("autograder", "solutions"):
                why = "An answer has to stand without the grader and the solutions."
            raise Failure(
                f"`{seen['name']}` is off limits here, so this earns 0. {why}", **seen["rows"]
            )


class TakesArrays(Contract):
    """For an exercise whose input holds floats."""

    @clause("float64", 1, order=3)
    def test_float64(self, trial: Trial) -> None:
        """Works in float64, to float64's precision"""
        for failure in trial.failures(trial.working(), float64=True):
            raise _when(failure, "It is right in float32, and wrong in float64.", _IMPRECISE)

    @clause("strides", 1, order=5)
    def test_strides(self, trial: Trial) -> None:
        """Accepts inputs that are not contiguous"""
        for failure in trial.failures(trial.working(), strided=True):
            note = "It goes wrong when the same input is not contiguous, as after a transpose."
            raise _when(failure, note, _ASSUMES_LAYOUT)

    @clause("untouched", 1, order=2)
    def test_untouched(self, trial: Trial) -> None:
        """Leaves its inputs as they were"""
        # A cast copies unless the input has that dtype already, so each dtype gets its turn.
        outcomes = [trial.returned(trial.working(), **how) for how in ({}, {"float64": True})]
        outcomes += [trial.returned(trial.working()[:1], evaluating=True)]
        for case, outcome in chain.from_iterable(each.items() for each in outcomes):
            for name in outcome["modified"]:
                raise Failure(
                    f"Your code changes `{name}`, which belongs to its caller. +=, /=, x[...] = "
                    "and methods that end in _ write into a tensor, also through a view of it.",
                    case,
                )


class Differentiable(Contract):
    """For an exercise that gradients flow through."""

    @clause("gradients", 2, order=4)
    def test_gradients(self, trial: Trial) -> None:
        """Has the reference's gradients"""
        for failure in trial.failures(trial.working(), backward=True):
            raised = isinstance(failure, Raised)
            raise _when(failure, "It goes wrong once gradients are needed." * raised)
        trial.expect(trial.right_among(trial.sample(), float64=True), float64=True, backward=True)

    @clause("independent", order=6, fresh=False)
    def test_backward_later(self, trial: Trial) -> None:
        """Has the same gradients when another call comes before the backward pass"""
        check_backward_after_another_call(trial)


class OnAnyDevice(Contract):
    """For an exercise that takes tensors, or a `device`."""

    @clause("device", 1, order=7, fresh=False)
    def test_simulated_device(self, trial: Trial) -> None:
        """Works on an accelerator (simulated)"""
        trial.require_working()
        if not device.AVAILABLE:
            pytest.skip(f"torch {torch.__version__} cannot simulate a device.")
        trial.spot_check(partial(self._fault_on, device.NAME, trial, trial.outcomes))

    @clause("device", order=8, fresh=False)
    def test_cuda(self, trial: Trial) -> None:
        """Gives the CPU's results on CUDA"""
        if not torch.cuda.is_available():
            pytest.skip("no CUDA device is available. This costs no points.")
        answer = Answer(replace(trial.answer.setup, cuda=True), self.errors)
        try:
            trial.spot_check(partial(self._fault_on, "cuda", trial, Outcomes(type(self), answer)))
        finally:
            answer.close()

    def _fault_on(self, name: str, trial: Trial, worker: Outcomes, case: Case) -> Failure | None:
        backward = isinstance(self, Differentiable) and trial.is_right(case, How(backward=True))
        # The CPU goes first, so that whatever an answer keeps from it is there to be misused.
        steps = [(case, How(autograd=False)), (case, How(device=name, backward=backward))]
        if case.settings is None:  # a module stays where it was moved
            steps.append((case, PLAINLY))
        try:
            _, there, *back = worker.in_a_row(steps)
        except Failure as raised:
            if "CannotSimulate" in getattr(raised, "kinds", ()):
                pytest.skip("the simulated device cannot run this answer. This costs no points.")
            return _when(raised, "It is right on the CPU, and goes wrong on another device.")
        if set(there["devices"]) - {name}:
            return Failure(_LEFT_ON_CPU, case)
        if any(name in outcome["devices"] for outcome in back):
            return Failure(_STAYS_ON_DEVICE, case)
        failure = trial.difference(case, there)
        if backward and not failure:
            expected = trial.outcome(case, backward=True)["gradients"]
            failure = comparison.wrong_gradients(case, there["gradients"], expected)
        # If a second call fails on the CPU too, the fault is not the device's.
        if not failure or trial.difference(case, trial.twice(case)[1]):
            return None
        failure.case = case
        return _when(failure, "It is right on the CPU, and differs on another device.")


class TensorContract(TakesArrays, Differentiable, OnAnyDevice):
    """For a differentiable function of tensors."""


class ModuleContract(TensorContract):
    """For an `nn.Module`. Its cases name every parameter, in `Case.on`."""

    @clause("parameters", 1, order=2, fresh=False)
    def test_parameters(self, trial: Trial) -> None:
        """Registers the parameters that the contract names, and no others"""
        kinds = {(*case.inputs,): case for case in reversed(trial.every_case())}
        for case in reversed(kinds.values()):  # the smallest of each
            found = trial.run(construct, self.call(case))
            for path, weight in self.call(case).weights.items():
                if (theirs := describe(found["weights"][path])) != (ours := describe(weight)):
                    cause = f"`{path}` does not have the shape and dtype that the contract gives."
                    raise Failure(cause, expected=Text(ours), got=Text(theirs))
            for fault, cause in _PARAMETER_FAULTS.items():
                for path in found[fault]:
                    raise Failure(cause.format(path))

    @clause("eval", 1, order=5)
    def test_eval(self, trial: Trial) -> None:
        """Works in eval mode and under no_grad"""
        trial.require_working()
        try:
            trial.spot_check(partial(trial.failure, evaluating=True))
        except Failure as failure:
            _when(failure, "It is right in training mode, and wrong after .eval().", _BY_MODE)
            raise
        sound = trial.right_among(trial.sample(), backward=True)
        for in_eval in trial.failures(sound, evaluating=True, backward=True):
            raise _when(in_eval, "It goes wrong after .eval(), where gradients still flow.")


_PARAMETER_FAULTS = {
    "frozen": "`{}` does not require grad, so it would never be trained.",
    "shared": "Two modules share one `{}`. Each has to make its own, in __init__.",
    "extra": "Your module has a parameter `{}`, which the contract does not give it here.",
}
_BY_MODE = "The result depends on the mode, and nothing in the contract does on this input."
_LEFT_ON_CPU = (
    "The result is on the CPU, and should be on the device that was given. A tensor that you make "
    "is on the CPU unless you name a device, and .to() moves nothing unless its result is kept."
)
_STAYS_ON_DEVICE = "After a call on another device, a call on the CPU gets its result there too."
_IMPRECISE = (
    "Float32's own rounding hides this: a step is done in float32 whatever comes in, or a tiny "
    "constant is added that the contract does not have."
)
_ASSUMES_LAYOUT = "Your code counts on how the numbers lie in memory, and any strides are allowed."


def _when(failure: Failure, note: str, cause: str = "") -> Failure:
    """Add what triggers a failure; and its `cause`, if only the values are known to differ."""
    if cause and failure.in_values and not failure.named:
        failure.notes.append(failure.cause)
        failure.because(cause)
    if note and note not in failure.notes:
        failure.notes.append(note)
    return failure
