"""Judges a sampler by how often it draws each token, so that any stream of numbers will do."""

import math
from collections.abc import Callable
from typing import NamedTuple

import torch
from torch import Tensor

from autograder.checking import Failure

Law = Callable[[Tensor, float], Tensor]  # from logits and a temperature to probabilities


class Tally(NamedTuple):
    """How often each token was drawn from one row of logits."""

    logits: Tensor
    temperature: float
    counts: Tensor


def tempered(logits: Tensor, temperature: float) -> Tensor:
    return torch.distributions.utils.logits_to_probs(logits / temperature)


def in_bins(values: Tensor) -> Tensor:
    """A large vocabulary is counted in four runs of tokens."""
    return values.view(4, -1).sum(1)


def fits(tally: Tally, law: Law) -> bool:
    """By Chernoff's bound, a count fails by chance less than once in 1e12 times."""
    logits, temperature, counts = tally
    p = in_bins(law(logits, temperature)).clamp(1e-15, 1 - 1e-15)
    f = in_bins(counts) / counts.sum()
    divergence = torch.xlogy(f, f / p) + torch.xlogy(1 - f, (1 - f) / (1 - p))
    return bool((counts.sum() * divergence <= math.log(2e12)).all())


def check_shares(tallies: list[Tally]) -> None:
    """Each tally has to fit the softmax. The last is of sequences that are all alike."""
    for tally in tallies:
        if not fits(tally, tempered):
            raise wrong_shares(tally, sampling_mistake(tallies, tally.counts))


def wrong_shares(tally: Tally, cause: str | None) -> Failure:
    logits, temperature, counts = tally
    failure = Failure(
        cause or "The shares are further from the softmax than chance explains.",
        named=bool(cause),
        temperature=temperature,
        logits=logits,
        expected=in_bins(tempered(logits, temperature)),
        got=in_bins(counts) / counts.sum(),
    )
    runs = f", in runs of {len(logits) // 4} tokens" if len(logits) > 4 else ""
    failure.notes = [f"Those are the tokens' shares of {counts.sum():.0f} draws{runs}."]
    return failure


# Known mistakes

WRONG_LAWS: dict[str, Law] = {
    "The most likely token is always taken. Above temperature 0, tokens are drawn at random.": (
        lambda logits, _: tempered(logits, 1e-6)
    ),
    "The temperature has no effect. It divides the logits: dividing the probabilities changes "
    "nothing, since they are normalised again.": lambda logits, _: tempered(logits, 1),
    "The logits are multiplied by the temperature, not divided.": (
        lambda logits, temperature: tempered(logits, 1 / temperature)
    ),
    "The temperature is applied twice.": lambda logits, t: tempered(logits, t**2),
    "The softmax is applied twice: probabilities are used where logits are expected.": (
        lambda logits, temperature: tempered(tempered(logits, temperature), 1)
    ),
    "The softmax is applied twice, once before the temperature and once after it.": (
        lambda logits, temperature: tempered(tempered(logits, 1), temperature)
    ),
    "Every token is equally likely, whatever its logit.": lambda logits, _: tempered(0 * logits, 1),
}


def sampling_mistake(tallies: list[Tally], counts: Tensor) -> str | None:
    """What explains all of the tallies, or else the `counts` that are off."""
    for sentence, law in WRONG_LAWS.items():
        if all(fits(tally, law) for tally in tallies):
            return sentence
    # The last tally's sequences are all alike, and a softmax across them gives equal shares.
    if fits(tallies[-1], lambda logits, _: tempered(0 * logits, 1)):
        return "The softmax runs along the batch. It has to run along the vocabulary."
    if counts.count_nonzero() == 1:
        return "Every sequence gets the same token here. Each needs a random draw of its own."
    if not in_bins(counts).all():
        return "The less likely tokens never come up. The draw is from all of the tokens."
    return None
