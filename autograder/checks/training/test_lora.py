"""`LoRALinear`: a case's `weight` and `bias` are the base's, and `show` says what is returned."""

from collections.abc import Iterator
from typing import Any

import torch
from torch import Tensor, nn

from autograder.checking import (
    Case,
    Draw,
    Failure,
    TensorContract,
    Text,
    Trial,
    cases,
    clause,
    recorded,
)
from autograder.checking.devices import simulated_device
from autograder.checks.training.spread import in_words
from autograder.worker import device
from autograder.worker.modules import BadAttribute, attribute, load_weights, registered

OWN = ("lora_a", "lora_b")
MERGED, GRADIENTS, IN_EVAL = "merged()(x)", "the parameters' gradients", "the result in eval mode"


def merged_from(layer: Any) -> nn.Linear:
    torch.default_generator.manual_seed(0)  # so that values left at random are the same each time
    if not isinstance(merged := layer.merged(), nn.Linear):
        raise BadAttribute(f"`merged` returns {type(merged).__name__}, and not an nn.Linear.")
    return merged


def applied(build: Any, x: Tensor, alpha: float, show: str = "", **weights: Tensor) -> Any:
    own = {name: weights.pop(name) for name in OWN}
    base = nn.Linear(x.size(-1), len(weights["weight"]), "bias" in weights, dtype=x.dtype)
    load_weights(base, weights)
    layer = build(base, len(own["lora_a"]), alpha)
    if x.dtype != torch.float32 or not x.is_cpu:
        layer.to(x)
    parameters = load_weights(layer, own)
    if show == MERGED:
        return merged_from(layer)(x)
    if show == GRADIENTS:
        with torch.enable_grad():
            layer(x.detach().requires_grad_()).sin().sum().backward()
        grads = {name: each.grad for name, each in parameters.items()}
        return {name: grad if grad is None else grad.cpu() for name, grad in grads.items()}
    return layer.eval()(x) if show == IN_EVAL else layer(x)


def as_built(build: Any, in_features: int, rank: int) -> dict[str, Any]:
    base = nn.Linear(in_features, 3)
    values = [each.detach().clone() for each in base.parameters()]
    layer = build(base, rank, 2.0)
    theirs, own = attribute(layer, "base"), registered(layer, OWN)
    known = {id(each) for each in (*theirs.parameters(), *own.values())}
    return {
        "same base": theirs is base and all(map(torch.equal, base.parameters(), values)),
        "trainable": [name for name, each in theirs.named_parameters() if each.requires_grad],
        "extra": [name for name, each in layer.named_parameters() if id(each) not in known],
        **{name: in_words(each, in_features**-0.5) for name, each in own.items()},
    }


def follows_base(build: Any, accelerator: str) -> bool:
    def follows(base: nn.Linear) -> bool:
        wanted, layer = (base.weight.dtype, base.weight.device), build(base, 2, 2.0)
        own = [attribute(layer, name) for name in OWN]
        return all((each.dtype, each.device) == wanted for each in own)

    with device.simulation():
        return follows(nn.Linear(3, 3).double()) and follows(nn.Linear(3, 3).to(accelerator))


def after_merging(build: Any, bias: bool) -> dict[str, bool]:
    layer = build(nn.Linear(3, 3, bias), 3, 2.0)
    load_weights(layer, {name: torch.rand(3, 3) for name in OWN})
    x = torch.rand(3, 3)
    before = [each.detach().clone() for each in (layer(x), *layer.parameters())]
    merged = merged_from(layer)
    memory = {each.data_ptr() for each in layer.parameters()}
    return {
        "unchanged": all(map(torch.equal, (layer(x), *layer.parameters()), before)),
        "shared": any(each.data_ptr() in memory for each in merged.parameters()),
        "has bias": merged.bias is not None,
    }


