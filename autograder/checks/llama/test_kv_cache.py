"""`KVCache`: a sequence is cut into pieces, and the cache has to give its beginnings back."""

from collections.abc import Iterator, Sequence
from itertools import accumulate
from typing import Any

from torch import Tensor

from autograder.checking import Case, Draw, OnAnyDevice, TakesArrays, cases


def appended(
    build: Any,
    k: Tensor,
    v: Tensor,
    pieces: list[int],
    len_after: Sequence[int] = (),
    second_cache: bool = False,
) -> Any:
    """Append the pieces in turn. `len_after` says after how many of them `len` is asked."""
    cache, other = build(), build() if second_cache else None
    results, lengths = [], [len(cache)] if 0 in len_after else []
    for new_k, new_v in zip(k.split(pieces, dim=2), v.split(pieces, dim=2), strict=True):
        result = cache.append(new_k, new_v)
        if not (isinstance(result, tuple | list) and len(result) == 2):
            return result
        results.append(tuple(result))
        if other is not None:
            other.append(-new_k, -new_v)
        if len(results) in len_after:
            lengths.append(len(cache))
    return *results[-1], results[:-1], lengths


class TestKVCache(TakesArrays, OnAnyDevice):
    adapter = staticmethod(appended)
    outputs = ("keys", "values", "earlier results", "lengths")
    errors = {
        r"^(?=.*\b8200\b).*\b(64|128|256|512|1000|1024|2048|4096|8192)\b": "The cache has room "
        "for a fixed number of positions, and this sequence is longer."
    }

    @staticmethod
    def reference(
        k: Tensor,
        v: Tensor,
        pieces: list[int],
        len_after: Sequence[int] = (),
        second_cache: bool = False,
    ) -> Any:
        ends = [0, *accumulate(pieces)]
        earlier = [(k[:, :, :end], v[:, :, :end]) for end in ends[1:-1]]
        return k, v, earlier, [ends[count] for count in len_after]

    @staticmethod
    def case(
        draw: Draw, about: str, sizes: tuple[int, int, int], pieces: list[int], **more: Any
    ) -> Case:
        batch, heads, head_size = sizes
        k, v = draw(2, batch, heads, sum(pieces), head_size)
        return Case(about, k=k, v=v, pieces=pieces, **more)

    @cases(points=5)
    def test_values(self, draw: Draw) -> Iterator[Case]:
        """Returns the keys and values of all positions so far"""
        k = draw.of([[[[1], [2], [3]]]])
        yield Case(k=k, v=-k, pieces=[2, 1])
        yield self.case(draw, "one position at a time", (2, 3, 4), [1, 1, 1])
        yield self.case(draw, "pieces of equal length", (2, 2, 2), [2, 2])
        yield self.case(draw, "pieces of different lengths", (2, 3, 4), [draw.size(5, 7), 1, 2, 1])

    @cases(points=2, advice="len counts the positions that have been appended so far.")
    def test_length(self, draw: Draw) -> Iterator[Case]:
        """Counts the positions"""
        yield self.case(draw, "len after one append", (2, 3, 4), [5], len_after=[1])
        yield self.case(draw, "len after each append", (2, 3, 4), [5, 1, 2], len_after=[1, 2, 3])

    @cases(advice="A new cache has a length of 0.")
    def test_empty(self, draw: Draw) -> Iterator[Case]:
        """Has length 0 when it is new"""
        yield self.case(draw, "len of a new cache", (1, 1, 2), [1], len_after=[0])

    @cases(advice="Each cache has its own keys and values.")
    def test_separate(self, draw: Draw) -> Iterator[Case]:
        """Shares nothing with another cache"""
        yield self.case(draw, "two caches in use at once", (1, 1, 2), [2, 1], second_cache=True)

    @cases(advice="A cache keeps every position, however many there are.")
    def test_long(self, draw: Draw) -> Iterator[Case]:
        """Has no upper limit"""
        yield self.case(draw, "many calls", (1, 1, 1), [1] * 20)
        yield self.case(draw, "a long sequence", (1, 1, 1), [8200, 1])
