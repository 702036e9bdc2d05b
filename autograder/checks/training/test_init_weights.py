"""`init_weights`: every weight and bias is set to `old`, and described after the call."""

import importlib
import inspect
from collections.abc import Iterator
from typing import Any

import torch
from torch import Tensor, nn

from autograder.checking import Case, Contract, Draw, Failure, Trial, cases, clause, recorded
from autograder.checking.devices import simulated_device
from autograder.checks.training.spread import in_words

WIDTH = 64  # also the vocabulary and the length, so that every weight has enough entries to measure
READERS, WRITERS = ["attention.qkv_proj", "mlp_in"], ["attention.out_proj", "mlp_out"]
TABLES, NORMS = ["token_embedding", "positions"], ("ln1", "ln2", "final_norm")


def holding(**parts: Any) -> nn.Module:
    module = nn.Module()
    for name, part in parts.items():
        setattr(module, name, part)
    return module


def stand_in(n_layers: int) -> nn.Module:
    """Only a model's parts, for a student whose own model cannot be built yet."""

    def block() -> nn.Module:
        qkv, out, mlp_in, mlp_out = (nn.Linear(WIDTH, WIDTH) for _ in range(4))
        norms = {name: nn.LayerNorm(WIDTH) for name in NORMS[:2]}
        attention = holding(qkv_proj=qkv, out_proj=out)
        return holding(attention=attention, mlp_in=mlp_in, mlp_out=mlp_out, **norms)

    head = nn.Linear(WIDTH, WIDTH, bias=False)
    return holding(
        token_embedding=holding(weight=head.weight),
        positions=holding(weight=nn.Parameter(torch.ones(WIDTH, WIDTH))),
        blocks=nn.ModuleList(block() for _ in range(n_layers)),
        final_norm=nn.LayerNorm(WIDTH),
        lm_head=head,
    )


def new_model(init_weights: Any, n_layers: int) -> nn.Module:
    """The student's own, since an answer may look for the classes of its parts."""
    try:
        names = inspect.unwrap(init_weights).__globals__
        if "LanguageModel" not in names:
            names = vars(importlib.import_module("exercises.transformer.language_model"))
        model = names["LanguageModel"](WIDTH, WIDTH, 2, n_layers, WIDTH)
        for path in [*TABLES, *in_blocks(READERS + WRITERS, n_layers - 1)]:
            model.get_parameter(f"{path}.weight")
    except Exception:
        return stand_in(n_layers)
    return model


def in_blocks(layers: list[str], *blocks: int, ending: str = "") -> list[str]:
    return [f"blocks.{block}.{layer}{ending}" for block in blocks for layer in layers]


def described(init_weights: Any, n_layers: int, old: Tensor, look_at: Any) -> dict[str, str]:
    """`look_at` is a list of parameters, or "the norms", or "the objects"."""
    model = new_model(init_weights, n_layers)
    if old.dtype != torch.float32 or not old.is_cpu:
        model.to(old)
    before = dict(model.named_parameters(remove_duplicate=False))
    norms = {path: before[path].detach().clone() for path in before if is_norm(path)}
    for path in before.keys() - norms:
        before[path].detach().fill_(old)
    returned = init_weights(model)
    now = dict(model.named_parameters(remove_duplicate=False))
    if look_at == "the norms":
        changes = {in_words(now[path], 0.02) for path in norms if not now[path].equal(norms[path])}
        return {"changed to": " and ".join(sorted(changes)) or "nothing else"}
    if look_at == "the objects":
        faults = {
            "replaced": any(now.get(path) is not before[path] for path in before),
            "frozen": not all(each.requires_grad for each in now.values()),
            "cast": any(each.dtype != old.dtype for each in now.values()),
            "moved": any(each.device != old.device for each in now.values()),
        }
        return {
            "the parameters are": " and ".join(filter(faults.get, faults)) or "the same objects",
            "the call returns": "None" if returned is None else "a value",
        }
    return {path: in_words(now[path], 0.02) for path in look_at}


def is_norm(path: str) -> bool:
    return any(part in NORMS for part in path.split("."))


def repeats_draws(init_weights: Any) -> bool:
    """Whether two random matrices begin with the same numbers, in one call or in two."""
    model, starts = new_model(init_weights, 2), []
    for _ in range(2):
        init_weights(model)
        for path in in_blocks(["mlp_in"], 0, 1, ending=".weight"):
            starts.append((*model.get_parameter(path)[0, :4].tolist(),))
        for parameter in model.parameters():
            parameter.detach().zero_()
    random = [start for start in starts if len(set(start)) > 1]
    return len(set(random)) < len(random)


class TestInitWeights(Contract):
    adapter = staticmethod(described)

    @recorded
    def reference(n_layers: int, old: Tensor, look_at: Any) -> Any: ...

    @staticmethod
    def case(about: str, n_layers: int, look_at: Any) -> Case:
        return Case(about, n_layers=n_layers, old=Draw.of(7), look_at=look_at)

    @cases(points=5, advice="Before the call, every weight and bias was set to `old`.")
    def test_values(self, draw: Draw) -> Iterator[Case]:
        """Draws the blocks' weights, and scales those that write to the residual stream"""
        for n_layers, layers in (1, READERS), (2, READERS), (1, WRITERS), (4, WRITERS):
            paths = in_blocks(layers, *sorted({0, n_layers - 1}), ending=".weight")
            yield self.case(f"the weights of {' and '.join(layers)}", n_layers, paths)

    @cases(points=3, advice="Both tables are drawn anew, whatever their class and their values.")
    def test_tables(self, draw: Draw) -> Iterator[Case]:
        """Draws the tables of tokens and positions"""
        for table in TABLES:
            yield self.case(f"the table `{table}`", 1, [f"{table}.weight"])

    @cases(points=2, advice="The bias of every linear layer becomes 0.")
    def test_biases(self, draw: Draw) -> Iterator[Case]:
        """Sets the biases to 0"""
        yield self.case("the biases", 1, in_blocks(READERS + WRITERS, 0, ending=".bias"))

    @cases(points=3, advice="The norms' parameters keep the values that a new model has.")
    def test_norms(self, draw: Draw) -> Iterator[Case]:
        """Leaves the norms as they start"""
        yield self.case("the norms", 1, "the norms")

    @cases(points=2, advice="The values change in place, and nothing is returned.")
    def test_objects(self, draw: Draw) -> Iterator[Case]:
        """Keeps every parameter, and so the tie, and returns None"""
        yield self.case("", 1, "the objects")

    @clause("independent", 1, order=6, fresh=False)
    def test_independent(self, trial: Trial) -> None:
        """Draws new numbers for each layer and each call"""
        if trial.run(repeats_draws):
            raise Failure("Two layers, or two calls, get the same random numbers.")

    @clause("float64", 1, order=3, fresh=False)
    def test_float64(self, trial: Trial) -> None:
        """Leaves a float64 model in float64"""
        trial.expect(trial.working("objects"), float64=True)

    @clause("device", 1, order=7, fresh=False)
    def test_device(self, trial: Trial) -> None:
        """Leaves a model on its accelerator (simulated)"""
        trial.expect(
            trial.right_among(trial.working("objects"), float64=True), device=simulated_device()
        )
