"""`LlamaBlock` and `Llama`: held against recorded outputs, whole and in pieces through caches."""

from collections.abc import Iterator
from typing import Any

from torch import Tensor, nn

from autograder.checking import (
    Case,
    Draw,
    Failure,
    ModuleContract,
    Trial,
    Weights,
    cases,
    clause,
    recorded,
)
from autograder.checks.lengths import FIXED_LENGTH, LONG
from autograder.checks.llama import test_grouped_attention as attention
from autograder.checks.llama import test_swiglu as mlp
from autograder.checks.llama.pieces import ADVICE, cache_class, in_pieces, through_a_cache

TOKENS, HEAD = "token_embedding.weight", "lm_head.weight"
SMALL, GROUPED = (1, 1, 4), (4, 2, 2)  # n_heads, n_kv_heads, head_size
HIDDEN_DIM = 5
TOLERANCE = 3e-4  # each norm may magnify the rounding of all that came before it
DETAILS = "Every norm has an eps of 1e-5, and every attention layer rotates with `rope_base`."


def under(prefix: str, weights: Weights) -> Weights:
    return {f"{prefix}.{name}": weight for name, weight in weights.items()}


def block_weights(draw: Draw, sizes: attention.Sizes) -> Weights:
    dim = attention.settings_of(sizes)["embed_dim"]
    return {
        "attention_norm.weight": draw(dim, mean=1, std=0.3),
        **under("attention", attention.draw_weights(draw, sizes)),
        "mlp_norm.weight": draw(dim, mean=1, std=0.3),
        **under("mlp", mlp.draw_weights(draw, dim, HIDDEN_DIM)),
    }


def faint(case: Case, *names: str) -> Case:
    """Shrink the inputs with these endings, so that a norm meets values at which eps matters."""
    for name, value in case.inputs.items():
        if name.endswith(names):
            value *= 0.003
    return case


def through_caches(model: nn.Module, token_ids: Tensor, pieces: list[int] | None = None) -> Any:
    if pieces is None:
        return model(token_ids)
    caches = [cache_class(model)() for _ in model.blocks]  # type: ignore[union-attr]
    return in_pieces(lambda piece: model(piece, caches), token_ids, pieces)


def structure(build: Any, settings: dict[str, Any]) -> dict[str, bool]:
    model = build(*settings.values())
    return {
        "listed": isinstance(model.blocks, nn.ModuleList),
        "tied": model.lm_head.weight is model.token_embedding.weight,
    }


class TestLlamaBlock(ModuleContract):
    subject = "LlamaBlock"
    adapter = staticmethod(through_a_cache)

    @recorded
    def reference(
        x: Tensor,
        weights: Weights,
        rope_base: float = 10000.0,
        pieces: list[int] | None = None,
        **sizes: int,
    ) -> Any: ...

    @staticmethod
    def case(
        draw: Draw,
        about: str,
        batch: int,
        seq: int | list[int],
        sizes: attention.Sizes,
        **base: float,
    ) -> Case:
        """A list for `seq` gives the lengths of the pieces."""
        length, pieces = (seq, {}) if isinstance(seq, int) else (sum(seq), {"pieces": seq})
        settings = attention.settings_of(sizes) | {"hidden_dim": HIDDEN_DIM}
        case = Case(about, x=draw(batch, length, settings["embed_dim"]), **pieces)
        case.on(block_weights(draw, sizes), **settings, **base)
        return case.within(TOLERANCE, float32_inside=True)  # the angles may be float32

    @cases(points=4)
    def test_values(self, draw: Draw) -> Iterator[Case]:
        """A block adds attention and then an MLP to its input"""
        yield self.case(draw, "one head", 1, 3, SMALL)
        # Position 0 is not turned, so float64 is held to its own precision.
        yield self.case(draw, "a single position", 1, 1, SMALL).within(TOLERANCE)
        yield self.case(draw, "grouped heads", 2, draw.size(3, 4), GROUPED)

    @cases(points=3, advice=ADVICE)
    def test_cache(self, draw: Draw) -> Iterator[Case]:
        """A block works through a cache"""
        yield self.case(draw, "a cache", 2, [2, 1, 2], SMALL)

    @cases(advice=DETAILS)
    def test_details(self, draw: Draw) -> Iterator[Case]:
        """A block has the right eps and rope_base"""
        yield self.case(draw, "another rope_base", 1, 3, SMALL, rope_base=4.0)
        small = self.case(draw, "small values, where eps matters", 1, 2, SMALL)
        yield faint(small, "x", "out_proj.weight")


