"""`LanguageModel`: held against a stack of torch's layers. Hooks show where its dropout acts."""

from collections.abc import Callable, Iterator
from functools import partial
from typing import Any

import torch
import torch.nn.functional as F
from torch import Tensor, nn

from autograder.checking import Case, Draw, Failure, OffLimits, Trial, Weights, cases, clause
from autograder.checks.attention.test_causal_mask import causal
from autograder.checks.dropout import RATE, DropoutContract, check_dropout, same, varied
from autograder.checks.lengths import FIXED_LENGTH, LONG
from autograder.checks.transformer import test_transformer_block as blocks
from autograder.worker.calls import Call, perform
from autograder.worker.values import parts

Seen = dict[str, list[list[Tensor]]]  # by part and call: the tensors that go in, then the result

TOKENS, POSITIONS, HEAD = "token_embedding.weight", "positions.weight", "lm_head.weight"
TORCH_MODULES = ("", "Encoder", "EncoderLayer", "Decoder", "DecoderLayer")
UNTIED = (
    "`lm_head` is not tied to `token_embedding`. Equal values or shared memory are not enough: "
    "both have to hold one and the same parameter."
)


def tied_table(weights: Weights) -> Tensor:
    """One parameter with two names, of which each shows the whole gradient."""
    return weights[TOKENS] + (weights[HEAD] - weights[HEAD].detach())


def run_block(x: Tensor, weights: Weights, layer: int, n_heads: int, mask: Any) -> Tensor:
    own = {name: weights[f"blocks.{layer}.{name}"] for name in blocks.TORCH_NAMES}
    return blocks.torch_block(x, own, n_heads, mask)[0]


def final_norm(x: Tensor, weights: Weights, eps: float = 1e-5) -> Tensor:
    gamma, beta = weights["final_norm.gamma"], weights["final_norm.beta"]
    return F.layer_norm(x, gamma.shape, gamma, beta, eps)


def structure(build: Any, settings: dict[str, Any]) -> dict[str, bool]:
    *sizes, _dropout = settings.values()
    built = build(*sizes)
    return {
        "listed": isinstance(built.blocks, nn.ModuleList),
        "bias-free": getattr(built.lm_head, "bias", None) is None,
        "tied": built.lm_head.weight is built.token_embedding.weight,
    }


def hooked(build: Any, calls: list[Call]) -> tuple[Seen, list[Tensor]]:
    """What hooks on `positions` and on the blocks see, and the logits of each call."""
    seen: Seen = {}

    def before(name: str, _: nn.Module, args: Any, kwargs: Any) -> None:
        x_first = sorted(kwargs, key=lambda key: key != "x")
        given = [*args, *(kwargs[key] for key in x_first)]
        seen[name].append([each.clone() for each in given if isinstance(each, Tensor)])

    def after(name: str, _: nn.Module, args: Any, output: Any) -> None:
        seen[name][-1].append(parts(output)[0].clone())

    def build_with_hooks(*args: Any, **kwargs: Any) -> nn.Module:
        built = build(*args, **kwargs)
        layers = {f"blocks[{layer}]": block for layer, block in enumerate(built.blocks)}
        for name, part in {"positions": built.positions, **layers}.items():
            seen[name] = []
            part.register_forward_pre_hook(partial(before, name), with_kwargs=True)
            part.register_forward_hook(partial(after, name))
        return built

    return seen, [outcome["output"] for outcome in perform(build_with_hooks, calls)]


def hook_fault(seen: Seen) -> str | None:
    for name, calls in seen.items():
        if not calls:
            return (
                f"A hook on `{name}` never runs. Hooks run when the module itself is called, "
                "not when its .forward or its weights are used."
            )
        x, *mask, _ = calls[0]
        if not x.is_floating_point():
            return f"`{name}` is given whole numbers. It takes the tokens' vectors, x."
        if name != "positions" and [each.dtype for each in mask] != [torch.bool]:
            return f"`{name}` is not given a bool mask, so a hook could not change it."
    return None


