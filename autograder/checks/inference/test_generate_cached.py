"""`generate_cached`: the tokens that it yields, what it shows the model, and when."""

from collections.abc import Iterable, Iterator
from itertools import islice
from typing import Any

import torch
from torch import Tensor

from autograder.checking import (
    Case,
    Draw,
    Failure,
    OnAnyDevice,
    TakesArrays,
    Trial,
    cases,
    clause,
    recorded,
)
from autograder.checks.inference.draws import check_filters, check_temperature
from autograder.checks.inference.models import Adder, caches_of
from autograder.checks.lengths import LONG

# A case's `model` is only for the report, where it explains the row of the `table`.
MODEL = "next logits = table[sum(all ids so far) % len(table)]"


def continued(
    generate: Any,
    cached: list[int],
    prompt: Tensor,
    n_tokens: int,
    model: str,
    table: Tensor,
    **options: Any,
) -> Any:
    adder, caches = Adder(table).eval(), caches_of(cached)
    stream = generate(adder, prompt, caches, n_tokens, **options)
    if not isinstance(stream, Iterable):
        raise TypeError("generate_cached gives nothing to loop over")
    return [*islice(stream, n_tokens + prompt.numel() + 2)], adder.shown, caches[-1].ids


def watched(generate: Any, training: bool, gradients: bool) -> dict[str, list[Any]]:
    """What the model and the caller see in a greedy run and a sampled one, of three tokens each."""
    model, calls, between = Adder(torch.eye(3)).train(training), [], []
    for temperature in (0.0, 1.0):
        model.shown.clear()
        with torch.set_grad_enabled(gradients):
            stream = generate(model, torch.tensor([[1]]), caches_of([]), 3, temperature=temperature)
            calls.append([len(model.shown)])
            for _ in islice(stream, 9):
                calls[-1].append(len(model.shown))
                between.append(torch.is_grad_enabled())
            between.append(torch.is_grad_enabled())
    modes = [*model.modes, model.training]
    return {"calls": calls, "modes": modes, "inside": model.gradients, "between": between}


def on_table(
    about: str, table: Tensor, cached: list[int], prompt: Tensor, n_tokens: int, **options: Any
) -> Case:
    given = {"cached": cached, "prompt": prompt, "n_tokens": n_tokens, **options}
    return Case(about, **given, model=MODEL, table=table)


