"""`RMSNorm`: held against torch's own, also on the small values at which eps matters."""

from collections.abc import Iterator
from typing import Any

import torch
import torch.nn.functional as F
from torch import Tensor

from autograder.checking import (
    Case,
    Draw,
    Failure,
    ModuleContract,
    OffLimits,
    Trial,
    Weights,
    cases,
    clause,
)
from autograder.checks.lengths import LONG


def is_finite_in_float64(build: Any, size: float) -> bool:
    x = torch.tensor([[size, 7 * size]], dtype=torch.float64)
    return bool(torch.as_tensor(build(2).double()(x)).isfinite().all())


class TestRmsNorm(ModuleContract):
    off_limits = OffLimits(
        "It does the whole exercise; the point is to see what is inside it.", operations="rms_norm"
    )

    @staticmethod
    def reference(x: Tensor, weights: Weights, dim: int, eps: float = 1e-5) -> Tensor:
        return F.rms_norm(x, (dim,), weights["weight"], eps)

    @staticmethod
    def case(draw: Draw, about: str, *shape: int, size: float = 1, **settings: float) -> Case:
        x = draw(*shape, mean=0.5)
        x = size * (x + 0.5 * x.sign())  # by chance, a short vector could be almost zero
        weights = {"weight": draw(shape[-1], mean=1, std=0.5)}
        return Case(about, x=x).on(weights, dim=shape[-1], **settings)

    @staticmethod
    def plain(about: str, x: Tensor, **settings: float) -> Case:
        return Case(about, x=x).on({"weight": x.new_ones(x.size(-1))}, dim=x.size(-1), **settings)

    @cases(points=3)
    def test_values(self, draw: Draw) -> Iterator[Case]:
        """Matches torch's RMS norm"""
        yield self.plain("", draw.of([[1, 7]]))
        yield self.case(draw, "two axes", 2, 3)
        yield self.case(draw, "as many vectors as features", 4, 4)
        yield self.case(draw, "three axes", 2, 3, draw.size(5, 9))

    @cases(advice="Only the last axis is normalised, whatever axes come before it.")
    def test_sizes(self, draw: Draw) -> Iterator[Case]:
        """Works for any number of axes, and at size 1"""
        yield self.case(draw, "a single vector with one axis", 3)
        yield self.case(draw, "axes of size 1", 1, 1, 3)
        yield self.case(draw, "a single feature", 3, 1).within(float32_inside=True)
        yield self.case(draw, "three axes of equal size", 3, 3, 3)
        yield self.case(draw, "four axes", 2, 3, 2, 4)
        yield self.case(draw, "wide vectors", 2, LONG)

    @cases(advice="eps is 1e-5 unless another is given, and goes inside the root.")
    def test_eps(self, draw: Draw) -> Iterator[Case]:
        """Adds eps inside the root"""
        # eps matters here, and may be kept as a float32 constant.
        for case in (
            self.plain("small values, where eps matters", draw.of([[0.001, 0.007]])),
            self.plain("another eps", draw.of([[1, 7]]), eps=75.0),
            self.plain("an eps of 0", draw.of([[0.01, 0.07]]), eps=0.0),
            self.case(draw, "a vector of zeros", 2, 4, size=0),
            self.case(draw, "a tiny eps and tiny values", 2, 5, size=1e-5, eps=1e-10),
        ):
            yield case.within(float32_inside=True)

    @clause("float64", 1, order=3)
    def test_float64(self, trial: Trial) -> None:
        """Works in float64, to float64's precision"""
        try:
            super().test_float64(trial)
        except Failure as failure:
            # 1e50 is infinite only in float32, so this proves the cast that Llama's own code has.
            if failure.in_values and not trial.run(is_finite_in_float64, 1e50):
                failure.because("A float64 input is cast to float32 on the way, and loses digits.")
            raise

    @clause("start", 1, fresh=False)
    def test_start(self, trial: Trial) -> None:
        """Starts with its weight at one"""
        for case in trial.cases()[:2]:
            if ((weight := trial.initial(case)["weight"]) != 1).any():
                cause = "`weight` has to start at 1, so that a new layer only normalises."
                raise Failure(cause, expected=torch.ones_like(weight), got=weight)