class TestLanguageModel(DropoutContract):
    off_limits = OffLimits(
        "It is a ready-made transformer; the point is to assemble your own.",
        functions=tuple(f"torch.nn.Transformer{name}.forward" for name in TORCH_MODULES),
    )

    @staticmethod
    def reference(
        token_ids: Tensor,
        weights: Weights,
        n_heads: int,
        n_layers: int,
        dropout: float = 0.0,
        **_: Any,
    ) -> Tensor:
        table, seq = tied_table(weights), token_ids.size(1)
        x = table[token_ids] + weights[POSITIONS][:seq]
        for layer in range(n_layers):
            x = run_block(x, weights, layer, n_heads, causal(seq))
        return F.linear(final_norm(x, weights), table)

    @staticmethod
    def case(
        draw: Draw, about: str, ids: Tensor, dim: int, n_heads: int, n_layers: int, spare: int = 2
    ) -> Case:
        vocab_size, max_seq_len = int(ids.max()) + 2, ids.size(1) + spare
        # The head is given the table's values, so that a missing tie is charged as just that.
        weights = dict.fromkeys((TOKENS, HEAD), draw(vocab_size, dim, std=0.5))
        weights[POSITIONS] = draw(max_seq_len, dim, std=0.5)
        for layer in range(n_layers):
            weights |= {f"blocks.{layer}.{n}": w for n, w in blocks.draw_weights(draw, dim).items()}
        weights |= {"final_norm.gamma": draw(dim, mean=1, std=0.3), "final_norm.beta": draw(dim)}
        sizes = {"vocab_size": vocab_size, "embed_dim": dim, "n_heads": n_heads}
        sizes |= {"n_layers": n_layers, "max_seq_len": max_seq_len}
        case = Case(about, token_ids=ids).on(weights, **sizes, dropout=0.0)
        return case.within(blocks.TOLERANCE, float32_inside=True)

    def right_with_two_layers(self, trial: Trial) -> bool:
        return self.ordinary(trial) is trial.cases()[-1]

    @cases(points=4)
    def test_values(self, draw: Draw) -> Iterator[Case]:
        """Matches a stack of torch's layers"""
        # The first two share their settings, so that one model meets two lengths.
        yield self.case(draw, "one layer", torch.tensor([[3, 0]]), 6, 3, 1, spare=3)
        yield self.case(draw, "one layer", torch.tensor([[2, 0, 2], [1, 3, 0]]), 6, 3, 1)
        ids = draw.ids(9, 2, draw.size(4, 6))
        yield blocks.precise(self.case(draw, "two layers", ids, 8, 2, 2))

    @cases(advice="A sequence may have as many as max_seq_len tokens, whatever that is.")
    def test_edges(self, draw: Draw) -> Iterator[Case]:
        """Works on a long sequence"""
        yield self.case(draw, "a long sequence", draw.ids(3, 1, LONG), 6, 1, 1, spare=0)

    @clause("edges")
    def test_details(self, trial: Trial) -> None:
        """Works for one token, for more layers, and where eps matters"""
        if not self.right_with_two_layers(trial):
            return  # that is charged as a wrong value
        draw = trial.draw
        single = self.case(draw, "sequences of one token", draw.ids(3, 2, 1), 6, 1, 1)
        faint = self.case(draw, "a small spread, where eps matters", draw.ids(3, 1, 2), 6, 1, 1)
        for name, weight in faint.weights.items():
            if any(part in name for part in (TOKENS, POSITIONS, blocks.ATTENTION, blocks.MLP)):
                weight *= 0.002
        faint.weights["final_norm.gamma"] *= 100
        deep = self.case(draw, "three layers", draw.ids(50, 1, 4), 6, 1, 3, spare=0)
        trial.expect([single, faint, deep])

    @clause("structure", 2, order=0, fresh=False)
    def test_structure(self, trial: Trial) -> None:
        """Keeps its blocks in a ModuleList, and ties a bias-free head"""
        facts = trial.run(structure, trial.cases()[0].settings)
        if not facts["listed"]:
            raise Failure("`blocks` has to be an nn.ModuleList, which registers each block.")
        if not facts["bias-free"]:
            raise Failure("`lm_head` has a bias. nn.Linear has one unless it is told otherwise.")
        if not facts["tied"]:
            raise Failure(UNTIED)

    @clause("hooks", 1, fresh=False)
    def test_hooks(self, trial: Trial) -> None:
        """Calls positions(x) and each block(x, mask) as modules"""
        for training, when in ((False, ""), (True, " This happens in training mode only.")):
            case = varied(self.ordinary(trial), training, dropout=0.0)
            seen, _ = trial.run(hooked, [self.call(case)], case=case)
            if fault := hook_fault(seen):
                raise Failure(fault + when)

    @clause("dropout", 2, fresh=False)
    def test_dropout(self, trial: Trial) -> None:
        """Applies dropout after the positions and in every block"""
        if not self.right_with_two_layers(trial):
            return  # that is charged as a wrong value
        ids = trial.draw.ids(9, 8, 4)
        plain = self.case(trial.draw, "", ids, 32, 1, 2, spare=0)
        # With one branch silent, a block adds just what dropout leaves of the other.
        blocks.fix_output(plain, f"blocks.0.{blocks.MLP}", 0)
        blocks.fix_output(plain, f"blocks.1.{blocks.ATTENTION}", 0)
        if failure := trial.failure(plain):  # wrong even without dropout
            if any(trial.failures(trial.cases())):
                return  # that is charged as a wrong value
            raise failure
        case = varied(plain, training=True, dropout=RATE)
        seen, logits = trial.run(hooked, [self.call(case)] * 2, case=case)
        if not hook_fault(seen):  # without hooks there is no telling
            self.follow_dropout(case, seen, torch.stack(logits))

    @staticmethod
    def follow_dropout(case: Case, seen: Seen, logits: Tensor) -> None:
        """Hold each stage against the reference's result on what the answer's last stage gave."""
        ids, weights = case.arguments["token_ids"], case.weights
        batch, seq = ids.shape
        x = torch.stack([call[0] for call in seen["blocks[0]"]]).double().view(2, batch, seq, -1)
        clean = weights[TOKENS][ids] + weights[POSITIONS][:seq]
        check_dropout(case, x, clean, RATE, "the sum of tokens and positions")
        for layer in range(2):
            clean = run_block(x.flatten(0, 1), weights, layer, 1, causal(seq)).view_as(x)
            after = torch.stack([call[-1] for call in seen[f"blocks[{layer}]"]]).double().view_as(x)
            site = f"the result of each branch in `blocks[{layer}]`"
            check_dropout(case, after - x, clean - x, RATE, site)
            x = after
        if not same(logits, F.linear(final_norm(x, weights), weights[TOKENS])).all():
            raise Failure("Dropout acts after the last block too. It has no place there.", case)


