"""`TransformerBlock`: held against torch's pre-norm encoder layer, with the same weights."""

from collections.abc import Callable, Iterator
from functools import cache, partial
from typing import Any

import torch
import torch.nn.functional as F
from torch import Tensor, nn
from torch.func import functional_call

from autograder.checking import Case, Draw, Failure, OffLimits, Trial, Weights, cases, clause
from autograder.checks.attention.test_causal_mask import causal
from autograder.checks.dropout import RATE, DropoutContract, check_dropout, same, varied

TORCH_NAMES = {
    "ln1.gamma": "norm1.weight",
    "ln1.beta": "norm1.bias",
    "attention.qkv_proj.weight": "self_attn.in_proj_weight",
    "attention.qkv_proj.bias": "self_attn.in_proj_bias",
    "attention.out_proj.weight": "self_attn.out_proj.weight",
    "attention.out_proj.bias": "self_attn.out_proj.bias",
    "ln2.gamma": "norm2.weight",
    "ln2.beta": "norm2.bias",
    "mlp_in.weight": "linear1.weight",
    "mlp_in.bias": "linear1.bias",
    "mlp_out.weight": "linear2.weight",
    "mlp_out.bias": "linear2.bias",
}
ATTENTION, MLP = "attention.out_proj", "mlp_out"  # the last layer of each branch
TANH_GELU = partial(F.gelu, approximate="tanh")
# Far above rounding (under 1e-5 here), and just above what the exact GELU or another eps changes
# on ordinary input. Those slips cost one clause, through cases that magnify them.
TOLERANCE = 1e-3
ROUGH = 1e-2  # for most cases, so that a slip in the last digits fails only `test_details`


class TorchLayer(nn.TransformerEncoderLayer):
    """Torch's block, which also gives its attention weights."""

    def forward(self, x: Tensor, blocked: Tensor, wiring: Any) -> Any:  # type: ignore[override]
        if wiring:  # a mistake's own way of connecting the parts
            attention = partial(self._sa_block, blocked=blocked)
            return wiring(x, self.norm1, attention, self.norm2, self._ff_block), self.weights
        return super().forward(x, blocked), self.weights

    def _sa_block(self, x: Tensor, blocked: Any, *_: Any, **__: Any) -> Any:  # type: ignore[override]
        x, self.weights = self.self_attn(x, x, x, attn_mask=blocked, average_attn_weights=False)
        return x


@cache
def torch_layer(dim: int, n_heads: int, **changes: Any) -> TorchLayer:
    """Each call brings its own weights, and with them the width of the MLP."""
    options: dict[str, Any] = {"activation": TANH_GELU, "norm_first": True} | changes
    return TorchLayer(dim, n_heads, dim_feedforward=1, dropout=0.0, batch_first=True, **options)


def torch_block(
    x: Tensor, weights: Weights, n_heads: int, mask: Any, wiring: Any = None, **changes: Any
) -> tuple[Tensor, Tensor]:
    batch, seq, dim = x.shape
    allowed = torch.tensor(True) if mask is None else mask
    blocked = ~allowed.expand(batch, n_heads, seq, seq).flatten(0, 1)
    renamed = {TORCH_NAMES[name]: weight for name, weight in weights.items()}
    layer = torch_layer(dim, n_heads, **changes)
    return functional_call(layer, renamed, (x, blocked, wiring), tie_weights=False)


def draw_weights(draw: Draw, dim: int, mlp_ratio: int = 4) -> Weights:
    """Weights that keep every activation near 1."""
    weights: Weights = {}
    for norm in ("ln1", "ln2"):
        weights[f"{norm}.gamma"] = draw(dim, mean=1, std=0.3)
        weights[f"{norm}.beta"] = draw(dim, std=0.3)
    for layer, rows, columns in (
        ("attention.qkv_proj", 3 * dim, dim),
        (ATTENTION, dim, dim),
        ("mlp_in", mlp_ratio * dim, dim),
        (MLP, dim, mlp_ratio * dim),
    ):
        weights[f"{layer}.weight"] = draw(rows, columns, std=columns**-0.5)
        weights[f"{layer}.bias"] = draw(rows, std=0.5)
    return weights


def fix_output(case: Case, layer: str, constant: float) -> Case:
    """Make a linear layer give this, whatever goes in. A constant of 0 silences its branch."""
    case.weights[f"{layer}.weight"].zero_()
    case.weights[f"{layer}.bias"].fill_(constant)
    return case


def precise(case: Case) -> Case:
    """Hold float64 to its own precision, in a case with heads of size 4.

    Around ±15, GELU is 0 or the identity, and √4 is exact: so constants in float32 round nothing.
    A tanh that is made of exponentials overflows there.
    """
    for name, weight in case.weights.items():
        if "mlp_" in name:
            weight *= 0.25
        if name.endswith("mlp_in.bias"):
            weight += 15 * weight.sign()
    return case.within(TOLERANCE)