class TestLlama(ModuleContract):
    subject = "Llama"
    adapter = staticmethod(through_caches)
    errors = FIXED_LENGTH

    @recorded
    def reference(
        token_ids: Tensor,
        weights: Weights,
        rope_base: float = 10000.0,
        pieces: list[int] | None = None,
        **sizes: int,
    ) -> Any: ...

    @staticmethod
    def case(
        draw: Draw,
        about: str,
        batch: int,
        seq: int | list[int],
        sizes: attention.Sizes,
        n_layers: int,
        vocab_size: int = 7,
        **base: float,
    ) -> Case:
        """A list for `seq` gives the lengths of the pieces."""
        length, pieces = (seq, {}) if isinstance(seq, int) else (sum(seq), {"pieces": seq})
        settings = {"vocab_size": vocab_size, **attention.settings_of(sizes)}
        settings |= {"hidden_dim": HIDDEN_DIM, "n_layers": n_layers}
        # The head is given the table's values, so that a missing tie is charged as just that.
        table = draw(vocab_size, settings["embed_dim"])
        weights = {TOKENS: table, HEAD: table.clone()}
        for layer in range(n_layers):
            weights |= under(f"blocks.{layer}", block_weights(draw, sizes))
        weights["final_norm.weight"] = draw(settings["embed_dim"], mean=0.5, std=0.15)
        case = Case(about, token_ids=draw.ids(vocab_size, batch, length), **pieces)
        case.on(weights, **settings, **base)
        return case.within(TOLERANCE, float32_inside=True)  # the angles may be float32

    @cases(points=4)
    def test_values(self, draw: Draw) -> Iterator[Case]:
        """The model gives the right logits"""
        yield self.case(draw, "one layer", 1, 4, SMALL, 1)
        yield self.case(draw, "a single token", 1, 1, SMALL, 1).within(TOLERANCE)
        yield self.case(draw, "two layers", 2, draw.size(3, 4), GROUPED, 2)

    @cases(points=4, advice=ADVICE)
    def test_caches(self, draw: Draw) -> Iterator[Case]:
        """The model works through a cache for each block"""
        yield self.case(draw, "one layer and its cache", 1, [3, 1], SMALL, 1)
        yield self.case(draw, "three layers and their caches", 2, [2, 1, 2], SMALL, 3)

    @cases(advice=DETAILS)
    def test_details(self, draw: Draw) -> Iterator[Case]:
        """The model has the right eps and rope_base"""
        yield self.case(draw, "another rope_base", 1, 4, SMALL, 2, rope_base=4.0)
        small = self.case(draw, "small values, where eps matters", 1, 2, SMALL, 1)
        small.weights["final_norm.weight"] *= 100
        yield faint(small, TOKENS, HEAD, "out_proj.weight", "down.weight")

    @cases(advice="There is no longest sequence.")
    def test_long(self, draw: Draw) -> Iterator[Case]:
        """The model works on a long sequence"""
        long = self.case(draw, "a long sequence", 1, LONG, SMALL, 1, vocab_size=2)
        yield long.within(10 * TOLERANCE, float32_inside=True)

    @clause("structure", 2, order=0, fresh=False)
    def test_structure(self, trial: Trial) -> None:
        """The model keeps its blocks in a ModuleList, and ties its head"""
        facts = trial.run(structure, trial.cases()[0].settings)
        if not facts["listed"]:
            raise Failure("`blocks` has to be an nn.ModuleList, which registers each block.")
        if not facts["tied"]:
            raise Failure(
                "`lm_head` is not tied to `token_embedding`. Equal values or shared memory are not "
                "enough: both have to hold one and the same parameter."
            )