class TestGenerateCached(TakesArrays, OnAnyDevice):
    adapter = staticmethod(continued)
    outputs = ("tokens yielded", "ids shown to the model", "ids in the caches")
    errors = {
        "the model takes a tensor": "The model is given something other than a tensor of int64.",
        "the model takes ids of shape": "The model is given ids whose shape is not (1, length).",
        "the model takes ids on": "The model is given ids on the CPU, while it and the prompt are "
        "on another device.",
        "nothing to loop over": "The function does not yield, so there is nothing to loop over.",
        "probability tensor contains|invalid multinomial|Simplex|robabilities .*NaN": "What the "
        "sampler is given are not probabilities: there is a negative number among them, a NaN or "
        "an infinity, or they are all 0.",
    }

    @recorded
    def reference(cached: list[int], prompt: Tensor, n_tokens: int, **_: Any) -> Any: ...

    @staticmethod
    def case(
        draw: Draw,
        about: str,
        lengths: tuple[int, int],
        n_tokens: int,
        gap: float = 1,
        **options: Any,
    ) -> Case:
        """Logits `gap` apart, all below 0, and another favourite in each row."""
        vocab = 11
        ranks, shifts = draw(vocab).argsort(), draw(vocab).argsort()
        table = torch.stack([ranks.roll(-shift) for shift in shifts.tolist()]).double()
        cached, prompt = draw.ids(vocab, lengths[0]).tolist(), draw.ids(vocab, 1, lengths[1])
        return on_table(about, gap * (table - 20), cached, prompt, n_tokens, **options)

    @cases(points=4, advice="The model is shown the whole prompt once, and then one token a call.")
    def test_values(self, draw: Draw) -> Iterator[Case]:
        """Yields the most likely token, and shows the model only what is new"""
        yield on_table("", torch.eye(3).double(), [], torch.tensor([[1, 1]]), 3)
        yield self.case(draw, "a prompt of one token", (0, 1), 4, temperature=0.0)
        yield self.case(draw, "a prompt of several tokens", (0, 3), 5)
        yield self.case(draw, "close logits", (0, 4), draw.size(6, 7), gap=0.01, temperature=0)

    @cases(advice="The prompt follows what the caller's caches hold, and all of it is new to them.")
    def test_conversation(self, draw: Draw) -> Iterator[Case]:
        """Carries on from what the caches hold"""
        yield self.case(draw, "caches that hold earlier tokens", (2, 4), 3)
        yield self.case(draw, "caches that hold more than the prompt", (5, 2), 3)

    @cases(points=2, advice="The end token is yielded, and after it the model does not run again.")
    def test_end(self, draw: Draw) -> Iterator[Case]:
        """Stops once it has yielded the end token"""
        table = torch.eye(5).double().roll(1, dims=1)  # after [1] come 2, 4, 3, 1, 2
        for about, prompt, n_tokens, end_token in (
            ("an end token", [1], 6, 3),
            ("an end token that is chosen first", [3, 3], 3, 2),
            ("an end token that never comes", [1], 3, 0),
            ("an end token in the prompt", [2, 4], 5, 4),
        ):
            yield on_table(about, table, [], torch.tensor([prompt]), n_tokens, end_token=end_token)
        table = torch.eye(5).double().roll(-2, dims=1)  # after [1] come 4, 3, 1, 2
        table[3] = table[2]  # and now 4, 3, 0
        yield on_table("an end token of 0", table, [], torch.tensor([[1]]), 5, end_token=0)
        yield on_table("a token 0, and no end token", table, [], torch.tensor([[1]]), 5)

    @cases(advice="The model runs once for each token, and the largest logit wins by any margin.")
    def test_edges(self, draw: Draw) -> Iterator[Case]:
        """Works for no token, for one, and after a long prompt"""
        yield self.case(draw, "an n_tokens of 0", (0, 2), 0)
        yield self.case(draw, "an n_tokens of 1", (0, 2), 1)
        yield self.case(draw, "filters at temperature 0", (0, 2), 3, top_k=3, top_p=0.9)
        close = self.case(draw, "logits that are very close together", (0, 2), 3, gap=1e-4)
        close.arguments["table"] -= 10  # where half precision cannot tell them apart
        yield close
        yield self.case(draw, "a long prompt", (0, 2 * LONG), 2)

    @cases(advice="A token whose logit is 200 ahead of the others is certain to be drawn.")
    def test_certain(self, draw: Draw) -> Iterator[Case]:
        """Samples a token that is far ahead of the others"""
        for about, filters in (
            ("sampling", {}),
            ("sampling with top_k", {"top_k": 3}),
            ("sampling with both filters", {"top_k": 3, "top_p": 0.9}),
        ):
            case = self.case(draw, about, (0, 2), 4, temperature=0.5, **filters)
            table = case.arguments["table"]
            table.copy_(torch.where(table == table.max(), 0, table - 200))
            yield case
        table, prompt = 200 * torch.eye(3).double() - 200, torch.tensor([[1]])
        yield on_table("sampling an end token", table, [], prompt, 4, end_token=2, temperature=0.5)
        yield on_table("sampling from large logits", table + 1e5, [], prompt, 2, temperature=0.5)
        yield on_table("a vocabulary of one", table[:1, :1], [], 0 * prompt, 2, temperature=0.5)

    @clause("temperature", 2)
    def test_temperature(self, trial: Trial) -> None:
        """Draws tokens as often as the softmax at that temperature says"""
        trial.require_working()
        check_temperature(trial)

    @clause("filters", 2)
    def test_filters(self, trial: Trial) -> None:
        """Draws only the tokens that top_k and top_p leave"""
        trial.require_working()
        check_filters(trial)

    @clause("streams", 2, fresh=False)
    def test_streams(self, trial: Trial) -> None:
        """Yields each token before it works on the next"""
        trial.require_working()
        for calls in trial.run(watched, False, True)["calls"]:
            if len(calls) > 2 and calls[1] == calls[-1] > 1:
                raise Failure(_ALL_FIRST)
            if any(count > index for index, count in enumerate(calls)):
                cause = "The model runs ahead, for a token that the caller has not yet asked for."
                raise Failure(cause)

    @clause("no_grad", 1, fresh=False)
    def test_no_grad(self, trial: Trial) -> None:
        """Turns gradients off for the model, and not for the caller"""
        trial.require_working()
        for gradients in (True, False):
            seen = trial.run(watched, False, gradients)
            if any(seen["inside"]):
                raise Failure("The model runs with gradients on.")
            if set(seen["between"]) - {gradients}:
                raise Failure(_LEAKS)

    @clause("mode", 1, fresh=False)
    def test_mode(self, trial: Trial) -> None:
        """Leaves the model in the mode that the caller set"""
        trial.require_working()
        for training, name in ((True, "eval"), (False, "training")):
            if set(trial.run(watched, training, True)["modes"]) - {training}:
                raise Failure(f"The model is switched to {name} mode. The caller sets the mode.")


_ALL_FIRST = "All the tokens are made before the caller gets the first, so nothing streams."
_LEAKS = (
    "Whether gradients are on changes for the caller too. A generator that pauses at `yield` does "
    "not leave the `with` blocks around it."
)
