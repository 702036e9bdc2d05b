"""`window_mask`: on short sequences, so that each row can be worked by hand."""

from collections.abc import Iterator
from typing import Any

import torch
from torch import Tensor

from autograder.checking import Case, Draw, OnAnyDevice, TakesArrays, cases, recorded


class TestFixWindow(TakesArrays, OnAnyDevice):
    test_float64 = None  # there are no floats

    @recorded
    def reference(lengths: Tensor, seq_len: int, radius: int) -> Any: ...

    @staticmethod
    def case(about: str, lengths: list[int], seq_len: int, radius: int) -> Case:
        return Case(about, lengths=torch.tensor(lengths), seq_len=seq_len, radius=radius)

    @cases(points=5)
    def test_values(self, draw: Draw) -> Iterator[Case]:
        """Is right on a batch with no padding"""
        yield self.case("", [3], 3, radius=1)
        yield self.case("", [6, 6], 6, radius=2)
        yield self.case("", [length := draw.size(7, 12)], length, radius=3)
        yield self.case("", [length := draw.size(3, 6)], length, radius=draw.size(20, 90))

    @cases(points=4)
    def test_padding(self, draw: Draw) -> Iterator[Case]:
        """Is right on a padded batch"""
        yield self.case("padding", [2], 3, radius=9)
        yield self.case("padding", [2, 4, 3], 5, radius=12)
        yield self.case("padding", [4, 1, 3, 2], 4, radius=1)
        yield self.case("padding", [draw.size(4, 6), 9, draw.size(1, 3)], 9, radius=2)

    @cases()
    def test_sizes(self, draw: Draw) -> Iterator[Case]:
        """Works at the smallest sizes"""
        yield self.case("a single token", [1], 1, radius=1)
        yield self.case("a radius of 0", [3, 2], 3, radius=0)