class TestTransformerBlock(DropoutContract):
    outputs = ("output", "weights")
    off_limits = OffLimits(
        "It is this very block; the point is to wire it yourself.",
        functions=("torch.nn.TransformerEncoderLayer.forward",),
    )

    @staticmethod
    def reference(
        x: Tensor,
        weights: Weights,
        n_heads: int,
        mask: Tensor | None = None,
        mlp_ratio: int = 4,
        dropout: float = 0.0,
        **_: Any,
    ) -> tuple[Tensor, Tensor]:
        return torch_block(x, weights, n_heads, mask)

    @staticmethod
    def case(
        draw: Draw, about: str, x: Tensor, n_heads: int, mask: Any = None, **settings: int
    ) -> Case:
        case = Case(about, x=x) if mask is None else Case(about, x=x, mask=mask)
        weights = draw_weights(draw, x.size(-1), **settings)
        case.on(weights, embed_dim=x.size(-1), n_heads=n_heads, **settings, dropout=0.0)
        return case.within(ROUGH, float32_inside=True)  # GELU's constants may be float32

    @cases(points=4)
    def test_values(self, draw: Draw) -> Iterator[Case]:
        """Matches torch's pre-norm block"""
        x = draw.of([[[1, 2, 4], [3, 0, 1]]])
        case = self.case(draw, "the attention branch alone (`mlp_out` is 0)", x, 1)
        yield fix_output(case, MLP, 0)
        yield self.case(draw, "both branches at work", draw(3, 3, 6), 3)
        yield self.case(draw, "both branches at work", draw(2, draw.size(5, 7), 8), 2)

    @cases(points=2, advice="The mask goes to `attention` as it is.")
    def test_masks(self, draw: Draw) -> Iterator[Case]:
        """Attends only where the mask allows"""
        # With the settings of an unmasked case, so that one block meets both.
        yield self.case(draw, "a mask", draw(1, 3, 6), 3, mask=draw.mask(3, 3))
        mask = draw.mask(2, 1, 1, 4)
        yield self.case(draw, "a mask for each sequence", draw(2, 4, 6), 2, mask=mask)

    @cases(advice="The MLP is mlp_ratio times as wide as x, and no size has a fixed maximum.")
    def test_sizes(self, draw: Draw) -> Iterator[Case]:
        """Works for any mlp_ratio, and at size 1"""
        yield self.case(draw, "sequences of one token", draw(2, 1, 6), 6, mlp_ratio=4)
        x, mlp_ratio = draw(2, 3, 8), draw.size(1, 3)
        about = "another mlp_ratio, and inputs to GELU around ±15"
        yield precise(self.case(draw, about, x, 2, mlp_ratio=mlp_ratio))

    @clause("details", 1)
    def test_details(self, trial: Trial) -> None:
        """Has GPT-2's GELU and eps"""
        trial.require_working()
        draw = trial.draw
        # Around -2.7 the exact GELU and the approximation are furthest apart: by 5% of their value.
        gelu = self.case(draw, "inputs to GELU around -2.7", draw(1, 2, 6), 1)
        gelu.weights["mlp_in.weight"] *= 0.1
        gelu.weights["mlp_in.bias"].fill_(-2.7)
        gelu.weights["mlp_out.weight"].abs_().mul_(20)
        gelu.advice = "GELU is the tanh approximation, with the constants √(2/π) and 0.044715."
        faint = self.case(draw, "a small spread, where eps matters", draw(1, 2, 6, std=0.003), 1)
        fix_output(faint, ATTENTION, 0)
        faint.advice = "Each norm's eps is 1e-5."
        plain = self.case(draw, "", draw(2, 5, 8), 2)
        trial.expect(case.within(TOLERANCE) for case in (gelu, faint, plain))

    @clause("dropout", 2)
    def test_dropout(self, trial: Trial) -> None:
        """Applies dropout to each branch before it is added"""
        trial.require_working()
        x = trial.draw(8, 4, 32)
        for silent, other in ((MLP, "the attention branch"), (ATTENTION, "the MLP branch")):
            plain = self.case(trial.draw, "", x, 1, mlp_ratio=4).within(TOLERANCE)
            fix_output(plain, silent, 0)
            if trial.failure(plain):
                return  # that is charged as a wrong value
            case = varied(plain, training=True, dropout=RATE)
            results = [outcome["output"] for outcome in trial.twice(case)]
            got, weights = map(torch.stack, zip(*results, strict=True))
            clean, clean_weights = self.expected(plain)["output"]
            check_dropout(case, got - x, clean - x, RATE, f"the result of {other}")
            if not same(weights, clean_weights).all():
                raise Failure("Dropout changes the attention weights. It has no place there.", case)

    @clause("dropout", fresh=False)
    def test_separate_draws(self, trial: Trial) -> None:
        """Draws anew for the second branch's dropout"""
        trial.require_working()
        x = trial.draw(4, 4, 8)
        case = varied(self.case(trial.draw, "", x, 1), training=True, dropout=RATE)
        fix_output(case, ATTENTION, 1)
        fix_output(case, MLP, 2)
        added = (trial.outcome(case)["output"][0] - x) * (1 - RATE)
        if (same(added, 0) | same(added, 3)).all():  # by chance, once in 1e30 times
            raise Failure("Both branches lose the same entries. Each gets a draw of its own.", case)


