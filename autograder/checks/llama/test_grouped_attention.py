"""`GroupedAttention`: held against recorded outputs, whole and in pieces through a cache."""

from collections.abc import Iterator
from dataclasses import replace
from typing import Any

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
    recorded,
)
from autograder.checks.lengths import FIXED_LENGTH, LONG
from autograder.checks.llama.pieces import ADVICE, cache_class, in_pieces, through_a_cache
from autograder.worker.calls import Call, perform

Sizes = tuple[int, int, int]  # n_heads, n_kv_heads, head_size


def draw_weights(draw: Draw, sizes: Sizes) -> Weights:
    n_heads, n_kv_heads, head_size = sizes
    dim, heads = n_heads * head_size, {"q": n_heads, "k": n_kv_heads, "v": n_kv_heads}
    return {
        f"{name}_proj.weight": draw(count * head_size, dim, std=dim**-0.5)
        for name, count in (heads | {"out": n_heads}).items()
    }


def settings_of(sizes: Sizes) -> dict[str, int]:
    n_heads, n_kv_heads, head_size = sizes
    return {"embed_dim": n_heads * head_size, "n_heads": n_heads, "n_kv_heads": n_kv_heads}


def only_construct(build: Any, call: Call) -> None:
    build(*(call.settings or {}).values())


def heads_in_cache(build: Any, call: Call) -> list[int]:
    """The size of axis 1, in each tensor that a cache is given."""
    seen: list[int] = []

    def feed(module: nn.Module, x: Tensor, pieces: list[int]) -> None:
        theirs = cache_class(module)

        def append(self: Any, k: Tensor, v: Tensor) -> Any:
            seen.extend(each.size(1) for each in (k, v))
            return theirs.append(self, k, v)

        cache = type("KVCache", (theirs,), {"append": append})()
        in_pieces(lambda piece: module(piece, cache), x, pieces)

    perform(build, [replace(call, adapter=feed)])
    return seen


class TestGroupedAttention(ModuleContract):
    adapter = staticmethod(through_a_cache)
    errors = FIXED_LENGTH
    off_limits = OffLimits(
        "It does the grouping and the attention; the point is to see what is inside it.",
        operations="scaled_dot_product|multi_head_attention|flash_attention|efficient_attention",
        functions=("torch.nn.MultiheadAttention.forward",),
    )

    @recorded
    def reference(
        x: Tensor,
        weights: Weights,
        embed_dim: int,
        n_heads: int,
        n_kv_heads: int,
        rope_base: float = 10000.0,
        pieces: list[int] | None = None,
    ) -> Any: ...

    @staticmethod
    def case(
        draw: Draw, about: str, batch: int, seq: int | list[int], sizes: Sizes, **base: float
    ) -> Case:
        """A list for `seq` gives the lengths of the pieces."""
        length, pieces = (seq, {}) if isinstance(seq, int) else (sum(seq), {"pieces": seq})
        settings = settings_of(sizes)
        case = Case(about, x=draw(batch, length, settings["embed_dim"]), **pieces)
        # The angles may be float32.
        return case.on(draw_weights(draw, sizes), **settings, **base).within(float32_inside=True)

    @cases(points=4)
    def test_values(self, draw: Draw) -> Iterator[Case]:
        """Gives causal, rotated attention with shared keys and values"""
        yield self.case(draw, "one head", 1, 2, (1, 1, 2))
        yield self.case(draw, "as many key-value heads as query heads", 2, 3, (2, 2, 4))
        yield self.case(draw, "one key-value head for all", 1, 4, (3, 1, 4))
        yield self.case(draw, "two groups of three heads", 2, draw.size(4, 5), (6, 2, 4))

    @cases(points=3, advice=ADVICE)
    def test_decoding(self, draw: Draw) -> Iterator[Case]:
        """Takes a prompt and then one position at a time, through a cache"""
        yield self.case(draw, "a cache, and one position at a time", 1, [1, 1, 1], (1, 1, 2))
        yield self.case(draw, "a cache, and all in one piece", 1, [3], (1, 1, 4))
        yield self.case(draw, "a prompt, then single positions", 2, [3, 1, 1], (2, 2, 4))
        yield self.case(draw, "a prompt, then single positions", 2, [3, 1, 1], (4, 2, 4))

    @cases(points=2, advice=ADVICE)
    def test_pieces(self, draw: Draw) -> Iterator[Case]:
        """Takes several new positions at once, after those in a cache"""
        yield self.case(draw, "a later piece of several positions", 1, [1, 2], (1, 1, 2))
        yield self.case(draw, "later pieces of several positions", 2, [2, 2, 1, 3], (4, 2, 2))

    @cases(advice="The rotation has the base `rope_base`, with or without a cache.")
    def test_base(self, draw: Draw) -> Iterator[Case]:
        """Rotates with the base that it is given"""
        yield self.case(draw, "another rope_base", 1, 3, (1, 1, 4), rope_base=4.0)
        yield self.case(draw, "another rope_base", 1, [2, 1, 1], (2, 1, 4), rope_base=9.0)
        # Only a pair that hardly turns counts here, so float64 is held to its own precision.
        still = self.case(draw, "a huge rope_base", 1, 3, (1, 1, 4), rope_base=1e30)
        still.weights["q_proj.weight"][:2] = still.weights["k_proj.weight"][:2] = 0
        yield still.within()

    @cases(advice="A sequence has at least one position, and no upper limit.")
    def test_lengths(self, draw: Draw) -> Iterator[Case]:
        """Works for one position, and for a long sequence"""
        # Position 0 is not turned, so float64 is held to its own precision.
        yield self.case(draw, "a single position", 2, 1, (2, 1, 4)).within()
        long = self.case(draw, "a long sequence", 1, LONG, (2, 1, 2))
        yield long.within(1e-3, float32_inside=True)

    @clause("cached_heads", 1, fresh=False)
    def test_cached_heads(self, trial: Trial) -> None:
        """Keeps only n_kv_heads heads in the cache"""
        case = trial.cases("decoding")[-1]
        if not trial.returned([case]):
            return  # that is charged as a fault in decoding
        if case.inputs["n_heads"] in trial.run(heads_in_cache, self.call(case), case=case):
            raise Failure(
                "The cache is given n_heads heads. It should hold only n_kv_heads: a smaller cache "
                "is what grouping is for."
            )

    @clause("errors", 1, fresh=False)
    def test_errors(self, trial: Trial) -> None:
        """Raises ValueError in the constructor if the sizes do not divide"""
        for dim, n_heads, n_kv_heads in ((10, 4, 2), (9, 4, 1), (12, 6, 4), (12, 3, 2), (8, 2, 4)):
            about = f"embed_dim={dim}, n_heads={n_heads} and n_kv_heads={n_kv_heads}"
            case = Case(about).on(embed_dim=dim, n_heads=n_heads, n_kv_heads=n_kv_heads)
            trial.expect_error(case, ValueError, only_construct)
