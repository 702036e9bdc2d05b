"""`tiled_attention`: the output is torch's, and every tensor made on the way to it is measured."""

import math
import re
from collections.abc import Callable, Iterator
from typing import Any

import torch
import torch.nn.functional as F
from torch import Tensor

from autograder.checking import (
    Case,
    Draw,
    Failure,
    OffLimits,
    OnAnyDevice,
    TakesArrays,
    Trial,
    cases,
    clause,
)
from autograder.checking.failure import Text
from autograder.worker.modes import Mode
from autograder.worker.values import parts

EXPONENTIAL = re.compile(r"exp(?!and)|softmax|pow")


class Shapes(Mode):
    """Notes the shapes of all new tensors, and of those that an exponential is taken of."""

    def __init__(self) -> None:
        super().__init__()
        self.made: set[tuple[int, ...]] = set()
        self.exponents: set[tuple[int, ...]] = set()

    def __torch_function__(
        self, func: Callable[..., Any], types: Any, args: Any = (), kwargs: Any = None
    ) -> Any:
        result = self.proceed(func, types, args, kwargs)
        for each in parts(result):
            # A broadcast view has a large shape, and holds nothing new.
            if isinstance(each, Tensor) and each.untyped_storage().nbytes() >= each.nbytes:
                self.made.add(tuple(each.shape))
        if EXPONENTIAL.search(getattr(func, "__name__", "")):
            self.exponents |= {tuple(each.shape) for each in args if isinstance(each, Tensor)}
        return result


def shapes_in(attend: Any, q: Tensor, k: Tensor, v: Tensor, block_size: int, causal: bool) -> Any:
    with Shapes() as shapes:
        attend(q, k, v, block_size, causal=causal)
    return sorted(shapes.made), sorted(shapes.exponents)


