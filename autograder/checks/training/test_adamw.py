"""`AdamW`: a few steps on given gradients, held against recorded outputs."""

import copy
import inspect
from collections.abc import Iterator, Sequence
from typing import Any

import torch
from torch import Tensor, nn
from torch.optim import Optimizer

from autograder.checking import (
    Case,
    Draw,
    Failure,
    OffLimits,
    OnAnyDevice,
    TakesArrays,
    Trial,
    cases,
    clause,
    recorded,
)
from autograder.worker.modules import BadAttribute

Settings = dict[str, Any]


def without_compiler() -> None:
    """These methods' decorators only keep torch's compiler out, and take seconds to import it."""
    for name in ("add_param_group", "zero_grad", "state_dict", "load_state_dict"):
        setattr(Optimizer, name, inspect.unwrap(getattr(Optimizer, name)))


def stepped(
    build: Any,
    p: Tensor,
    p_grads: Tensor,
    q: Tensor | None = None,
    q_grads: Any = None,
    p_has_no_grad_at: Sequence[int] = (),
    q_group: Settings | None = None,
    after_step_1: Settings | None = None,
    reloaded_after: int = 0,
    autograd: bool = False,
    **settings: Any,
) -> Tensor:
    """Row i of the gradients is for step i + 1. Row i of the result is p, then q, after it."""
    without_compiler()
    params = [nn.Parameter(each.detach().clone()) for each in (p, q) if each is not None]
    groups = [{"params": params[:1]}, {"params": params[1:], **q_group}] if q_group else params
    optimizer, rows = build(iter(groups), **settings), []
    for step in range(1, len(p_grads) + 1):
        for param, grads in zip(params, (p_grads, q_grads), strict=False):
            param.grad = grads[step - 1].detach().clone()
        if step in p_has_no_grad_at:
            params[0].grad = None
        with torch.set_grad_enabled(autograd):
            optimizer.step()
        rows.append(torch.cat([param.detach().flatten() for param in params]))
        if after_step_1:
            optimizer.param_groups[0].update(after_step_1)
        if step == reloaded_after:
            if not optimizer.state.get(params[0]):
                raise BadAttribute("After a step, `self.state[p]` is empty, so no run is saved.")
            saved, optimizer = copy.deepcopy(optimizer.state_dict()), build(params, **settings)
            optimizer.load_state_dict(saved)
    return torch.stack(rows)


def keeps_gradient(build: Any) -> bool:
    without_compiler()
    p = nn.Parameter(torch.ones(2))
    optimizer = build([p], lr=0.1, weight_decay=0.5)
    p.grad = torch.tensor([3.0, -2.0])
    with torch.no_grad():
        optimizer.step()
        optimizer.step()
    return p.grad is not None and p.grad.tolist() == [3, -2]


