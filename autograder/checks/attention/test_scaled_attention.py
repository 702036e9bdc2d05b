"""`scaled_attention`: an output and its weights, for any leading axes, mask and size of score."""

import math
from collections.abc import Callable, Iterator
from typing import Any

import torch
import torch.nn.functional as F
from torch import Tensor

from autograder.checking import Case, Draw, Failure, OffLimits, TensorContract, Trial, cases, clause
from autograder.checks.lengths import LONG


def attend(q: Tensor, k: Tensor, v: Tensor, mask: Any = None, scale: Any = None) -> Any:
    """Torch's attention. With the identity for its values, it gives the weights."""
    if mask is not None:
        mask = mask.expand(*q.shape[:-1], k.size(-2))
    identity = torch.eye(k.size(-2), dtype=q.dtype).expand(*k.shape[:-1], -1)
    return tuple(F.scaled_dot_product_attention(q, k, x, mask, scale=scale) for x in (v, identity))


def allow_rounded_scale(case: Case, dk: int) -> Case:
    """The scale may be a float32 constant. Where it is a power of two, that rounds nothing."""
    return case.within(float32_inside=dk not in (1, 4, 16))


class TestScaledAttention(TensorContract):
    outputs = ("output", "weights")
    off_limits = OffLimits(
        "It does the whole exercise; the point is to see what is inside it.",
        operations="scaled_dot_product|multi_head_attention|flash_attention|efficient_attention",
        functions=("torch.nn.MultiheadAttention.forward",),
    )

    @staticmethod
    def reference(q: Tensor, k: Tensor, v: Tensor, mask: Tensor | None = None) -> Any:
        return attend(q, k, v, mask)

    @staticmethod
    def case(
        draw: Draw, about: str, lead: tuple[int, ...], sizes: tuple[int, ...], **mask: Any
    ) -> Case:
        n_queries, n_keys, dk, dv = sizes
        q, k, v = draw(*lead, n_queries, dk), draw(*lead, n_keys, dk), draw(*lead, n_keys, dv)
        return allow_rounded_scale(Case(about, q=q, k=k, v=v, **mask), dk)

    @cases(points=3)
    def test_values(self, draw: Draw) -> Iterator[Case]:
        """Matches torch's attention"""
        q, k = draw.of([[[1, 1, 1, 1]]]), draw.of([[[1, 1, 0, 0], [0, 0, 0, -1]]])
        yield Case(q=q, k=k, v=draw.of([[[10], [20]]]))
        yield self.case(draw, "no leading axes", (), (2, 3, 4, 5))
        yield self.case(draw, "as many queries as keys", (2,), (3, 3, 4, 4))
        yield self.case(draw, "one leading axis, and all sizes unequal", (2,), (3, 5, 6, 7))
        yield self.case(draw, "two leading axes", (2, 3), (draw.size(6, 8), 5, 16, 4))
        yield self.case(draw, "three leading axes", (2, 2, 3), (2, 4, 3, 5))
        yield self.case(draw, "a mask", (2,), (4, 4, 4, 4), mask=draw.mask(2, 4, 4))

    @cases(points=2, advice="A mask is lined up with the scores from the right, and True allows.")
    def test_masks(self, draw: Draw) -> Iterator[Case]:
        """Attends only where the mask allows"""
        q, k, v = draw.of([[[1]]]), draw.of([[[1], [2], [3]]]), draw.of([[[10], [20], [30]]])
        yield Case("a mask", q=q, k=k, v=v, mask=torch.tensor([[[True, True, False]]]))
        for about, lead, shape in (
            ("a mask and no leading axes", (), (3, 4)),
            ("a mask with one axis", (2,), (4,)),
            ("one mask for the whole batch", (3,), (3, 4)),
            ("a mask for each sequence, shared by its queries", (3,), (3, 1, 4)),
            ("a mask for each sequence, shared by its heads", (2, 2), (2, 1, 3, 4)),
            ("a mask for each head, shared by the batch", (2, 2), (2, 3, 4)),
        ):
            yield self.case(draw, about, lead, (3, 4, 4, 2), mask=draw.mask(*shape))
        uneven = torch.tensor([[True, False, True], [True, True, False], [False, True, True]])
        yield self.case(draw, "a square mask, and equal sizes", (3, 3), (3, 3, 3, 3), mask=uneven)
        q, k = draw.of([[[1], [0]]]), draw.of([[[0], [-1], [3]]])
        yield Case("a mask, and allowed scores of exactly 0", q=q, k=k, v=v, mask=uneven[1])
        everything = torch.ones(3, 1, dtype=torch.bool)
        yield self.case(draw, "a mask that allows all", (2,), (3, 3, 4, 2), mask=everything)

    @clause("masks")
    def test_masked_weights_are_zero(self, trial: Trial) -> None:
        """Gives masked keys a weight of exactly 0"""
        for case in trial.working("masks"):
            weights = torch.as_tensor(trial.outcome(case)["output"][1])
            if (leaked := weights * ~case.arguments["mask"]).any():
                cause = "A masked key gets a tiny weight. It has to be exactly 0, as exp(-inf) is."
                raise Failure(cause, case, weight=leaked.abs().max().item())

    @cases(advice="Scores reach ±1e6: nothing may clip them, or count on their being small.")
    def test_extreme_scores(self, draw: Draw) -> Iterator[Case]:
        """Is right for scores up to ±1e6"""
        masked = {"mask": torch.tensor([False, True, True])}
        v, wide = draw.of([[[10], [20], [30]]]), [1000, 900, -1000]
        for about, queries, keys, mask in (
            ("scores around 100", [1], [100, 99, 98], {}),
            ("scores around -200", [1], [-200, -201, -202], {}),
            ("rows whose scores differ hugely", [1000, -0.001], wide, {}),
            ("scores around -1e6", [1000], [-1000, -900, -950], {}),
            ("a mask, and allowed scores around -1e6", [1000], [0, -1000, -999], masked),
            ("a masked key that has by far the best score", [1000], [1000, -1000, -999], masked),
        ):
            q, k = draw.of(queries).view(1, -1, 1), draw.of(keys).view(1, -1, 1)
            # A score of 200 is rounded by 1e-5; that reaches the output times 30, and the gradient
            # times another 1,000.
            yield Case(about, q=q, k=k, v=v, **mask).within(5e-3)

    @cases()
    def test_sizes(self, draw: Draw) -> Iterator[Case]:
        """Works at size 1, and on long sequences"""
        yield self.case(draw, "a single query", (2,), (1, 3, 4, 2))
        yield self.case(draw, "a single key", (2,), (3, 1, 4, 2))
        yield self.case(draw, "every size 1", (1, 1), (1, 1, 1, 1), mask=torch.tensor([[True]]))
        yield self.case(draw, "wide heads", (1,), (2, 3, 130, 2))
        yield self.case(draw, "over 1,000 queries", (1,), (LONG, 2, 4, 1), mask=draw.mask(LONG, 2))
        yield self.case(draw, "over 1,000 keys", (1,), (2, LONG, 4, 1))