class TestTiledAttention(TakesArrays, OnAnyDevice):
    off_limits = OffLimits(
        "It does the whole exercise, tiles and all.",
        operations="scaled_dot_product|multi_head_attention|flash_attention|efficient_attention",
        functions=("torch.nn.MultiheadAttention.forward",),
    )

    @staticmethod
    def reference(q: Tensor, k: Tensor, v: Tensor, block_size: int, causal: bool = False) -> Tensor:
        return F.scaled_dot_product_attention(q, k, v, is_causal=causal)

    @staticmethod
    def case(
        draw: Draw,
        about: str,
        lead: tuple[int, ...],
        sizes: tuple[int, int, int, int],
        block_size: int,
        **causal: bool,
    ) -> Case:
        n_queries, n_keys, head_size, value_size = sizes
        q, k = draw(*lead, n_queries, head_size), draw(*lead, n_keys, head_size)
        v = draw(*lead, n_keys, value_size)
        case = Case(about, q=q, k=k, v=v, block_size=block_size, **causal)
        # The scale may be a float32 constant. Where it is a power of two, that rounds nothing.
        return case.within(float32_inside=head_size not in (1, 4, 16))

    @cases(points=4, advice="The output is ordinary attention's, whatever the block size.")
    def test_values(self, draw: Draw) -> Iterator[Case]:
        """Matches torch's attention"""
        q, k, v = draw.of([[1]]), draw.of([[0], [2], [1]]), draw.of([[10], [20], [30]])
        yield Case(q=q, k=k, v=v, block_size=1)
        yield self.case(draw, "no leading axes", (), (4, 4, 4, 4), 2)
        yield self.case(draw, "one leading axis", (2,), (6, 6, 4, 4), 2)
        yield self.case(draw, "two leading axes", (2, 2), (6, 6, 3, 3), 3)
        yield self.case(draw, "sizes that all differ", (2,), (3, 8, 5, draw.size(6, 7)), 4)

    @cases(points=2, advice="With causal, query i attends to keys 0 to i of the whole sequence.")
    def test_causal(self, draw: Draw) -> Iterator[Case]:
        """Hides later keys when it is causal"""
        zeros, v = draw.of([[0], [0], [0], [0]]), draw.of([[2], [4], [6], [8]])
        yield Case("causal", q=zeros, k=zeros, v=v, block_size=2, causal=True)
        yield self.case(draw, "causal, in one block", (2,), (3, 3, 4, 4), 3, causal=True)
        yield self.case(draw, "causal, in three blocks", (), (6, 6, 4, 4), 2, causal=True)
        yield self.case(draw, "causal, with leading axes", (2, 1), (6, 6, 4, 4), 3, causal=True)
        yield self.case(draw, "causal, and a long sequence", (), (104, 104, 16, 1), 32, causal=True)

    @cases(advice="block_size need not divide n_keys, and may exceed it.")
    def test_blocks(self, draw: Draw) -> Iterator[Case]:
        """Takes any block size"""
        yield self.case(draw, "a short last block", (), (5, 5, 4, 4), 3)
        yield self.case(draw, "a short last block", (2,), (5, 5, 4, 4), 2, causal=True)
        yield self.case(draw, "a block_size above n_keys", (2,), (3, 3, 4, 4), 8)
        yield self.case(draw, "a block_size of 1", (1,), (3, 3, 4, 4), 1, causal=True)
        yield self.case(draw, "more queries than keys", (1,), (5, 2, 4, 4), 2)
        yield self.case(draw, "every size 1", (1, 1), (1, 1, 1, 1), 1)

    @cases(points=2, advice="Scores may be in the thousands, and exp overflows float32 at 89.")
    def test_extreme_scores(self, draw: Draw) -> Iterator[Case]:
        """Is right for scores in the thousands"""
        q, v = draw.of([[1], [1], [1], [1]]), draw.of([[10], [20], [30], [40]])
        for about, keys, causal in (
            ("scores around 1,000", [1000, 999, 1001, 998], False),
            ("scores around -1,000", [-1000, -999, -1001, -998], False),
            ("a block whose scores are far below the first's", [1000, 999, -1000, 0], False),
            ("a block whose scores are far above the first's", [-1000, 0, 999, 1000], False),
            ("causal, and a later key with by far the best score", [-9000, 0, 1, 9000], True),
        ):
            k = draw.of(keys).view(-1, 1)
            # A logsumexp near 1,000 is rounded by 3e-5, which reaches the output times 40.
            yield Case(about, q=q, k=k, v=v, block_size=2, causal=causal).within(5e-3)
        q, k = draw.of([[1000], [1]]), draw.of([[1], [0], [2], [-1]])
        yield Case("queries whose scores differ hugely", q=q, k=k, v=v, block_size=2)

    @clause("memory", 3, fresh=False)
    def test_memory(self, trial: Trial) -> None:
        """Holds a query's scores for one block of keys at most"""
        trial.require_running()
        # No size but that of the keys is above block_size, nor is the number of blocks.
        n_queries, n_keys, block_size = 5, 33, 7
        case = self.case(trial.draw, "", (), (n_queries, n_keys, 2, 2), block_size, causal=False)
        made, exponents = self.shapes(trial, case)
        for shape in exponents:
            if max(shape, default=0) >= n_keys or math.prod(shape) >= n_queries * n_keys:
                raise too_large(_ALL_AT_ONCE, case, shape)
        for shape in made:
            if n_queries in shape and max(shape) >= n_keys:
                raise too_large(_ALL_SCORES, case, shape)
        for shape in exponents:
            if max(shape, default=0) > block_size:
                raise too_large(_WIDE_BLOCKS, case, shape)
        case = self.case(trial.draw, "", (), (n_keys, n_keys, 2, 2), block_size, causal=True)
        for shape in self.shapes(trial, case)[0]:
            if math.prod(shape) >= n_keys * n_keys:
                raise too_large(_WHOLE_MASK, case, shape)

    @staticmethod
    def shapes(trial: Trial, case: Case) -> Any:
        """An answer that raises here, as it does on a case above, is not charged again."""
        try:
            return trial.run(shapes_in, *case.cast(torch.float32).arguments.values(), case=case)
        except Failure:
            if len(trial.returned(trial.every_case())) == len(trial.every_case()):
                raise
            return [], []


def too_large(cause: str, case: Case, shape: tuple[int, ...]) -> Failure:
    return Failure(cause, case, made=Text(f"shape {tuple(shape)}"))


_ALL_AT_ONCE = (
    "The softmax is taken over all of a query's scores at once, so one tensor holds them all. The "
    "task is to get the same output from one block of keys at a time."
)
_ALL_SCORES = (
    "One tensor has an entry for every query and every key. Scores, weights and masks may cover "
    "only one block of keys."
)
_WIDE_BLOCKS = "More than block_size keys are taken at a time."
_WHOLE_MASK = (
    "With causal, one tensor has an entry for every query and every key. A mask, too, may cover "
    "only one block of keys."
)
