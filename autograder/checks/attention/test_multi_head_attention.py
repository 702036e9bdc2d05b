"""`MultiHeadAttention`: held against torch's own layer, which is given the same weights."""

from collections.abc import Callable, Iterator
from typing import Any

import torch
import torch.nn.functional as F
from torch import Tensor, nn

from autograder.checking import Case, Draw, ModuleContract, Trial, Weights, cases, clause
from autograder.checks.attention import test_merge_heads as merging
from autograder.checks.attention import test_reshape_for_multihead as splitting
from autograder.checks.attention import test_scaled_attention as scaled
from autograder.checks.attention.test_attention_head import expect_linear
from autograder.checks.attention.test_causal_mask import causal
from autograder.checks.lengths import FIXED_LENGTH, LONG


def only_construct(subject: Any, call: Any) -> None:
    subject(*call.settings.values())


class TestMultiHeadAttention(ModuleContract):
    outputs = ("output", "weights")
    off_limits = scaled.TestScaledAttention.off_limits

    @staticmethod
    def reference(
        x: Tensor,
        weights: Weights,
        embed_dim: int,
        n_heads: int,
        bias: bool = False,
        mask: Tensor | None = None,
    ) -> Any:
        batch, seq, _ = x.shape
        blocked = None if mask is None else ~mask.expand(batch, n_heads, seq, seq).flatten(0, 1)
        layer = nn.MultiheadAttention(embed_dim, n_heads, bias=bias, batch_first=True)
        named = {path.replace("qkv_proj.", "in_proj_"): each for path, each in weights.items()}
        options = {"attn_mask": blocked, "average_attn_weights": False}
        return torch.func.functional_call(layer, named, (x, x, x), options)

    @staticmethod
    def case(
        draw: Draw, about: str, sizes: tuple[int, ...], mask: Any = None, **settings: bool
    ) -> Case:
        batch, n_heads, seq, head_size = sizes
        embed_dim, weights = n_heads * head_size, {}
        for layer, rows in (("qkv_proj", 3 * embed_dim), ("out_proj", embed_dim)):
            # Projections of order 1 give weights that are neither flat nor one-hot.
            weights[f"{layer}.weight"] = draw(rows, embed_dim, std=embed_dim**-0.5)
            if settings.get("bias"):
                weights[f"{layer}.bias"] = draw(rows, std=0.5)
        optional = {} if mask is None else {"mask": mask}
        case = Case(about, x=draw(batch, seq, embed_dim), **optional)
        case.on(weights, embed_dim=embed_dim, n_heads=n_heads, **settings)
        return scaled.allow_rounded_scale(case, head_size)

    @staticmethod
    def by_hand(about: str, x: list[list[float]], *factors: float, **mask: Tensor) -> Case:
        """Heads of one feature each, and projections that only multiply Q, K and V."""
        width = len(x[0])
        identity = torch.eye(width, dtype=torch.float64)
        fused = torch.cat([factor * identity for factor in factors])
        weights = {"qkv_proj.weight": fused, "out_proj.weight": identity}
        return Case(about, x=Draw.of([x]), **mask).on(weights, embed_dim=width, n_heads=width)

    @cases(points=3)
    def test_values(self, draw: Draw) -> Iterator[Case]:
        """Matches torch's multi-head attention"""
        yield self.by_hand("", [[1, 0], [2, -1]], 1, 0.5, 10)
        yield self.case(draw, "all sizes unequal", (2, 3, 5, 4))
        yield self.case(draw, "all sizes equal", (3, 3, 3, 3))
        seq = draw.size(6, 8)
        yield self.case(draw, "a mask", (2, 3, seq, 4), draw.mask(seq, seq), bias=False)

    @cases(advice="`bias` says for both layers whether they have a bias.")
    def test_bias(self, draw: Draw) -> Iterator[Case]:
        """Gives both layers a bias when asked to"""
        yield self.case(draw, "bias=True", (2, 2, 3, 4), bias=True)

    @cases(points=2, advice="A mask is lined up with the weights from the right, and True allows.")
    def test_masks(self, draw: Draw) -> Iterator[Case]:
        """Attends only where the mask allows"""
        for about, shape in (
            ("a mask for each head, shared by the batch", (2, 5, 5)),
            ("a mask for each sequence and head", (2, 2, 5, 5)),
            ("a mask with one axis", (5,)),
            ("a mask for each sequence, shared by its heads", (2, 1, 5, 5)),
        ):
            yield self.case(draw, about, (2, 2, 5, 4), draw.mask(*shape))
        yield self.by_hand("scores that are exactly 0", [[1], [0]], 1, 1, 1, mask=causal(2))
        yield self.case(draw, "a mask, and as many sequences as keys", (3, 2, 3, 4), causal(3))
        padding = causal(5)[1:4].view(3, 1, 1, 5)
        yield self.case(draw, "a mask that hides each sequence's padding", (3, 2, 5, 4), padding)

    @cases(advice="Scores may be large: nothing may clip them, or count on their being small.")
    def test_large_scores(self, draw: Draw) -> Iterator[Case]:
        """Is right when the scores are large"""
        yield self.by_hand("scores in the hundreds", [[10], [20], [-20]], 1, 1, 0.1)
        about = "allowed scores far below a masked one"
        yield self.by_hand(about, [[200], [1]], 1, -1, 0.01, mask=causal(2))

    @cases()
    def test_sizes(self, draw: Draw) -> Iterator[Case]:
        """Works at size 1, and on long sequences"""
        yield self.case(draw, "every size 1", (1, 1, 1, 1), torch.tensor([[True]]))
        yield self.case(draw, "a single position", (2, 3, 1, 4))
        yield self.case(draw, "a long sequence", (1, 1, LONG, 2))

    @clause("errors", 1, fresh=False)
    def test_errors(self, trial: Trial) -> None:
        """Raises ValueError in the constructor if the heads do not divide the features"""
        # In the second, the heads do divide the fused projection's rows.
        for embed_dim, n_heads in ((5, 2), (4, 3), (2, 4), (10, 4)):
            about = f"{n_heads} heads for {embed_dim} features, in the constructor"
            case = Case(about).on(embed_dim=embed_dim, n_heads=n_heads)
            trial.expect_error(case, ValueError, only_construct)

    @clause("parameters", fresh=False)
    def test_layers(self, trial: Trial) -> None:
        """Holds its projections as nn.Linear layers"""
        expect_linear(trial, "qkv_proj", "out_proj")


