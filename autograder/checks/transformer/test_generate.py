"""`generate`: on a model that is only a table of logits. Sampling is judged by counting draws."""

from collections.abc import Callable, Iterator
from typing import Any

import torch
import torch.nn.functional as F
from torch import Tensor, nn

from autograder.checking import Case, Draw, Failure, OnAnyDevice, TakesArrays, Trial, cases, clause
from autograder.checks.lengths import LONG
from autograder.checks.transformer.sampling import Tally, check_shares

# A case's `model` is only for the report, where it explains the row of the `table`.
MODEL = "next logits = table[sum(ids that it sees) % len(table)]"


class Adder(nn.Module):
    """The sum of the ids so far picks a row of logits, so every token that it sees matters."""

    def __init__(self, table: Tensor, limit: int) -> None:
        super().__init__()
        self.weight, self._limit = nn.Parameter(table.detach().clone()), limit
        self.modes: list[bool] = []

    def forward(self, ids: Tensor) -> Tensor:
        _, length = ids.shape
        if length > self._limit:
            raise ValueError(f"the model got {length} tokens, and takes {self._limit} at most")
        self.modes.append(self.training)
        return F.embedding(ids.cumsum(1) % len(self.weight), self.weight)


def continued(
    generate: Any,
    prompt: Tensor,
    n_tokens: int,
    max_seq_len: int,
    model: str,
    table: Tensor,
    **temperature: float,
) -> Any:
    return generate(Adder(table, max_seq_len).eval(), prompt, n_tokens, max_seq_len, **temperature)


def modes(generate: Any, training: bool) -> list[bool]:
    """The model's mode at each call, and afterwards."""
    model = Adder(torch.eye(3), 4).train(training)
    for temperature in (0.0, 1.0):
        generate(model, torch.tensor([[1]]), 2, 4, temperature=temperature)
    return [*model.modes, model.training]


def favourites(prompt: Tensor, n_tokens: int, table: Tensor, window: Callable) -> Tensor:
    """Reads off the table what Adder favours, when it sees `window(ids)`."""
    sequences = prompt.tolist()
    for ids in sequences:
        for _ in range(n_tokens):
            ids.append(int(table[sum(window(ids)) % len(table)].argmax()))
    return torch.tensor(sequences)


def greedy(prompt: Tensor, n_tokens: int, max_seq_len: int, table: Tensor, **_: Any) -> Tensor:
    return favourites(prompt, n_tokens, table, lambda ids: ids[-max_seq_len:])


def on_table(
    about: str, table: Tensor, prompt: Tensor, n_tokens: int, max_seq_len: int, temperature: float
) -> Case:
    sizes = {"n_tokens": n_tokens, "max_seq_len": max_seq_len}
    return Case(about, prompt=prompt, **sizes, temperature=temperature, model=MODEL, table=table)


def count_draws(
    trial: Trial, table: Tensor, temperature: float, batch: int, n_tokens: int
) -> Iterator[Tally]:
    """A tally for each step and each row of the table that it met, over two calls."""
    case = on_table("", table, torch.arange(batch)[:, None] % 2, n_tokens, 4, temperature)
    runs = [outcome["output"] for outcome in trial.twice(case)]
    if any(run.shape != (batch, 1 + n_tokens) for run in runs):
        raise Failure("When sampling, the result is not (batch, seq + n_tokens).", case)
    if torch.equal(*runs) and len(runs[0].unique(dim=0)) > 2:
        raise Failure("Two calls draw the very same tokens. Is a seed set inside the function?")
    ids = torch.cat(runs).long()
    for step in range(1, 1 + n_tokens):
        rows = ids[:, :step].sum(1) % len(table)
        for row in rows.unique():
            counts = ids[rows == row, step].bincount(minlength=table.size(1))
            yield Tally(table[row], temperature, counts.double())


