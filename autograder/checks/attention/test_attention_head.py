"""`AttentionHead`: three projections, then causal self-attention or unmasked cross-attention."""

from collections.abc import Callable, Iterator
from dataclasses import replace
from typing import Any

import torch
import torch.nn.functional as F
from torch import Tensor, nn

from autograder.checking import (
    Case,
    Draw,
    Failure,
    ModuleContract,
    OffLimits,
    Trial,
    Weights,
    cases,
    clause,
)
from autograder.checks.attention import test_scaled_attention as scaled
from autograder.checks.attention.test_causal_mask import causal
from autograder.checks.lengths import LONG
from autograder.worker.calls import perform

LAYERS = ("query", "key", "value")


def is_linear(subject: Any, settings: dict[str, Any], name: str) -> bool:
    return isinstance(getattr(subject(*settings.values()), name), nn.Linear)


def expect_linear(trial: Trial, *names: str) -> None:
    for name in names:
        if not trial.run(is_linear, trial.cases()[0].settings, name):
            raise Failure(f"`{name}` has to be an nn.Linear.")


def x_as_context(module: Any, x: Tensor, context: Tensor) -> Any:
    return module(x, context=x)


def longest_stored_axis(subject: Any) -> int:
    module = subject(2, 2)
    stored = [each for each in (*module.buffers(), *vars(module).values()) if torch.is_tensor(each)]
    return max((size for tensor in stored for size in tensor.shape), default=0)


class TestAttentionHead(ModuleContract):
    off_limits = OffLimits(
        "It does the attending; the point is to use what you have built.",
        operations="scaled_dot_product|flash_attention|efficient_attention",
    )

    @staticmethod
    def reference(x: Tensor, weights: Weights, context: Tensor | None = None, **_: int) -> Tensor:
        source = x if context is None else context
        q = F.linear(x, weights["query.weight"])
        k, v = (F.linear(source, weights[f"{layer}.weight"]) for layer in ("key", "value"))
        return F.scaled_dot_product_attention(q, k, v, is_causal=context is None)

    @staticmethod
    def case(
        draw: Draw, about: str, shape: tuple[int, ...], head_size: int, n_keys: int = 0
    ) -> Case:
        """`n_keys` is the length of the context, if there is one."""
        batch, _, embed_dim = shape
        context = {"context": draw(batch, n_keys, embed_dim)} if n_keys else {}
        # Projections of order 1 give weights that are neither flat nor one-hot.
        weights = {f"{n}.weight": draw(head_size, embed_dim, std=embed_dim**-0.5) for n in LAYERS}
        case = Case(about, x=draw(*shape), **context)
        case.on(weights, embed_dim=embed_dim, head_size=head_size)
        return scaled.allow_rounded_scale(case, head_size)

    @staticmethod
    def by_hand(about: str, x: list[float], *factors: float) -> Case:
        """One feature, and projections that only multiply it: for query, key and value."""
        weights = {f"{n}.weight": Draw.of([[f]]) for n, f in zip(LAYERS, factors, strict=True)}
        return Case(about, x=Draw.of(x).view(1, -1, 1)).on(weights, embed_dim=1, head_size=1)

    @cases(points=3)
    def test_values(self, draw: Draw) -> Iterator[Case]:
        """Matches torch's causal attention"""
        yield self.by_hand("", [1, 2], 1, 0.5, 10)
        yield self.case(draw, "all sizes unequal", (2, 3, 6), 4)
        yield self.case(draw, "a longer sequence", (1, draw.size(9, 12), 6), 4)
        yield self.case(draw, "all sizes equal", (3, 3, 3), 3)
        yield self.case(draw, "a head wider than the input", (2, 4, 3), 7)
        yield self.by_hand("scores that are exactly 0", [1, 0, 2], 1, 1, 1)

    @cases(points=2, advice="Keys and values come from the context, and nothing is masked.")
    def test_context(self, draw: Draw) -> Iterator[Case]:
        """Attends to the whole of a context"""
        yield self.case(draw, "a context as long as x", (2, 3, 6), 4, n_keys=3)
        yield self.case(draw, "a context longer than x", (2, 3, 6), 4, n_keys=5)
        yield self.case(draw, "a context shorter than x", (2, 5, 3), 2, n_keys=2)
        same = self.case(draw, "a context that equals x", (2, 3, 6), 4)
        same.arguments["context"] = same.arguments["x"]
        yield same

    @clause("context")
    def test_x_as_its_own_context(self, trial: Trial) -> None:
        """Masks nothing when x itself is passed as the context"""
        for case in trial.working("context"):
            if case.arguments["context"] is case.arguments["x"]:
                call = replace(self.call(case), adapter=x_as_context)
                if failure := trial.difference(case, *trial.run(perform, [call], case=case)):
                    cause = "When the context is x itself, it is still a context, and not masked."
                    raise Failure(cause, case, **failure.rows)

    @cases(advice="Scores may be large: nothing may clip them, or count on their being small.")
    def test_large_scores(self, draw: Draw) -> Iterator[Case]:
        """Is right when the scores are large"""
        yield self.by_hand("scores in the hundreds", [10, 20, -20], 1, 1, 0.1)
        yield self.by_hand("allowed scores far below a masked one", [200, 1], 1, -1, 0.01)

    @cases(advice="Every size may be 1, and the sequence has no greatest length.")
    def test_sizes(self, draw: Draw) -> Iterator[Case]:
        """Works at size 1, and on long sequences"""
        yield self.case(draw, "a single position", (2, 1, 6), 4)
        yield self.case(draw, "a single query", (1, 1, 6), 4, n_keys=3)
        yield self.case(draw, "a context of one position", (2, 3, 6), 4, n_keys=1)
        yield self.case(draw, "a long sequence", (1, LONG, 2), 2)
        yield self.case(draw, "a long context", (1, 2, 2), 2, n_keys=2 * LONG)

    @clause("sizes", fresh=False)
    def test_beyond_a_stored_mask(self, trial: Trial) -> None:
        """Works on a sequence longer than any mask that it stores"""
        trial.require_working()
        if LONG <= (stored := trial.run(longest_stored_axis)) <= 4 * LONG:
            trial.expect([self.case(trial.draw, "a long sequence", (1, stored + 1, 2), 2)])

    @clause("parameters", fresh=False)
    def test_layers(self, trial: Trial) -> None:
        """Holds its projections as nn.Linear layers"""
        expect_linear(trial, *LAYERS)


