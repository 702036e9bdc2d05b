"""`train_in_groups`: on a model of two numbers, so that each update can be worked by hand."""

from collections.abc import Iterator
from typing import Any

import torch
from torch import Tensor, nn

from autograder.checking import Case, Draw, OnAnyDevice, TakesArrays, cases, recorded

# A case's `model` is only for the report, where it explains `a_and_b`.
MODEL = "a token's loss is (a * id + b) ** 2"


class Line(nn.Module):
    def __init__(self, a_and_b: Tensor, shapes: list[torch.Size]) -> None:
        super().__init__()
        self.a, self.b = (nn.Parameter(each.detach().clone()) for each in a_and_b)
        self._shapes = shapes

    def forward(self, batch: Tensor) -> Tensor:
        if batch.shape not in self._shapes:
            raise ValueError(f"the model got the shape {tuple(batch.shape)}, which no batch has")
        return (self.a * batch + self.b).square().mean()


def trained(
    train_in_groups: Any,
    batches: list[Any],
    group_size: int,
    lr: float,
    model: str,
    a_and_b: Tensor,
    old_grad: float = 0,
) -> tuple[Any, Tensor]:
    tensors = [torch.tensor(batch, device=a_and_b.device) for batch in batches]
    line = Line(a_and_b, [tensor.shape for tensor in tensors])
    for parameter in line.parameters() if old_grad else ():
        parameter.grad = torch.zeros_like(parameter) + old_grad
    with torch.enable_grad():
        losses = train_in_groups(line, tensors, group_size, lr)
    batches[:] = [tensor.tolist() for tensor in tensors]  # so that a change to them is seen
    return losses, torch.stack([line.a.detach(), line.b.detach()])


class TestFixAccumulation(TakesArrays, OnAnyDevice):
    outputs = ("losses", "a and b afterwards")
    adapter = staticmethod(trained)

    @recorded
    def reference(batches: list[Any], group_size: int, lr: float, **given: Any) -> Any: ...

    @staticmethod
    def by_hand(about: str, batches: list[Any], group_size: int, **given: Any) -> Case:
        model = {"model": MODEL, "a_and_b": Draw.of([1, 0]), **given}
        return Case(about, batches=batches, group_size=group_size, lr=0.05, **model)

    @classmethod
    def case(cls, draw: Draw, about: str, shapes: list[tuple[int, int]], group_size: int) -> Case:
        """Small ids and large ones by turns, so that neighbouring batches have unlike losses."""
        batches = [(draw.ids(2, *shape) + n % 2 * 2).tolist() for n, shape in enumerate(shapes)]
        return cls.by_hand(about, batches, group_size, a_and_b=draw(2, mean=1, std=0.1))

    @cases(points=4)
    def test_values(self, draw: Draw) -> Iterator[Case]:
        """Is right on batches that are all alike"""
        yield self.by_hand("", [[[1]], [[2]]], group_size=1)
        yield self.case(draw, "", [(2, 3)] * 2, group_size=2)
        yield self.case(draw, "", [(2, 3)] * 4, group_size=2)
        yield self.case(draw, "", [(1, 2)] * 9, group_size=3)

    @cases(points=4)
    def test_uneven(self, draw: Draw) -> Iterator[Case]:
        """Is right on batches of any shapes"""
        yield self.by_hand("", [[[2]], [[0, 0, 0]]], group_size=2)
        yield self.case(draw, "", [(1, 2), (4, 2)], group_size=2)
        yield self.case(draw, "", [(2, 5), (3, 1), (1, 4)], group_size=3)
        yield self.case(draw, "", [(1, 5), (3, 1), (2, 4), (1, 2)], group_size=2)

    @cases(points=4)
    def test_any_number(self, draw: Draw) -> Iterator[Case]:
        """Is right on any number of batches"""
        yield self.by_hand("", [[[2]]], group_size=2)
        yield self.case(draw, "", [(2, 2)] * 2, group_size=5)
        yield self.case(draw, "", [(2, 2)] * 5, group_size=3)

    @cases()
    def test_used_model(self, draw: Draw) -> Iterator[Case]:
        """Is right on a model that has been trained before"""
        yield self.by_hand("", [[[1]], [[2]]], group_size=2, old_grad=10.0)

    @cases()
    def test_long_run(self, draw: Draw) -> Iterator[Case]:
        """Is right over a longer run"""
        yield self.case(draw, "", [(1, 4), (3, 2), (2, 1), (2, 5), (1, 1)], group_size=3)
        yield self.case(draw, "", [(3, 3), (1, 2), (1, 5), (2, 1), (2, 2)], group_size=2)
