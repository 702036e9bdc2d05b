import torch

from autograder.checking.case import Case
from autograder.checking.declaration import Declaration
from autograder.marking.outputs import key_of


def key(*numbers):
    return key_of(Declaration, Case(x=torch.tensor(numbers, dtype=torch.float64)))


def test_inputs_share_a_recorded_output_only_if_they_differ_in_their_last_digits():
    assert key(0.3, 0.7) == key(0.3 + 1e-15, 0.7) != key(0.3, 0.71)
    assert key(3e-10, 7e-10) == key(3e-10 + 1e-25, 7e-10)
    assert len({key(3e-10, 7e-10), key(4e-10, 7e-10), key(6e-10, 14e-10), key(0, 0)}) == 4