# Known mistakes


def past(n_queries: int, n_keys: int) -> Tensor:
    return causal(max(n_queries, n_keys))[:n_queries, :n_keys]


def head(
    attend: Callable[..., Tensor] = F.scaled_dot_product_attention,
    layers: tuple[str, ...] = LAYERS,
    sources: str = "xcc",  # of q, k and v: x, or the context if there is one
    own_mask: Callable[[int, int], Tensor | None] = past,
    cross_mask: Callable[[int, int], Tensor | None] = lambda *_: None,
) -> Any:
    """The reference in steps, so that a mistake can replace one."""

    def forward(x: Tensor, weights: Weights, context: Any = None, **_: int) -> Tensor:
        inputs = {"x": x, "c": x if context is None else context}
        q, k, v = (
            F.linear(inputs[source], weights[f"{layer}.weight"])
            for source, layer in zip(sources, layers, strict=True)
        )
        mask = own_mask if context is None else cross_mask
        return attend(q, k, v, mask(q.size(1), k.size(1)))

    return forward


def output_of(attention: Any) -> Any:
    return head(lambda *arguments: attention(*arguments)[0])


def scaled_by_embed_dim(x: Tensor, embed_dim: int, **others: Any) -> Tensor:
    return output_of(scaled.scaled_by(lambda *_: embed_dim**-0.5))(x, **others)


TestAttentionHead.mistakes = {
    "Self-attention is not masked, so a position sees later ones. (An operation whose result "
    "is not kept has no effect.)": head(own_mask=lambda *_: None),
    "The causal mask is transposed: each position sees the future and not the past.": (
        head(own_mask=lambda n, _: causal(n).T)
    ),
    "The causal mask has one diagonal too many, so each position sees the next one.": (
        head(own_mask=lambda n, _: causal(n + 1)[1:, :-1])
    ),
    "The causal mask hides the diagonal too, which leaves position 0 with no key at all.": (
        output_of(scaled.masked_by(lambda scores, mask: scaled.hide(scores, mask.tril(-1))))
    ),
    "A score that happens to be 0 is masked too. Only a key's position decides.": (
        output_of(scaled.normalised_by(lambda s: scaled.hide(s, s != 0).softmax(-1)))
    ),
    "Cross-attention is masked too. With a context, each position sees all of it.": (
        head(cross_mask=past)
    ),
    "A context as long as x is masked. What decides is whether there is a context, not its "
    "length.": head(cross_mask=lambda n, m: past(n, m) if n == m else None),
    f"{scaled.SCALE} scaled by embed_dim. The scale comes from head_size.": scaled_by_embed_dim,
    "The context is not used: keys and values still come from x.": head(sources="xxx"),
    "The values come from x. With a context, both keys and values come from it.": (
        head(sources="xcx")
    ),
    "The keys come from x. With a context, both keys and values come from it.": (
        head(sources="xxc")
    ),
    "The queries come from the context. They always come from x.": head(sources="ccc"),
    "x and the context have changed places. The queries come from x.": head(sources="cxx"),
    "The `query` and `key` layers have changed places: the keys ask, and the queries answer.": (
        head(layers=("key", "query", "value"))
    ),
    "The `key` and `value` layers have changed places.": head(layers=("query", "value", "key")),
    "The `key` layer makes the queries too.": head(layers=("key", "key", "value")),
    "The `query` layer makes the keys too.": head(layers=("query", "query", "value")),
    "The `key` layer makes the values too.": head(layers=("query", "key", "key")),
    "All three names hold one and the same layer.": head(layers=("value",) * 3),
    "The result is the attention weights. The contract asks for the output.": (
        head(lambda *arguments: scaled.attend(*arguments)[1])
    ),
    "The weights are returned too. The contract asks for the output alone.": head(scaled.attend),
}
TestAttentionHead.mistakes |= {
    sentence: output_of(mistake)
    for sentence, mistake in scaled.TestScaledAttention.mistakes.items()
}
TestAttentionHead.errors = {
    r"(?s)(size of tensor|broadcast|expand|shape).*\n.*(mask|tril|triu)": "The mask does not "
    "fit the scores. It has to be as long as this call's sequence, which has no maximum, and "
    "a context needs none.",
}