class TestGenerate(TakesArrays, OnAnyDevice):
    adapter = staticmethod(continued)
    reference = staticmethod(greedy)

    @staticmethod
    def case(
        draw: Draw,
        about: str,
        shape: tuple[int, int],
        n_tokens: int,
        max_seq_len: int,
        temperature: float = 0.0,
        gap: float = 1,
    ) -> Case:
        """Logits `gap` apart, all below 0 as GPT-2's are, and another favourite in each row."""
        vocab = 11
        ranks, shifts = draw(vocab).argsort(), draw(vocab).argsort()
        table = torch.stack([ranks.roll(-shift) for shift in shifts.tolist()]).double()
        prompt = draw.ids(vocab, *shape)
        return on_table(about, gap * (table - 20), prompt, n_tokens, max_seq_len, temperature)

    @cases(
        points=4,
        advice="Each new token is the model's favourite after all the tokens so far. This model's "
        "logits are the row of `table` at the sum of the ids that it sees, wrapping round.",
    )
    def test_values(self, draw: Draw) -> Iterator[Case]:
        """Appends the most likely token, again and again"""
        prompt, table = torch.tensor([[1, 1]]), torch.eye(3).double()
        yield on_table("", table, prompt, n_tokens=3, max_seq_len=8, temperature=0.0)
        yield self.case(draw, "a single sequence", (1, 3), 5, 9)
        yield self.case(draw, "several sequences", (3, 2), 4, 8)
        yield self.case(draw, "several sequences", (2, 4), draw.size(5, 7), 12, temperature=0)

    @cases(points=2, advice="Of a longer sequence, the model sees the latest max_seq_len tokens.")
    def test_window(self, draw: Draw) -> Iterator[Case]:
        """Shows the model no more than max_seq_len tokens"""
        yield self.case(draw, "a sequence that outgrows max_seq_len", (2, 2), 6, 3)
        yield self.case(draw, "a prompt longer than max_seq_len", (4, 6), 2, 3)
        yield self.case(draw, "a max_seq_len of 1", (2, 2), 3, 1)

    @cases(advice="The largest logit wins by any margin, and no token or length ends the run.")
    def test_edges(self, draw: Draw) -> Iterator[Case]:
        """Works at size 1, at length, and where logits are close"""
        yield self.case(draw, "every size 1", (1, 1), 1, 1)
        close = self.case(draw, "logits that are close together", (3, 2), 4, 8, gap=1e-4)
        close.arguments["table"] -= 10  # where half precision cannot tell them apart
        yield close
        yield self.case(draw, "a long prompt", (2, LONG), 2, LONG + 10)
        zeros = self.case(draw, "new tokens that are all 0", (1, 2), 3, 8)
        zeros.arguments["table"][:, 0] = 0
        yield zeros

    @cases(advice="Unless a temperature is given it is 0, and the largest logit wins.")
    def test_default(self, draw: Draw) -> Iterator[Case]:
        """Is greedy by default"""
        case = self.case(draw, "no temperature given", (3, 2), 3, 8, gap=0.01)
        del case.arguments["temperature"]
        yield case

    @cases(points=3, advice="At so low a temperature, the likeliest token is all but certain.")
    def test_sampling(self, draw: Draw) -> Iterator[Case]:
        """Samples the favourite at a very low temperature"""
        # The runner-up has a probability of exp(-50). At temperature 1, none is far ahead.
        yield self.case(draw, "a very low temperature", (2, 2), 3, 3, temperature=0.001, gap=0.05)

    @clause("sampling", order=1)
    def test_frequencies(self, trial: Trial) -> None:
        """Draws tokens as often as softmax(logits / temperature) says"""
        trial.require_working()
        first, second = (trial.draw(4).argsort() for _ in range(2))
        logits = trial.draw.of([1.5, 1, 0, -1])
        small = torch.stack([logits[first], logits[second], logits[first].flip(0)])
        wide = torch.linspace(0, -2, 400).double()[None]
        tallies = [
            *count_draws(trial, small, temperature=0.5, batch=2000, n_tokens=2),
            *count_draws(trial, small, temperature=2.0, batch=2000, n_tokens=2),
            *count_draws(trial, wide, temperature=1.0, batch=250, n_tokens=1),
        ]
        check_shares(tallies)

    @clause("mode", 1, fresh=False)
    def test_mode(self, trial: Trial) -> None:
        """Leaves the model in the mode that the caller set"""
        trial.require_working()
        for training, name in ((True, "eval"), (False, "training")):
            if set(trial.run(modes, training)) - {training}:
                raise Failure(f"The model is switched to {name} mode. The caller sets the mode.")


