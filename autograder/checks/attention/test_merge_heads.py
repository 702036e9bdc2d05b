"""`merge_heads`: the heads side by side again. Most mistakes give the right shape."""

from collections.abc import Iterator

import torch
from torch import Tensor

from autograder.checking import Case, Draw, TensorContract, cases


def side_by_side(tensor: Tensor) -> Tensor:
    """Each entry is looked up where the docstring says that it comes from."""
    batch, n_heads, seq, size = tensor.shape
    b, t, feature = torch.meshgrid(*map(torch.arange, (batch, seq, n_heads * size)), indexing="ij")
    return tensor[b, feature // size, t, feature % size]


class TestMergeHeads(TensorContract):
    reference = staticmethod(side_by_side)

    @cases(points=3)
    def test_values(self, draw: Draw) -> Iterator[Case]:
        """Puts the heads side by side at each position"""
        yield Case(tensor=draw.of(range(8)).view(1, 2, 2, 2))
        yield Case("all sizes unequal", tensor=draw(2, 3, 5, 4))
        yield Case("all sizes equal", tensor=draw(3, 3, 3, 3))
        yield Case("many heads", tensor=draw(3, 12, draw.size(4, 7), 2))

    @cases()
    def test_sizes(self, draw: Draw) -> Iterator[Case]:
        """Works at size 1, and on long sequences"""
        yield Case("a single head", tensor=draw(2, 1, 2, 3))
        yield Case("one feature for each head", tensor=draw(2, 3, 2, 1))
        yield Case("every size 1", tensor=draw(1, 1, 1, 1))
        yield Case("a single position", tensor=draw(2, 2, 1, 3))
        yield Case("a long sequence", tensor=draw(1, 2, 2050, 2))


# Known mistakes


def read_out(tensor: Tensor, *axes: int) -> Tensor:
    """The numbers in this order of the axes, poured into the right shape."""
    return tensor.permute(axes).reshape_as(side_by_side(tensor))


TestMergeHeads.mistakes = {
    "The numbers are read straight into the final shape, so a row holds one head at several "
    "positions. A new shape alone never reorders axes.": (
        lambda tensor: read_out(tensor, 0, 1, 2, 3)
    ),
    "The heads' features are interleaved. All of head 0's come first, then all of head 1's.": (
        lambda tensor: read_out(tensor, 0, 2, 3, 1)
    ),
    "The wrong axes are swapped: positions and features, and not positions and heads.": (
        lambda tensor: read_out(tensor, 0, 1, 3, 2)
    ),
    "The wrong axes are swapped: heads and features, and not heads and positions.": (
        lambda tensor: read_out(tensor, 0, 3, 2, 1)
    ),
    "The wrong axes are swapped: the batch and the heads, which mixes the sequences.": (
        lambda tensor: read_out(tensor, 1, 0, 2, 3)
    ),
    "The positions are moved in front of the batch, which mixes the sequences.": (
        lambda tensor: read_out(tensor, 2, 0, 1, 3)
    ),
    "The input is read as (batch, seq, n_heads, head_size), but its heads come first.": (
        lambda tensor: tensor.flatten(2)
    ),
    "The heads are in reverse order. Head 0 comes first.": (
        lambda tensor: side_by_side(tensor.flip(1))
    ),
    "The heads are added up. Each keeps its own features.": lambda tensor: tensor.sum(1),
    "The heads are averaged. Each keeps its own features.": lambda tensor: tensor.mean(1),
    "The heads are joined end to end along the sequence, and not along the features.": (
        lambda tensor: tensor.flatten(1, 2)
    ),
    "The axes are in the right order, but the heads and their features are still two axes.": (
        lambda tensor: tensor.movedim(1, 2)
    ),
}
