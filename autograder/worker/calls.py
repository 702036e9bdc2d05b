"""The standard probe: call a function or a module, and note all that a check may ask about."""

from collections.abc import Callable, Collection, Sequence
from contextlib import nullcontext
from dataclasses import dataclass, field
from functools import partial
from typing import Any, NamedTuple

import torch
from torch import Tensor, nn

from autograder.worker import device, modules, values
from autograder.worker.modes import unwatched, watched


class How(NamedTuple):
    """The ways in which one input can be passed."""

    float64: bool = False
    device: str = "cpu"
    strided: bool = False
    backward: bool = False
    interrupted: bool = False  # by a second call, before the backward pass
    evaluating: bool = False  # in eval mode; and under no_grad, unless gradients are asked for
    autograd: bool = True
    edit_result: bool = False  # as a caller may, once it has the result


PLAINLY = How()
Outcome = dict[str, Any]  # of one call: `output`, `gradients`, `devices` and `modified`


@dataclass(frozen=True)
class Call:
    arguments: dict[str, Any]
    how: How = PLAINLY
    keywords: Collection[str] = ()  # the names passed by keyword; the others go by position
    settings: dict[str, Any] | None = None  # a module's constructor arguments
    weights: dict[str, Tensor] = field(default_factory=dict)  # by attribute path
    adapter: Callable[..., Any] | None = None  # called in the subject's place, with the subject


def perform(subject: Any, calls: Sequence[Call]) -> list[Outcome]:
    """Make the calls in turn. Calls with equal settings share one module."""
    built: dict[str, nn.Module] = {}
    outcomes, simulating = [], False
    for call in calls:
        target, key = subject, repr(call.settings)
        if call.settings is not None:
            if key not in built:
                built[key] = _build(subject, call)
                with unwatched():
                    modules.silence_stray_biases(built[key], call.weights)
            target = built[key]
        # It stays on, for a tensor that the answer has kept there: torch is slow to meet one alone.
        simulating |= call.how.device == device.NAME
        with device.simulation() if simulating else nullcontext(), unwatched():
            weights = {} if call.settings is None else _prepare(target, call)
            outcomes.append(_observe(target, call, weights, alone=len(calls) == 1))
    return outcomes


def construct(subject: Any, call: Call) -> dict[str, Any]:
    """Build the module twice, and note how its parameters start."""
    module, second = _build(subject, call), _build(subject, call)
    named = modules.registered(module, call.weights)
    known = {id(tensor) for tensor in named.values()}
    theirs = {parameter.data_ptr() for parameter in second.parameters()}
    return {
        "weights": named,
        "frozen": [path for path, tensor in named.items() if not tensor.requires_grad],
        "shared": [path for path, tensor in named.items() if tensor.data_ptr() in theirs],
        "extra": [path for path, tensor in module.named_parameters() if id(tensor) not in known],
    }


def _build(subject: Any, call: Call) -> nn.Module:
    module = _invoke(subject, call.settings or {}, call.keywords)
    if not isinstance(module, nn.Module):
        raise modules.BadAttribute(f"`{type(module).__name__}` must be a subclass of nn.Module.")
    return module


def _prepare(module: nn.Module, call: Call) -> dict[str, Tensor]:
    """Give the module the call's dtype, mode, weights and device. Returns its own weights."""
    how, given = call.how, modules.without_idle_biases(module, call.weights)
    if how.float64 or how.backward or how.device != "cpu":
        modules.registered(module, given)
    if how.float64:
        module.double()
    if module.training == how.evaluating:
        module.train(not how.evaluating)
    weights = modules.load_weights(module, given)
    if how.device == "cpu":
        return weights
    with watched():
        module.to(how.device)
    return {path: modules.attribute(module, path) for path in weights}


def _observe(target: Any, call: Call, weights: dict[str, Tensor], alone: bool) -> Outcome:
    how, originals = call.how, _placed(call.arguments, call.how)
    # Copies, so that an answer that edits its input is told so once, and not by autograd as well.
    given = {name: values.copy(value, how.strided) for name, value in originals.items()}
    before = {}
    # No check asks about edits in any other kind of call.
    if alone and how.device == "cpu" and not (how.backward or how.edit_result):
        before = originals | values.snapshot(weights)

    with torch.set_grad_enabled(how.backward or (how.autograd and not how.evaluating)):
        output = _run(target, call, given)
        if how.interrupted:
            others = {name: values.flipped(value) for name, value in originals.items()}
            _run(target, call, values.copy(others))

    after = given | weights
    devices = values.devices(output)
    outcome = {
        "output": output,
        "devices": devices,
        "modified": [name for name in before if not values.same(before[name], after[name])],
        "gradients": values.gradients(output, originals | weights) if how.backward else {},
    }
    # A result may be a view of weights, which the next call replaces.
    if how.edit_result or weights or set(devices) - {"cpu"}:
        outcome["output"] = values.snapshot(output)
    if how.edit_result:
        values.scribble_on(output)
    return outcome


def _placed(arguments: dict[str, Any], how: How) -> dict[str, Any]:
    """The arguments on the call's device, and needing gradients if it has a backward pass."""
    if how.device == "cpu" and not how.backward:
        return arguments
    placed = dict(arguments)
    for name, value in arguments.items():
        if isinstance(value, Tensor):
            placed[name] = value.detach().to(how.device)
            placed[name].requires_grad_(how.backward and value.is_floating_point())
        elif name == "device" and how.device != "cpu":
            placed[name] = torch.device(how.device)
    return placed


def _run(target: Any, call: Call, arguments: dict[str, Any]) -> Any:
    if call.adapter:
        return _invoke(partial(call.adapter, target), arguments, keywords=arguments)
    return _invoke(target, arguments, call.keywords)


def _invoke(target: Any, arguments: dict[str, Any], keywords: Collection[str]) -> Any:
    positional = [value for name, value in arguments.items() if name not in keywords]
    named = {name: value for name, value in arguments.items() if name in keywords}
    with watched():
        return target(*positional, **named)
