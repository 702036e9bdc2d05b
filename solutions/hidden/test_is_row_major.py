import torch

from autograder.checking import Case, Trial, clause


@clause("unusual")
def test_each_stride_changed_in_turn(trial: Trial) -> None:
    shape = tuple(trial.draw.size(1, 4) for _ in range(5))
    for axis in range(len(shape)):
        strides = list(torch.empty(shape).stride())
        strides[axis] += trial.draw.size(1, 5)
        trial.expect([Case(shape=shape, strides=tuple(strides))])
