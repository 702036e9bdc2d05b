"""Holds an answer on another device against what it does on the CPU."""

import re
from contextlib import closing
from dataclasses import replace
from functools import partial

import pytest
import torch

from autograder.checking import comparison
from autograder.checking.case import Case
from autograder.checking.explanation import Died, Raised
from autograder.checking.failure import Failure
from autograder.checking.remote import Worker
from autograder.checking.trial import Trial
from autograder.worker import device
from autograder.worker.calls import PLAINLY, How

_LEFT_ON_CPU = (
    "The result is on the CPU, and should be on the device that was given. A tensor that you make "
    "is on the CPU unless you name a device, and .to() moves nothing unless its result is kept."
)
_STAYS_ON_DEVICE = "After a call on another device, a call on the CPU gets its result there too."
_GPU_TROUBLE = re.compile(r"out of memory|CUDA (driver )?error(?!: device-side)|CU[A-Za-z]+_STATUS")


def simulated_device() -> str:
    """Its name. Skips the check on a torch that has none."""
    if not device.AVAILABLE:
        pytest.skip(
            f"torch {torch.__version__} cannot simulate a device. Class grading checks more: that "
            "no tensor is left on the CPU. Torch 2.10 or later checks that here too."
        )
    return device.NAME


def check_simulated_device(trial: Trial, backward: bool) -> None:
    trial.spot_check(partial(_fault_on, simulated_device(), trial, trial.worker, backward))


def check_cuda(trial: Trial, backward: bool) -> None:
    if not torch.cuda.is_available():
        pytest.skip("no CUDA device is available. This costs no points.")
    # A worker of its own: a failed kernel spoils every later one in its process.
    with closing(Worker(replace(trial.worker.setup, cuda=True))) as worker:
        trial.spot_check(partial(_fault_on, "cuda", trial, worker, backward))


def _fault_on(
    name: str, trial: Trial, worker: Worker, backward: bool, case: Case
) -> Failure | None:
    backward = backward and trial.is_right(case, How(backward=True))
    # The CPU goes first, so that whatever an answer keeps from it is there to be misused.
    steps = [(case, How(autograd=False)), (case, How(device=name, backward=backward))]
    if case.settings is None:  # a module stays where it was moved
        steps.append((case, PLAINLY))
    try:
        _, there, *back = trial.in_a_row(steps, worker)
    except Failure as raised:
        if isinstance(raised, Raised) and "CannotSimulate" in raised.kinds:
            pytest.skip("the simulated device cannot run this answer. This costs no points.")
        if name == "cuda" and (isinstance(raised, Died) or _GPU_TROUBLE.search(str(raised))):
            pytest.skip("the GPU is busy, full or at fault. This costs no points.")
        if not _is_right_twice(trial, case):
            return None
        return raised.note("It is right on the CPU, and goes wrong on another device.")
    if set(there["devices"]) - {name}:
        return Failure(_LEFT_ON_CPU, case)
    if any(name in outcome["devices"] for outcome in back):
        return Failure(_STAYS_ON_DEVICE, case)
    failure = trial.difference(case, there)
    if backward and not failure:
        on_cpu = comparison.gradient_bands(case, trial.outcome(case, backward=True)["gradients"])
        failure = comparison.wrong_gradients(there["gradients"], on_cpu)
    if not failure or not _is_right_twice(trial, case):
        return None
    return failure.on(case).note("It is right on the CPU, and differs on another device.")


def _is_right_twice(trial: Trial, case: Case) -> bool:
    """If a second call fails on the CPU too, the fault is not the device's."""
    try:
        return not trial.difference(case, trial.twice(case)[1])
    except Failure:
        return False