# Known mistakes


def with_count(change: Callable[[int, int], int]) -> Any:
    """`change(n_tokens, n_given)` tokens are made."""
    return lambda prompt, n_tokens, **rest: greedy(prompt, change(n_tokens, prompt.size(1)), **rest)


def seeing(window: Callable[[list[int], int, int], list[int]]) -> Any:
    """The model sees `window(ids, max_seq_len, n_given)`."""

    def mistake(prompt: Tensor, n_tokens: int, max_seq_len: int, table: Tensor, **_: Any) -> Any:
        n_given = prompt.size(1)
        return favourites(prompt, n_tokens, table, lambda ids: window(ids, max_seq_len, n_given))

    return mistake


def returning(cut: Callable[[Tensor, int, int], Tensor]) -> Any:
    """Of the right result, `cut(ids, max_seq_len, n_given)` is returned."""
    return lambda **given: cut(greedy(**given), given["max_seq_len"], given["prompt"].size(1))


def up_to_token_zero(ids: Tensor, limit: int, n_given: int) -> Tensor:
    steps_before = int(ids[:, n_given:].any(0).cumprod(0).sum())
    return ids[:, : n_given + steps_before + 1]


TestGenerate.mistakes = {
    "Only the new tokens are returned. The result starts with the prompt.": (
        returning(lambda ids, limit, n_given: ids[:, n_given:])
    ),
    "One token too few is made.": with_count(lambda n_tokens, n_given: n_tokens - 1),
    "One token too many is made.": with_count(lambda n_tokens, n_given: n_tokens + 1),
    "n_tokens is taken as the total length. It counts the new tokens alone.": (
        with_count(lambda n_tokens, n_given: n_tokens - n_given)
    ),
    "The sequence itself is cut to max_seq_len, so its start is lost. Only what the model "
    "sees is cut.": returning(lambda ids, limit, n_given: ids[:, -limit - 1 :]),
    "The result is cut to max_seq_len. Only what the model sees is cut.": (
        returning(lambda ids, limit, n_given: ids[:, -limit:])
    ),
    "Generation stops at max_seq_len. It goes on, with the model seeing the latest tokens.": (
        returning(lambda ids, limit, n_given: ids[:, : max(limit, n_given)])
    ),
    "Generation stops at token 0, as if it marked the end. Nothing does here.": (
        returning(up_to_token_zero)
    ),
    "The token with the smallest logit is taken.": (
        lambda table, **rest: greedy(table=-table, **rest)
    ),
    "The logits are read at the first position. The last one predicts the next token.": (
        seeing(lambda ids, limit, n_given: ids[-limit:][:1])
    ),
    "The model sees only the latest token. It has no memory, so it needs the others too.": (
        seeing(lambda ids, limit, n_given: ids[-1:])
    ),
    "After the first step the model sees only the latest token. It has no memory.": (
        seeing(lambda ids, limit, n_given: ids[-limit if len(ids) == n_given else -1 :])
    ),
    "The model is given the prompt each time, and never the new tokens.": (
        seeing(lambda ids, limit, n_given: ids[:n_given][-limit:])
    ),
    "Of a long sequence, the model is given the first tokens. It needs the latest.": (
        seeing(lambda ids, limit, n_given: ids[:limit])
    ),
    "While the sequence is shorter than max_seq_len, the model's window starts at a negative "
    "index. That counts from the end, so the first tokens are lost.": (
        seeing(lambda ids, limit, n_given: ids[len(ids) - limit :])
    ),
    "The model is given one token fewer than max_seq_len allows.": (
        seeing(lambda ids, limit, n_given: ids[-max(limit - 1, 1) :])
    ),
}
TestGenerate.errors = {
    "the model got": "The model is given more than max_seq_len tokens. Its input has to be "
    "cut at every step, along the sequence's axis.",
    "probability tensor contains|invalid multinomial|Simplex|robabilities .*NaN": "These are "
    "not probabilities. Are they still logits, was there a division by a temperature of 0, "
    "or did an exponential or a power overflow, or round them all to 0?",
    "same number of dimensions": "The new ids need the shape (batch, 1) to join the sequence.",
}