# Known mistakes


def project(x: Tensor, weights: Weights, layer: str) -> Tensor:
    return F.linear(x, weights[f"{layer}.weight"], weights.get(f"{layer}.bias"))


def built_from(
    cut: Callable[[Tensor, int], Any] = lambda fused, n_heads: fused.tensor_split(3, -1),
    split: Callable[..., Tensor] = splitting.by_slicing,
    attend: Callable[..., Any] = scaled.attend,
    merge: Callable[..., Tensor] = merging.side_by_side,
    finish: Callable[..., Tensor] = lambda merged, weights, x: project(merged, weights, "out_proj"),
) -> Any:
    """The references of the earlier exercises in a row, so that a mistake can replace one."""

    def forward(x: Tensor, weights: Weights, n_heads: int, mask: Any = None, **_: Any) -> Any:
        parts = cut(project(x, weights, "qkv_proj"), n_heads)
        heads, attention = attend(*(split(part, n_heads) for part in parts), mask)
        return finish(merge(heads), weights, x), attention

    return forward


def in_order(*order: int) -> Any:
    return built_from(cut=lambda fused, _: [fused.tensor_split(3, -1)[i] for i in order])


def cut_head_by_head(fused: Tensor, n_heads: int) -> Any:
    return [part.flatten(2) for part in fused.unflatten(-1, (n_heads, 3, -1)).unbind(-2)]


def scaled_by(scale: Callable[[int, int], float]) -> Any:
    """The scale is made from the number of heads and their size."""
    return built_from(attend=scaled.scaled_by(lambda q, k, v: scale(q.size(1), q.size(3))))


def with_mask(change: Callable[[Tensor, Tensor], Tensor]) -> Any:
    """A mask that is given becomes `change(mask, q)`."""

    def attend(q: Tensor, k: Tensor, v: Tensor, mask: Tensor | None) -> Any:
        return scaled.attend(q, k, v, None if mask is None else change(mask, q))

    return built_from(attend=attend)


def tiled_head_by_head(mask: Tensor, q: Tensor) -> Tensor:
    if mask.dim() < 4 or mask.size(1) > 1:
        return mask
    return mask.repeat(q.size(1), 1, 1, 1).view(len(mask), -1, *mask.shape[2:])


