"""Judges `generate_cached`'s sampling. Each draw is a whole step, so they are few and telling."""

from typing import Any

import torch
from torch import Tensor

from autograder.checking import Failure, Trial
from autograder.checks.inference.models import Adder, caches_of
from autograder.checks.transformer.sampling import DISTORTIONS, Tally, fits, wrong_shares

Run = tuple[Tensor, dict[str, Any]]  # the logits at every step, and the sampling arguments
SHARES = torch.tensor([0.34, 0.28, 0.22, 0.16], dtype=torch.float64)
# Of four tokens with those shares, each of these leaves just the first two.
FILTERS: dict[str, dict[str, Any]] = {
    "top_k": {"top_k": 2},
    "top_p": {"top_p": 0.55},
    "both": {"top_k": 3, "top_p": 0.7},
}


def drawn(generate: Any, runs: list[Run], n_tokens: int) -> list[list[int]]:
    def tokens(logits: Tensor, how: dict[str, Any]) -> Any:
        model = Adder(logits[None].float()).eval()
        return generate(model, torch.tensor([[0]]), caches_of([]), n_tokens, **how)

    return [[int(torch.as_tensor(token).flatten()[-1]) for token in tokens(*run)] for run in runs]


def at(temperature: float, shares: Tensor, **filters: Any) -> Run:
    """A run whose unfiltered softmax at this temperature has these shares."""
    return temperature * (2 + shares.log()), {"temperature": temperature, **filters}


def check_temperature(trial: Trial) -> None:
    # A long tail, most of it before the favourite: noise that is not Gumbel's never reaches it.
    tail = torch.linspace(3, 2, 200, dtype=torch.float64)
    peaked, flat = 0.6 * tail / tail.sum(), tail.sqrt() / tail.sqrt().sum()
    peaked[-1] += 0.4
    shares = [peaked, peaked, flat]
    runs = [at(*each) for each in zip((0.125, 8.0, 8.0), shares, strict=True)]
    draws = trial.run(drawn, runs, 100, slow=True)
    if draws[0] == draws[1] and len(set(draws[0])) > 2:
        raise Failure("Two calls draw the very same tokens. Is a seed set inside the function?")
    tallies = [
        Tally(logits, how["temperature"], share, counted(tokens, len(logits)))
        for (logits, how), share, tokens in zip(runs, shares, draws, strict=True)
    ]
    for tally in tallies:
        if not fits(tally):
            causes = [s for s, how in DISTORTIONS.items() if all(fits(t, how) for t in tallies)]
            raise wrong_shares(tally, causes[0] if len(causes) == 1 else None)


def counted(tokens: list[int], vocab: int) -> Tensor:
    return (torch.tensor(tokens)[:, None] == torch.arange(vocab)).sum(0).double()


def check_filters(trial: Trial) -> None:
    runs = {name: at(1.0, SHARES, **filters) for name, filters in FILTERS.items()}
    runs["hot"] = at(20.0, SHARES, **FILTERS["top_p"])
    # A token that should come up is missing from 50 draws less than once in 1e12 times.
    seen = dict(zip(runs, map(set, trial.run(drawn, [*runs.values()], 50, slow=True)), strict=True))
    if not (wrong := [name for name in runs if seen[name] != {0, 1}]):
        return
    logits, how = runs[wrong[0]]
    (unfiltered,) = trial.run(drawn, [at(how["temperature"], SHARES)], 50, slow=True)
    if len(set(unfiltered)) < 3 and seen[wrong[0]] < {0, 1}:
        return  # it draws too few without a filter too, which the check of temperature charges
    cause = _filter_mistake(wrong, seen)
    rows = {"logits": logits, **how, "expected": [0, 1], "got": sorted(seen[wrong[0]])}
    failure = Failure(cause or "The filters leave other tokens.", named=bool(cause), **rows)
    raise failure.note("Those are the tokens that came up in 50 draws.")


def _filter_mistake(wrong: list[str], seen: dict[str, set[int]]) -> str | None:
    if wrong == ["hot"] and seen["hot"] == {0}:
        return "The logits are filtered before the temperature has changed their probabilities."
    if wrong == ["both"]:
        return "top_k and top_p each work alone. Together, top_p counts among what top_k left."
    match [name for name in ("top_k", "top_p") if 3 in seen[name]]:
        case [name]:
            return f"{name} has no effect on which tokens are drawn."
        case [_, _]:
            return "Neither top_k nor top_p has any effect on which tokens are drawn."
    return None