class TestLoRALinear(TensorContract):
    adapter = staticmethod(applied)

    @recorded
    def reference(x: Tensor, alpha: float, **given: Any) -> Any: ...

    @staticmethod
    def case(draw: Draw, about: str, *shape: int, out: int, rank: int, **given: Any) -> Case:
        weights = {"weight": draw(out, shape[-1]), "bias": draw(out)}
        weights |= {"lora_a": draw(rank, shape[-1]), "lora_b": draw(out, rank, std=0.5)}
        arguments = {"x": draw(*shape), **weights, "alpha": 2.5} | given
        return Case(about, **{name: each for name, each in arguments.items() if each is not None})

    @cases(points=6)
    def test_values(self, draw: Draw) -> Iterator[Case]:
        """Adds the scaled correction to the base's result"""
        ones = {"weight": draw.of([[1, 1]]), "lora_a": draw.of([[1, 1], [1, 1]])}
        yield Case(x=draw.of([[1, 10]]), **ones, lora_b=draw.of([[1, 1]]), alpha=6.0)
        yield self.case(draw, "equal sizes", 3, 3, out=3, rank=3)
        yield self.case(draw, "two axes", 3, 4, out=5, rank=2)
        yield self.case(draw, "three axes", 2, 3, draw.size(5, 7), out=4, rank=3, alpha=8.0)

    @cases(points=4, advice="The merged layer gives what the layer itself should give.")
    def test_merged(self, draw: Draw) -> Iterator[Case]:
        """Merges into one linear layer"""
        yield self.case(draw, "merging, at equal sizes", 2, 3, out=3, rank=3, show=MERGED)
        yield self.case(draw, "merging", 2, 4, out=3, rank=2, show=MERGED)
        about = "merging a base that has no bias"
        yield self.case(draw, about, 2, 3, out=3, rank=2, show=MERGED, bias=None)

    @cases(points=2, advice="Here the loss is the sum of the sines of the result.")
    def test_learning(self, draw: Draw) -> Iterator[Case]:
        """Gives lora_a and lora_b their gradients"""
        # A sine's slope moves as much as its argument does, and those are of order 10.
        yield self.case(draw, "a backward pass", 2, 3, out=2, rank=2, show=GRADIENTS).within(1e-3)

    @cases(advice="Each vector along the last axis is treated alone, in either mode.")
    def test_sizes(self, draw: Draw) -> Iterator[Case]:
        """Works for any number of axes, and in eval mode"""
        yield self.case(draw, "one vector, and a rank of 1", 3, out=2, rank=1)
        yield self.case(draw, "four axes, in eval mode", 2, 1, 2, 3, out=1, rank=4, show=IN_EVAL)

    @clause("frozen", 3, fresh=False)
    def test_frozen(self, trial: Trial) -> None:
        """Freezes the base"""
        if trainable := trial.run(as_built, 4, 2)["trainable"]:
            raise Failure(f"The base's {trainable[0]} still requires grad, so it would be trained.")

    @clause("parts", 1, fresh=False)
    def test_parts(self, trial: Trial) -> None:
        """Holds the very base that it is given, and two parameters of its own"""
        found = trial.run(as_built, 4, 2)
        if not found["same base"]:
            raise Failure("`base` is not the layer that was passed in, with the values it had.")
        if found["extra"]:
            raise Failure(f"The contract has no parameter `{found['extra'][0]}`.")

    @clause("start_a", 2, fresh=False)
    def test_start_a(self, trial: Trial) -> None:
        """Starts lora_a at random, with the right spread"""
        self.expect_start(trial, in_features=160, rank=25)

    @staticmethod
    def expect_start(trial: Trial, in_features: int, rank: int) -> None:
        found = trial.run(as_built, in_features, rank)
        if found["lora_a"] == found["lora_b"] == "all 0":
            raise Failure("Both parameters start at 0, so neither ever gets a gradient.")
        if found["lora_a"] != (right := f"normal, mean 0, std about {in_features**-0.5:.2g}"):
            raise Failure(
                "`lora_a` does not start with the distribution that the contract gives.",
                in_features=in_features,
                expected=Text(right),
                got=Text(str(found["lora_a"])),
            )

    @clause("start_b", 3, fresh=False)
    def test_start_b(self, trial: Trial) -> None:
        """Starts lora_b at 0"""
        if trial.run(as_built, 4, 2)["lora_b"] not in ("all 0", "all -0"):
            raise Failure("`lora_b` does not start at 0.")

    @clause("like_base", 1, order=7, fresh=False)
    def test_like_base(self, trial: Trial) -> None:
        """Makes its parameters with the base's dtype and device"""
        if not trial.run(follows_base, simulated_device()):
            raise Failure("The new parameters do not take their dtype and device from the base.")

    @clause("merged_apart", 2, fresh=False)
    def test_merged_apart(self, trial: Trial) -> None:
        """Merges without changing the layer, or sharing its memory"""
        found = trial.run(after_merging, True)
        if not found["unchanged"]:
            raise Failure("The layer is no longer the same after `merged`.")
        if found["shared"]:
            raise Failure("The merged layer shares memory with the layer that it came from.")

    @clause("merged", order=3, fresh=False)
    def test_merged_bias(self, trial: Trial) -> None:
        """Gives the merged layer no bias if the base has none"""
        if trial.run(after_merging, False)["has bias"]:
            raise Failure("The merged layer has a bias, and its base has none.")