def returning(change: Callable[[Tensor, Tensor], Any]) -> Any:
    return lambda **arguments: change(*built_from()(**arguments))


def without(name: str) -> Any:
    return lambda weights, **others: built_from()(weights=weights | {name: None}, **others)


TestMultiHeadAttention.mistakes = {
    f"{scaled.SCALE} scaled by embed_dim. The scale comes from the size of one head.": (
        scaled_by(lambda n_heads, size: (n_heads * size) ** -0.5)
    ),
    f"{scaled.SCALE} scaled by the number of heads. The scale comes from the size of one.": (
        scaled_by(lambda n_heads, size: n_heads**-0.5)
    ),
    f"{scaled.SCALE} scaled twice, or divided by the head size and not by its root.": (
        scaled_by(lambda n_heads, size: 1 / size)
    ),
    "The fused projection is split into heads first, and each head then into Q, K and V. Its "
    "rows hold all of Q, then all of K, then all of V.": built_from(cut=cut_head_by_head),
    "Q, K and V each take every third feature. The rows hold all of Q, then K, then V.": (
        built_from(cut=lambda fused, _: [fused[..., i::3] for i in range(3)])
    ),
    "Q and K have changed places. The rows of `qkv_proj` are Q, then K, then V.": (
        in_order(1, 0, 2)
    ),
    "K and V have changed places. The rows of `qkv_proj` are Q, then K, then V.": (
        in_order(0, 2, 1)
    ),
    "The heads are split off by a new shape alone, which never reorders axes: a head gets a "
    "run of positions, and not a run of features.": built_from(split=splitting.by_shape_alone),
    "The heads are split off and merged by new shapes alone, which never reorder axes: a head "
    "gets a run of positions, and not a run of features.": built_from(
        split=splitting.by_shape_alone,
        merge=lambda heads: merging.read_out(heads, 0, 1, 2, 3),
    ),
    "Each head gets every n_heads-th feature, and not a run of neighbours.": built_from(
        split=splitting.interleaved,
        merge=lambda heads: merging.read_out(heads, 0, 2, 3, 1),
    ),
    "The head axis stays behind the positions, so heads attend to one another, and positions "
    "do not.": built_from(
        split=lambda part, n_heads: part.unflatten(-1, (n_heads, -1)),
        merge=lambda heads: heads.flatten(2),
    ),
    "`out_proj` is not applied.": built_from(finish=lambda merged, weights, x: merged),
    "x is added to the output. The residual belongs to the block around the attention.": (
        built_from(finish=lambda merged, weights, x: x + project(merged, weights, "out_proj"))
    ),
    "The bias of `qkv_proj` is not used.": without("qkv_proj.bias"),
    "The bias of `out_proj` is not used.": without("out_proj.bias"),
    "The weights are averaged over the heads. Each head's are returned.": (
        returning(lambda output, weights: (output, weights.mean(1)))
    ),
    "The batch and the heads are still folded into one axis in the weights.": (
        returning(lambda output, weights: (output, weights.flatten(0, 1)))
    ),
    "The weights are returned first. The output comes before them.": (
        returning(lambda output, weights: (weights, output))
    ),
    "With no mask, a causal one is applied. No mask means that every key is allowed.": (
        lambda x, mask=None, **others: built_from()(
            x, mask=causal(x.size(1)) if mask is None else mask, **others
        )
    ),
    "A mask with three axes is taken to be one for each sequence. Lined up from the right, its "
    "first axis is the heads.": with_mask(lambda m, q: m[:, None] if m.dim() == 3 else m),
    "A mask with two axes is taken to be (batch, keys). Lined up from the right, it is "
    "(queries, keys).": with_mask(
        lambda m, q: m[:, None, None] if m.shape == (len(q), q.size(2)) else m
    ),
    "The mask is repeated for the heads in the wrong order, so a head gets another sequence's "
    "mask.": with_mask(tiled_head_by_head),
}
TestMultiHeadAttention.mistakes |= {
    sentence: built_from(attend=mistake)
    for sentence, mistake in scaled.TestScaledAttention.mistakes.items()
}
TestMultiHeadAttention.mistakes |= {
    f"The heads are merged wrongly. {sentence}": built_from(merge=mistake)
    for sentence, mistake in merging.TestMergeHeads.mistakes.items()
}
TestMultiHeadAttention.errors = FIXED_LENGTH | scaled.TestScaledAttention.errors
