"""A value is right within its tolerance, and infinities and NaN get no benefit of it."""

from math import inf, nan

import pytest
import torch

from autograder.checking.comparison import Band, wrong_values


@pytest.mark.parametrize(
    ("expected", "allowed", "right", "wrong"),
    [
        (1.0, 0.25, [0.75, 1.0, 1.25], [0.7499, 1.2501, nan, inf]),
        (0.0, 0.0, [0.0, -0.0], [1e-30, nan]),
        (-inf, 1e30, [-inf], [-3e38, inf, nan]),
        (nan, 1.0, [], [nan, 0.0]),
        (2**53 + 1, 0, [2**53 + 1], [2**53]),
        (True, 0, [True], [False]),
    ],
)
def test_only_the_band_counts(expected, allowed, right, wrong):
    band = Band(torch.tensor(expected), allowed)
    assert not any(wrong_values(torch.tensor(value), band) for value in right)
    assert all(wrong_values(torch.tensor(value), band) for value in wrong)
