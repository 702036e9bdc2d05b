"""`filter_logits`: rows that fall off at different rates, so that each has a cut of its own."""

from collections.abc import Iterator
from typing import Any

import torch
from torch import Tensor

from autograder.checking import Case, Draw, OnAnyDevice, TakesArrays, cases, recorded

# How far each logit of a row is below the next larger one. With these, no total of probabilities
# of such rows is within 0.001 of its top_p, whatever the order of the tokens.
GAPS = (0.35, 0.9, 0.1, 0.55)


def rows(draw: Draw, *shape: int, mean: float = 0.0) -> Tensor:
    """Logits in a random order, each row at a level of its own."""
    places = draw(*shape).argsort().view(-1, shape[-1])
    gaps = draw.of([GAPS[row % len(GAPS)] for row in range(len(places))])
    levels = draw(len(places), 1, mean=mean + 2)
    return (levels - gaps[:, None] * places).view(shape)


class TestFilterLogits(TakesArrays, OnAnyDevice):
    errors = {
        "selected index k out of range": "topk is asked for more entries than its axis has.",
    }

    @recorded
    def reference(logits: Tensor, top_k: int | None = None, top_p: float | None = None) -> Any: ...

    @cases(points=4, advice="A token that stays keeps its place and its logit. The rest are -inf.")
    def test_values(self, draw: Draw) -> Iterator[Case]:
        """Keeps the likeliest tokens of each row"""
        yield Case(logits=draw.of([[1, 4, 2, 3]]), top_k=2)
        shares = draw.of([[0.15, 0.1, 0.5, 0.25]])
        yield Case(
            "top_p, and probabilities of 0.15, 0.1, 0.5, 0.25", logits=shares.log(), top_p=0.6
        )
        yield Case("top_p", logits=rows(draw, 1, 9), top_p=0.8)
        yield Case("top_k, and several rows", logits=rows(draw, 3, 7), top_k=3)
        yield Case("top_p, and several rows", logits=rows(draw, 4, 8), top_p=0.68)

    @cases(points=2, advice="top_p counts the probabilities among the tokens that top_k left.")
    def test_both(self, draw: Draw) -> Iterator[Case]:
        """Applies top_k, and then top_p"""
        shares = draw.of([[0.2, 0.4, 0.1, 0.3]])
        about = "both filters, and probabilities of 0.2, 0.4, 0.1, 0.3"
        yield Case(about, logits=shares.log(), top_k=3, top_p=0.75)
        yield Case("both filters", logits=rows(draw, 1, 9), top_k=5, top_p=0.6)
        yield Case("both filters, and several rows", logits=rows(draw, 3, 9), top_k=4, top_p=0.8)

    @cases(advice="The vocabulary is the last axis, however many come before it.")
    def test_ranks(self, draw: Draw) -> Iterator[Case]:
        """Takes logits of any rank"""
        for about, shape in (("one axis", (6,)), ("three axes", (2, 3, 6))):
            yield Case(about, logits=rows(draw, *shape), top_k=2)
            yield Case(about, logits=rows(draw, *shape), top_p=0.68)
        yield Case("three axes, one of size 1", logits=rows(draw, 2, 1, 6), top_p=0.68)

    @cases(advice="At least one token always stays, and it may be that all do.")
    def test_limits(self, draw: Draw) -> Iterator[Case]:
        """Keeps one token, or all of them, at the limits"""
        yield Case("top_k and top_p both None", logits=rows(draw, 1, 4))
        yield Case("a top_k of 1", logits=rows(draw, 2, 4), top_k=1)
        yield Case("a top_k equal to vocab", logits=rows(draw, 2, 4), top_k=4)
        yield Case("a top_k above vocab", logits=rows(draw, 2, 4), top_k=6)
        yield Case("a top_p that the favourite crosses", logits=rows(draw, 2, 4), top_p=0.05)
        yield Case("a single token", logits=rows(draw, 1, 1), top_k=1, top_p=0.5)
        # Many rows, since a row's total may round to just above 1 or just below.
        yield Case("a top_p of 1", logits=rows(draw, 304, 5), top_p=1.0)

    @cases(advice="Logits may be of any size, and one that is -inf stays so.")
    def test_extremes(self, draw: Draw) -> Iterator[Case]:
        """Takes large logits, -inf, and a large vocabulary"""
        yield Case("logits around 200", logits=rows(draw, 1, 6, mean=200), top_p=0.68)
        yield Case("logits around -200", logits=rows(draw, 1, 6, mean=-200), top_p=0.68)
        yield Case("a logit of exactly 0", logits=draw.of([[-1, 0, -2, 1]]), top_k=3)
        holed = draw.of([[1, -torch.inf, 2, -torch.inf, 0]])
        yield Case("logits that are -inf already", logits=holed, top_k=3)
        yield Case("logits that are -inf already", logits=holed, top_p=0.8)
        yield Case("logits that are close together", logits=draw.of([[9, 9.0002, 9.0001]]), top_k=2)
        shares = draw.of([[0.2, 0.5002, 0.2998]])
        yield Case("a total just above top_p", logits=shares.log(), top_p=0.5001)
        flat = draw(1, 300).argsort().double() / 128
        yield Case("a top_p that takes over a hundred tokens", logits=flat, top_p=0.75)