# Known mistakes


def model(
    embed: Callable[[Tensor, Tensor], Tensor] = torch.add,
    order: Callable[[int], Any] = range,
    mask: Callable[[Tensor, int], Tensor | None] = lambda allowed, layer: allowed,
    join: Callable[[Tensor, Tensor], Tensor] = lambda before, after: after,
    norm: Callable[[Tensor, Weights], Tensor] = final_norm,
    head: Callable[[Tensor, Tensor], Tensor] = F.linear,
    tied: bool = True,
    padding_idx: int | None = None,
) -> Any:
    """The reference in steps, so that a mistake can replace one."""

    def run(token_ids: Tensor, weights: Weights, n_heads: int, n_layers: int, **_: Any) -> Tensor:
        table, seq = tied_table(weights) if tied else weights[TOKENS], token_ids.size(1)
        x = embed(F.embedding(token_ids, table, padding_idx), weights[POSITIONS][:seq])
        for layer in order(n_layers):
            x = join(x, run_block(x, weights, layer, n_heads, mask(causal(seq), layer)))
        return head(norm(x, weights), table if tied else weights[HEAD])

    return run


TestLanguageModel.mistakes = {
    "The blocks get no causal mask, so each position sees the token that it has to predict.": (
        model(mask=lambda allowed, layer: None)
    ),
    "Only the first block gets the causal mask. Every block needs it.": (
        model(mask=lambda allowed, layer: None if layer else allowed)
    ),
    "The mask is transposed, so each position sees the future and not the past.": (
        model(mask=lambda allowed, layer: allowed.T)
    ),
    "The mask is inverted, so the last position may see nothing. True means may attend.": (
        model(mask=lambda allowed, layer: ~allowed)
    ),
    "The tokens are scaled by √embed_dim, as in the 2017 paper. GPT-2 does not scale them.": (
        model(embed=lambda tokens, positions: tokens * tokens.size(-1) ** 0.5 + positions)
    ),
    "The positions are never added.": model(embed=lambda tokens, positions: tokens),
    "The tokens are added twice: `positions` returns its input plus the positions, not the "
    "positions alone.": model(embed=lambda tokens, positions: 2 * tokens + positions),
    "Every layer is one and the same block. Repeating a list repeats the object in it.": (
        model(order=lambda n: [n - 1] * n)
    ),
    "Only the last block counts. Each block has to read what the one before it gave.": (
        model(order=lambda n: [n - 1])
    ),
    "Only the first block runs.": model(order=lambda n: [0]),
    "The last block never runs.": model(order=lambda n: range(n - 1)),
    "The blocks run in reverse order.": model(order=lambda n: reversed(range(n))),
    "The blocks have no effect. Is their result kept?": model(order=lambda n: []),
    "A block's result is added to its input, which that result holds already.": (
        model(join=torch.add)
    ),
    "`final_norm` is skipped. In a pre-norm stack, nothing else normalises the last sum.": (
        model(norm=lambda x, weights: x)
    ),
    **{
        f"`final_norm` has an eps of {eps:g}, not 1e-5.": model(norm=partial(final_norm, eps=eps))
        for eps in blocks.OTHER_EPS
    },
    "Token 0 is treated as padding and gets no gradient, but this model has no padding.": (
        model(padding_idx=0)
    ),
    UNTIED: model(tied=False),
    "The head uses a detached table. The table learns from both of its uses.": (
        model(head=lambda x, table: F.linear(x, table.detach()))
    ),
    "These are probabilities. The model returns logits: the loss applies the softmax.": (
        model(head=lambda x, table: F.linear(x, table).softmax(-1))
    ),
    "These are log-probabilities. The model returns the logits as they are.": (
        model(head=lambda x, table: F.linear(x, table).log_softmax(-1))
    ),
    "Only the last position's logits are returned. Training needs those of every position.": (
        model(head=lambda x, table: F.linear(x, table)[:, -1])
    ),
}
TestLanguageModel.errors = FIXED_LENGTH | {
    blocks.PAIR_AS_TENSOR: "A block returns a pair, (x, weights), and the whole pair is used "
    "as if it were a tensor.",
    r"^TypeError: empty\(\).*\n.*(mlp_|Linear)": "A layer's size is not a whole number. A "
    "block's third argument is mlp_ratio, not dropout.",
}