# Known mistakes

SCALE = "That is what you get when the scores are"
MASK = "That is what you get when masked"


def scores_of(q: Tensor, k: Tensor) -> Tensor:
    return torch.linalg.vecdot(q.unsqueeze(-2), k.unsqueeze(-3)) * k.size(-1) ** -0.5


def hide(scores: Tensor, mask: Tensor | None, fill: float = -math.inf) -> Tensor:
    return scores if mask is None else scores.where(mask, fill)


def shares(values: Tensor) -> Tensor:
    return values / values.sum(-1, keepdim=True)


def scaled_by(scale: Callable[[Tensor, Tensor, Tensor], float]) -> Any:
    return lambda q, k, v, mask=None: attend(q, k, v, mask, scale(q, k, v))


def weighted_by(weigh: Callable[[Tensor, Any], Tensor]) -> Any:
    """Attention that gets from the scores and the mask to its weights in some other way."""

    def mistake(q: Tensor, k: Tensor, v: Tensor, mask: Any = None) -> Any:
        weights = weigh(scores_of(q, k), mask)
        return weights @ v, weights

    return mistake


def normalised_by(normalise: Callable[[Tensor], Tensor]) -> Any:
    """The scores are masked as they should be, and then meet this in place of the softmax."""
    return weighted_by(lambda scores, mask: normalise(hide(scores, mask)))


