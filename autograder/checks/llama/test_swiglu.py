"""`SwiGLU`: held against recorded outputs. The three layers get different weights."""

from collections.abc import Iterator
from typing import Any

from torch import Tensor

from autograder.checking import Case, Draw, ModuleContract, Weights, cases, recorded


def draw_weights(draw: Draw, embed_dim: int, hidden_dim: int) -> Weights:
    return {
        "gate.weight": draw(hidden_dim, embed_dim, std=embed_dim**-0.5),
        "up.weight": draw(hidden_dim, embed_dim, std=embed_dim**-0.5),
        "down.weight": draw(embed_dim, hidden_dim, std=hidden_dim**-0.5),
    }


class TestSwiGLU(ModuleContract):
    @recorded
    def reference(x: Tensor, weights: Weights, embed_dim: int, hidden_dim: int) -> Any: ...

    @staticmethod
    def case(draw: Draw, about: str, *shape: int, hidden_dim: int, std: float = 1.5) -> Case:
        weights = draw_weights(draw, shape[-1], hidden_dim)
        sizes = {"embed_dim": shape[-1], "hidden_dim": hidden_dim}
        return Case(about, x=draw(*shape, std=std)).on(weights, **sizes)

    @cases(points=4)
    def test_values(self, draw: Draw) -> Iterator[Case]:
        """Gates one projection with the other"""
        values = {"gate": 1, "up": 2, "down": 5}
        weights = {f"{name}.weight": draw.of([[value]]) for name, value in values.items()}
        yield Case(x=draw.of([[1], [-1]])).on(weights, embed_dim=1, hidden_dim=1)
        yield self.case(draw, "as many hidden features as inputs", 1, 3, 3, hidden_dim=3)
        yield self.case(draw, "two axes", 3, 2, hidden_dim=8)
        yield self.case(draw, "three axes", 2, 3, 4, hidden_dim=draw.size(5, 9))

    @cases(advice="Each vector along the last axis is treated alone, whatever the sizes.")
    def test_sizes(self, draw: Draw) -> Iterator[Case]:
        """Works for any number of axes and of hidden features"""
        yield self.case(draw, "a single vector with one axis", 3, hidden_dim=5)
        yield self.case(draw, "axes of size 1", 1, 1, 3, hidden_dim=1)
        yield self.case(draw, "four axes, and few hidden features", 2, 3, 2, 4, hidden_dim=2)

    @cases(advice="SiLU has no upper limit, and tends to 0 far below zero.")
    def test_large(self, draw: Draw) -> Iterator[Case]:
        """Works far from zero"""
        # The hidden features are then in the tens, and may cancel in the result.
        yield self.case(draw, "large inputs", 6, 3, hidden_dim=4, std=5).within(1e-2)
