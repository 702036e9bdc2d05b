"""`clip_gradients`: held against torch's own. A case gives the gradients of parameters a, b, c."""

from collections.abc import Iterator
from typing import Any

import torch
from torch import Tensor, nn

from autograder.checking import Case, Draw, OffLimits, OnAnyDevice, TakesArrays, cases


def clipped(clip: Any, max_norm: float, passed_as: str = "list", **grads: Tensor | None) -> Any:
    """Every entry of every parameter is 2."""
    like = next((grad for grad in grads.values() if grad is not None), torch.ones(1))
    parameters = []
    for grad in grads.values():
        parameters.append(nn.Parameter(torch.full_like(like if grad is None else grad, 2)))
        parameters[-1].grad = None if grad is None else grad.detach().clone()
    norm = clip((p for p in parameters) if passed_as == "generator" else [*parameters], max_norm)
    after = [None if p.grad is None else p.grad.detach().cpu() for p in parameters]
    return norm, after, [p.detach().cpu() for p in parameters]


class TestClipGradients(TakesArrays, OnAnyDevice):
    adapter = staticmethod(clipped)
    outputs = ("norm", "gradients afterwards", "parameters afterwards")
    off_limits = OffLimits(
        "It does the exercise, or half of it.",
        functions=tuple(
            f"{module.__name__}.{name}"
            for module in (nn.utils, nn.utils.clip_grad)
            for name in vars(module)  # an older torch lacks the halves
            if name.strip("_") in ("clip_grad_norm", "get_total_norm", "clip_grads_with_norm")
        ),
    )
    errors = {
        "expects? a non-empty (TensorList|list of Tensors)": "Torch cannot join an empty list. "
        "It may be that no parameter has a gradient, and a generator is empty once it is read.",
        "(?s)NoneType.*grad": "None is used as a tensor. Until a parameter has a gradient, its "
        "`grad` is None.",
    }

    @staticmethod
    def reference(max_norm: float, **given: Any) -> Any:
        return clipped(lambda *both: nn.utils.clip_grad_norm_(*both).item(), max_norm, **given)

    @staticmethod
    def case(about: str = "", **given: Any) -> Case:
        """For gradients that are clipped, where the optional 1e-6 is more than float64's error."""
        return Case(about, **given).within(float32_inside=True)

    @cases(points=4)
    def test_values(self, draw: Draw) -> Iterator[Case]:
        """Scales all gradients by one factor, and returns the norm from before"""
        yield self.case(a=draw.of([3]), b=draw.of([0, -4]), max_norm=1.0)
        yield self.case("one parameter", a=draw(5, std=3), max_norm=0.5)
        yield self.case("equal shapes", a=draw(2, 3, std=3), b=draw(2, 3, std=3), max_norm=2.0)
        a, b, c = draw(3, 4, std=2), draw(3, std=0.1), draw(2, 2, draw.size(2, 4))
        yield self.case("several shapes", a=a, b=b, c=c, max_norm=1.5)

    @cases(points=2, advice="The norm is that of all gradients together, and is never raised.")
    def test_threshold(self, draw: Draw) -> Iterator[Case]:
        """Clips only if the norm is above max_norm"""
        yield Case("a norm below max_norm", a=draw(2, 3), b=draw(3), max_norm=10.0)
        a, b = draw.of([0.3]), draw.of([0, -0.4])
        yield self.case("a norm just above max_norm", a=a, b=b, max_norm=0.499)
        yield Case("gradients of 0", a=draw.of([0, 0]), max_norm=1.0)

    @cases(points=2, advice="A generator gives its items once, and is empty after that.")
    def test_generator(self, draw: Draw) -> Iterator[Case]:
        """Accepts parameters that can be read only once"""
        a, b = draw(2, 3, std=3), draw(2, 3, std=3)
        yield self.case("a generator", a=a, b=b, max_norm=2.0, passed_as="generator")

    @cases(advice="A parameter whose grad is None plays no part, and its grad stays None.")
    def test_no_gradient(self, draw: Draw) -> Iterator[Case]:
        """Skips parameters that have no gradient"""
        a, c = draw(4, std=3), draw(4, std=3)
        yield self.case("a grad of None", a=a, b=None, c=c, max_norm=0.5)

    @cases(advice="With no gradients the norm is 0.0, a float. A parameter may have no axes.")
    def test_sizes(self, draw: Draw) -> Iterator[Case]:
        """Works with no gradient at all, and for any shape"""
        yield Case("no gradient at all", a=None, max_norm=1.0)
        yield self.case("a parameter with no axes", a=draw.of(-3), b=draw(1, 2), max_norm=1.0)