# Known mistakes

OTHER_EPS = (1e-3, 1e-6, 1e-8, 1e-12)
PAIR_AS_TENSOR = r"^(Type|Attribute)Error.*('tuple'|not tuple|to tuple|got .tuple)"


def block(wiring: Callable[..., Tensor] | None = None, **changes: Any) -> Any:
    """Torch's layer with other options, or with its parts connected by `wiring`."""

    def mistake(x: Tensor, weights: Weights, n_heads: int, mask: Any = None, **_: Any) -> Any:
        return torch_block(x, weights, n_heads, mask, wiring, **changes)

    return mistake


def branch(x: Tensor, norm: Any, layer: Any) -> Tensor:
    return x + layer(norm(x))


def with_branches(first: Callable[..., Tensor], second: Callable[..., Tensor]) -> Any:
    return block(lambda x, ln1, attend, ln2, mlp: second(first(x, ln1, attend), ln2, mlp))


def activation_last(x: Tensor, ln1: Any, attend: Any, ln2: Any, mlp: Any) -> Tensor:
    return branch(branch(x, ln1, attend), ln2, lambda normed: TANH_GELU(mlp(normed)))


def always_causal(x: Tensor, mask: Tensor | None = None, **others: Any) -> Any:
    return block()(x, mask=causal(x.size(1)) if mask is None else mask, **others)


def with_detached_weights(**given: Any) -> Any:
    output, weights = block()(**given)
    return output, weights.detach()


BRANCH_MISTAKES = {
    "the result replaces x instead of being added to it": lambda x, norm, f: f(norm(x)),
    "the result is added to the normalised copy, not to x itself": (
        lambda x, norm, f: norm(x) + f(norm(x))
    ),
    "the norm is skipped": lambda x, norm, f: x + f(x),
    "the norm comes after the addition, as in the 2017 paper. GPT-2 has it first": (
        lambda x, norm, f: norm(x + f(x))
    ),
    "the norm is applied to the branch's result, not to its input": (
        lambda x, norm, f: x + norm(f(x))
    ),
    "x is detached where it is added, so no gradient takes the short way": (
        lambda x, norm, f: x.detach() + f(norm(x))
    ),
}


TestTransformerBlock.mistakes = {
    "The activation is the exact GELU. GPT-2 uses its tanh approximation.": (
        block(activation="gelu")
    ),
    "The activation is ReLU. GPT-2 uses GELU.": block(activation="relu"),
    "The activation is SiLU. GPT-2 uses GELU.": block(activation=F.silu),
    "The activation is tanh itself, not the approximation of GELU that uses tanh.": (
        block(activation=torch.tanh)
    ),
    "The activation is GELU's sigmoid approximation. GPT-2 uses the one with tanh.": (
        block(activation=lambda x: F.silu(1.702 * x) / 1.702)
    ),
    **{f"The norms have an eps of {e:g}, not 1e-5.": block(layer_norm_eps=e) for e in OTHER_EPS},
    "There is no activation between the MLP's two layers.": block(activation=torch.clone),
    **{
        f"In {where}, {sentence}.": with_branches(first, second)
        for sentence, slip in BRANCH_MISTAKES.items()
        for where, first, second in (
            ("both branches", slip, slip),
            ("the attention branch", slip, branch),
            ("the MLP branch", branch, slip),
        )
    },
    "Both branches read the block's input. The MLP reads x after attention has been added.": (
        block(lambda x, ln1, attend, ln2, mlp: branch(x, ln1, attend) + mlp(ln2(x)))
    ),
    "The MLP's result is added to the block's input, so attention's is lost from the sum.": (
        block(lambda x, ln1, attend, ln2, mlp: x + mlp(ln2(branch(x, ln1, attend))))
    ),
    "`ln1` is used for both branches. Each has a norm of its own.": (
        block(lambda x, ln1, attend, ln2, mlp: branch(branch(x, ln1, attend), ln1, mlp))
    ),
    "One norm serves both branches. `ln1` and `ln2` are two modules, each used once.": (
        block(lambda x, ln1, attend, ln2, mlp: branch(branch(x, ln2, attend), ln2, mlp))
    ),
    "`ln1` and `ln2` are swapped.": (
        block(lambda x, ln1, attend, ln2, mlp: branch(branch(x, ln2, attend), ln1, mlp))
    ),
    "The activation comes after `mlp_out`. It belongs between the MLP's two layers.": (
        block(activation_last, activation=torch.clone)
    ),
    "The block makes itself causal. It attends as the mask says, and everywhere without one.": (
        always_causal
    ),
    "The mask is inverted on its way to `attention`. True means that a key may be seen.": (
        lambda mask=None, **rest: block()(mask=None if mask is None else ~mask, **rest)
    ),
    "The weights that are returned are detached. Gradients flow through both results.": (
        with_detached_weights
    ),
}
TestTransformerBlock.errors = {
    PAIR_AS_TENSOR: "`attention` returns a pair, (output, weights), and the whole pair is "
    "used as if it were a tensor.",
}
