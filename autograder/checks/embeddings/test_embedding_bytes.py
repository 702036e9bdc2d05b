"""The bytes that a table and an output head take, held against the size of real parameters."""

from collections.abc import Iterator
from typing import Any

import torch
from torch import nn

from autograder.checking import Case, Contract, Draw, cases


def measured(vocab_size: int, embed_dim: int, dtype: torch.dtype, tied: bool) -> int:
    """The size of real parameters. On the meta device they take no memory."""
    table = nn.Parameter(torch.empty(vocab_size, embed_dim, dtype=dtype, device="meta"))
    head = table if tied else nn.Parameter(torch.empty(table.shape, dtype=dtype, device="meta"))
    model = nn.ParameterList([table, head])
    return sum(parameter.nbytes for parameter in model.parameters())


class TestEmbeddingBytes(Contract):
    reference = staticmethod(measured)

    @cases(points=4, advice="The table and the head each hold vocab_size × embed_dim numbers.")
    def test_values(self, draw: Draw) -> Iterator[Case]:
        """Counts one matrix if the layers are tied, and two if not"""
        for vocab, dim in ((5, 3), (draw.size(20, 300), draw.size(6, 19))):
            for tied in (True, False):
                sizes = {"vocab_size": vocab, "embed_dim": dim}
                yield Case(f"tied={tied}", **sizes, dtype=torch.float32, tied=tied)

    @cases(points=2, advice="The number in a dtype's name is its size in bits.")
    def test_dtypes(self, draw: Draw) -> Iterator[Case]:
        """Knows the size of each dtype"""
        for tied in (True, False):
            sizes = {"vocab_size": draw.size(5, 9), "embed_dim": 3}
            for dtype in (torch.float16, torch.bfloat16, torch.float64):
                yield Case(str(dtype), **sizes, dtype=dtype, tied=tied)

    @cases(advice="The count is exact at any size. Python's int is, and float32 is not.")
    def test_sizes(self, draw: Draw) -> Iterator[Case]:
        """Is exact for tiny tables and for large ones"""
        yield Case("a single number", vocab_size=1, embed_dim=1, dtype=torch.float32, tied=False)
        vocab = 2 * draw.size(1024, 1040) + 1  # for a count that float32 cannot hold
        yield Case(
            "a large table", vocab_size=vocab, embed_dim=8193, dtype=torch.float32, tied=True
        )


# Known mistakes


def as_float32(*mistaken: torch.dtype) -> Any:
    def mistake(dtype: torch.dtype, **others: Any) -> int:
        return measured(dtype=torch.float32 if dtype in mistaken else dtype, **others)

    return mistake


def with_bias(vocab_size: int, embed_dim: int, dtype: torch.dtype, tied: bool) -> int:
    return measured(vocab_size, embed_dim, dtype, tied) + vocab_size * dtype.itemsize


TestEmbeddingBytes.mistakes = {
    "Only one matrix is counted. Unless they are tied, the head is a second one.": (
        lambda tied, **sizes: measured(tied=True, **sizes)
    ),
    "Two matrices are counted, but tied layers share one.": (
        lambda tied, **sizes: measured(tied=False, **sizes)
    ),
    "`tied` is read the wrong way round. Tied layers share one matrix.": (
        lambda tied, **sizes: measured(tied=not tied, **sizes)
    ),
    "That is how many numbers there are. Each of them takes several bytes.": (
        lambda dtype, **others: measured(dtype=dtype, **others) // dtype.itemsize
    ),
    "That is the number of bits. A byte holds 8.": lambda **given: 8 * measured(**given),
    "Every number is counted as 4 bytes, whatever its dtype.": (
        as_float32(torch.float16, torch.bfloat16, torch.float64)
    ),
    "Every dtype but float16 is counted as 4 bytes. Each dtype knows its own size.": (
        as_float32(torch.bfloat16, torch.float64)
    ),
    "bfloat16 is counted as 4 bytes, but it has 16 bits, like float16.": (
        as_float32(torch.bfloat16)
    ),
    "float64 is counted as 4 bytes, but it has 64 bits.": as_float32(torch.float64),
    "The head is counted with a bias. Here it is only a weight matrix.": with_bias,
    "The untied head is counted with a bias. Here it is only a weight matrix.": (
        lambda **given: measured(**given) if given["tied"] else with_bias(**given)
    ),
}
TestEmbeddingBytes.errors = {
    r"^KeyError: torch\.": "Your table of sizes lacks this dtype. Every dtype knows its own "
    "size, so no table is needed.",
}