def masked_by(apply: Callable[[Tensor, Tensor], Tensor]) -> Any:
    """Attention that is right without a mask, and applies one to the scores in this way."""
    return weighted_by(lambda s, mask: (s if mask is None else apply(s, mask)).softmax(-1))


def with_constant_total(scores: Tensor, mask: Tensor | None) -> Tensor:
    """The softmax's values, with a gradient that passes through its numerator alone."""
    weights = hide(scores, mask).softmax(-1).detach()
    return weights * (scores - scores.detach()).exp()


def with_new_mask_axis(*ranks: int) -> Any:
    def mistake(q: Tensor, k: Tensor, v: Tensor, mask: Any = None) -> Any:
        lifted = mask is not None and mask.dim() in ranks and mask.dim() < q.dim()
        return attend(q, k, v, mask[:, None] if lifted else mask)

    return mistake


def returning(other: Callable[[Tensor, Tensor, Any], Tensor]) -> Any:
    """The right output, beside something other than the weights."""
    return lambda q, k, v, mask=None: (attend(q, k, v, mask)[0], other(q, k, mask))


TestScaledAttention.mistakes = {
    f"{SCALE} not scaled at all. They grow with dk, which the scale is there to undo.": (
        scaled_by(lambda q, k, v: 1.0)
    ),
    f"{SCALE} divided by dk, not by its root.": scaled_by(lambda q, k, v: 1 / k.size(-1)),
    f"{SCALE} multiplied by √dk, not divided.": scaled_by(lambda q, k, v: k.size(-1) ** 0.5),
    f"{SCALE} scaled by the width of v. The scale comes from the width of q and k.": (
        scaled_by(lambda q, k, v: v.size(-1) ** -0.5)
    ),
    f"{SCALE} scaled by the number of keys, not by their width.": (
        scaled_by(lambda q, k, v: k.size(-2) ** -0.5)
    ),
    f"{SCALE} scaled by the number of queries, not by their width.": (
        scaled_by(lambda q, k, v: q.size(-2) ** -0.5)
    ),
    f"{SCALE} scaled by the size of a leading axis, not by the last one's.": (
        scaled_by(lambda q, k, v: q.size(0) ** -0.5)
    ),
    f"{SCALE} scaled by the size of axis 1, which is dk only if there are just two axes.": (
        scaled_by(lambda q, k, v: k.size(1) ** -0.5)
    ),
    f"{SCALE} divided by √dk rounded to a whole number.": (
        scaled_by(lambda q, k, v: 1 / math.isqrt(k.size(-1)))
    ),
    "The scale is applied after the softmax, so the weights no longer add up to 1.": (
        lambda q, k, v, mask=None: [x * k.size(-1) ** -0.5 for x in attend(q, k, v, mask, 1.0)]
    ),
    "The softmax runs over the queries. It is each query's weights that must add up to 1.": (
        normalised_by(lambda scores: scores.softmax(-2))
    ),
    "The softmax runs over axis 1, which holds the keys only if there are just two axes.": (
        normalised_by(lambda scores: scores.softmax(1))
    ),
    "The softmax runs over axis 2, which holds the keys only if there are just three axes.": (
        normalised_by(lambda scores: scores.softmax(2))
    ),
    "The softmax runs over the first axis, not over the keys.": (
        normalised_by(lambda scores: scores.softmax(0))
    ),
    "The scores are used as the weights, with no softmax.": weighted_by(hide),
    "The softmax is taken twice, which flattens the weights.": (
        normalised_by(lambda scores: scores.softmax(-1).softmax(-1))
    ),
    "The weights are the logarithm of the softmax.": (
        normalised_by(lambda scores: scores.log_softmax(-1))
    ),
    "The scores are transposed: the keys ask, and the queries answer.": (
        weighted_by(lambda scores, mask: hide(scores.mT, mask).softmax(-1))
    ),
    "The keys are reshaped where they should be transposed, which scrambles them.": (
        lambda q, k, v, mask=None: attend(q, k.reshape(k.mT.shape).mT, v, mask)
    ),
    "The output averages the keys, not the values.": (
        lambda q, k, v, mask=None: attend(q, k, k, mask)
    ),
    "The two results are swapped: the output comes first, then the weights.": (
        lambda q, k, v, mask=None: attend(q, k, v, mask)[::-1]
    ),
    "The second result is the scores, from before the softmax.": (
        returning(lambda q, k, mask: hide(scores_of(q, k), mask))
    ),
    "The weights that are returned are from before the mask.": (
        returning(lambda q, k, mask: attend(q, k, k)[1])
    ),
    "A causal mask is applied though none was given. With no mask, every key is allowed.": (
        weighted_by(lambda s, mask: hide(s, torch.ones_like(s).tril().bool()).softmax(-1))
    ),
    "The mask is read the wrong way round: here True means that a key may be attended to.": (
        masked_by(lambda scores, mask: hide(scores, ~mask))
    ),
    "The mask is read the wrong way round: True means that a key may be attended to.": (
        masked_by(lambda scores, mask: hide(scores, ~mask, -1e9))
    ),
    f"{MASK} weights are zeroed after the softmax: the rest no longer add up to 1.": (
        weighted_by(lambda scores, mask: hide(scores.softmax(-1), mask, 0))
    ),
    f"{MASK} scores are set to 0, or close to it. A score of 0 still earns weight.": (
        masked_by(lambda scores, mask: hide(scores, mask, 0))
    ),
    "The mask is added to the scores as ones and zeros, which hides nothing.": (
        masked_by(lambda scores, mask: scores + mask)
    ),
    "Masked scores are made huge instead of hugely negative, so they take all the weight.": (
        masked_by(lambda scores, mask: hide(scores, mask, 1e9))
    ),
    "The mask's 0s are multiplied by infinity, and 0 * inf is NaN.": (
        masked_by(lambda scores, mask: scores - ~mask * math.inf)
    ),
    "The mask is applied transposed: its rows are the queries, and its columns the keys.": (
        masked_by(lambda scores, mask: hide(scores, mask.mT))
    ),
    "The mask gets a new axis in its middle. It lines up with the scores from the right as it "
    "is.": with_new_mask_axis(2, 3),
    "A mask with three axes is taken as one for each sequence. It lines up with the scores "
    "from the right.": with_new_mask_axis(3),
    "The exponential of a large score overflows, and that of a very negative one is 0. A "
    "softmax needs its scores shifted first.": (normalised_by(lambda scores: shares(scores.exp()))),
    "One maximum is subtracted from all the scores, so a row far below it becomes 0/0. Each "
    "row needs its own.": (normalised_by(lambda scores: shares((scores - scores.max()).exp()))),
    "The mask comes in only after the scores are shifted or normalised. When a masked key has "
    "by far the best score, the allowed ones have all rounded to 0 by then.": (
        weighted_by(lambda scores, mask: shares(hide(scores.softmax(-1), mask, 0)))
    ),
    "Masked scores get a finite value that is not low enough: real scores go down to -1e6.": (
        masked_by(lambda scores, mask: hide(scores, mask, -1e4))
    ),
    "The softmax's denominator is treated as a constant, so the gradient misses that raising "
    "one score lowers the other weights.": weighted_by(with_constant_total),
    "The weights that are returned are detached. Gradients flow through both results.": (
        returning(lambda q, k, mask: attend(q, k, k, mask)[1].detach())
    ),
}
TestScaledAttention.errors = {
    r"(?s)(size of tensor|broadcast|expand).*\n.*mask": "The mask no longer lines up "
    "with the scores. It broadcasts from the right as it is, whatever number of axes it has.",
}