class TestAdamW(TakesArrays, OnAnyDevice):
    adapter = staticmethod(stepped)
    off_limits = OffLimits(
        "It does the whole exercise.",
        operations="fused_adam",
        functions=(
            "torch.optim.AdamW.__init__",
            "torch.optim.Adam.__init__",
            "torch.optim.adam._single_tensor_adam",
            "torch.optim.adam._multi_tensor_adam",
        ),
    )
    errors = {
        "(?s)NoneType.*grad": "None is used as a tensor. Until a parameter has a gradient, its "
        "`grad` is None."
    }

    @recorded
    def reference(p: Tensor, p_grads: Tensor, **given: Any) -> Any: ...

    @staticmethod
    def case(draw: Draw, about: str, steps: int, *shapes: tuple[int, ...], **given: Any) -> Case:
        """With no decay unless it is given, so that a mistake in that is charged once."""
        tensors: dict[str, Tensor] = {}
        for name, shape in zip("pq", shapes, strict=False):
            tensors |= {name: draw(*shape), f"{name}_grads": draw(steps, *shape)}
        given = {"lr": 0.25, "weight_decay": 0.0} | given
        # As in torch, t may be a float32 tensor, and so the powers of the betas too.
        return Case(about, **tensors, **given).within(float32_inside=True)

    @cases(points=5, advice="Each row of the result holds the parameters after one more step.")
    def test_values(self, draw: Draw) -> Iterator[Case]:
        """Moves each parameter as torch's AdamW does"""
        p, grads = draw.of([1, 1]), draw.of([[300, -0.02]])
        yield Case(p=p, p_grads=grads, lr=0.1, weight_decay=0.0).within(float32_inside=True)
        yield self.case(draw, "several steps", 3, (3,))
        yield self.case(draw, "two parameters, and other betas", 2, (2, 3), (3,), betas=(0.6, 0.8))

    @cases(points=3, advice="The decay shrinks p as it was before this step, and p alone.")
    def test_weight_decay(self, draw: Draw) -> Iterator[Case]:
        """Decays the weights apart from the gradient"""
        yield self.case(draw, "weight decay", 2, (2, 1), (2,), weight_decay=0.5)

    @cases(advice="eps is added last, to the root of v_hat.")
    def test_eps(self, draw: Draw) -> Iterator[Case]:
        """Adds eps in the right place"""
        yield self.case(draw, "a large eps", 2, (3,), eps=0.5)
        # Here nothing is rounded before it meets the gradient, so float64 is held to its digits.
        yield self.case(draw, "betas of 0", 1, (3,), betas=(0.0, 0.0), eps=0.5).within()

    @cases(advice="The defaults are those of the stub.")
    def test_defaults(self, draw: Draw) -> Iterator[Case]:
        """Has torch's default settings"""
        p, tiny = draw.of([2, -1]), draw.of([[1e-8, -3e-8]])
        yield Case("the default lr", p=p, p_grads=draw(1, 2)).within(float32_inside=True)
        about = "the default eps and decay"
        yield Case(about, p=p, p_grads=tiny, lr=0.25).within(float32_inside=True)

    @cases(points=2, advice="With a grad of None, p and its m, v and t all stay. 0 is a gradient.")
    def test_no_gradient(self, draw: Draw) -> Iterator[Case]:
        """Skips a parameter that has no gradient"""
        about = "a parameter that has no gradient at some steps"
        yield self.case(draw, about, 3, (2,), (2,), p_has_no_grad_at=[2], weight_decay=0.5)
        late = self.case(draw, about, 2, (2,), (2,), p_has_no_grad_at=[1])
        late.arguments["q_grads"][1] = 0
        yield late

    @cases(points=2, advice="Each step takes its settings from the parameter's own group.")
    def test_groups(self, draw: Draw) -> Iterator[Case]:
        """Reads each group's settings at each step"""
        other = {"lr": 0.5, "betas": (0.6, 0.8), "eps": 0.1, "weight_decay": 0.2}
        yield self.case(draw, "a group with its own settings", 2, (2,), (), q_group=other)
        yield self.case(draw, "settings that change between steps", 2, (3,), after_step_1=other)

    @cases(advice="A new optimizer that loads the state_dict goes on just as the old one would.")
    def test_state(self, draw: Draw) -> Iterator[Case]:
        """Keeps all that it remembers in self.state"""
        yield self.case(draw, "a run that is saved and loaded", 2, (3,), reloaded_after=1)

    @cases(
        points=2, advice="`step` may be called with autograd on, and must not be recorded by it."
    )
    def test_autograd(self, draw: Draw) -> Iterator[Case]:
        """Works while autograd is on"""
        yield self.case(draw, "autograd on, as in a training loop", 2, (3,), autograd=True)

    @clause("untouched", 1)
    def test_untouched(self, trial: Trial) -> None:
        """Leaves the gradients as they were"""
        if not trial.run(keeps_gradient):
            raise Failure("`step` changes or clears a parameter's `grad`, which is the caller's.")

    @clause("independent", 1, order=6, fresh=False)
    def test_independent(self, trial: Trial) -> None:
        """Shares nothing with an earlier optimizer"""
        case = trial.working("values")[-1]
        if failure := trial.difference(case, trial.twice(case)[1]):
            raise failure.on(case).because("A second optimizer differs from the first.")
