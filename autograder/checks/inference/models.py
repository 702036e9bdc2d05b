"""Models that are only a table of logits, and that note how `generate_cached` calls them."""

from typing import Any

import torch
from torch import Tensor, nn

N_BLOCKS = 2
MOST_CALLS = 500  # so that a loop with no end fails before the time limit


class Cache:
    """It holds token ids, where a real one holds their keys and values."""

    def __init__(self, ids: list[int]) -> None:
        self.ids = list(ids)

    def __len__(self) -> int:
        return len(self.ids)


class Adder(nn.Module):
    """The sum of the ids so far, cached or new, picks a row of logits: every token matters."""

    def __init__(self, table: Tensor) -> None:
        super().__init__()
        self.weight = nn.Parameter(table.detach().clone())
        self.blocks = [None] * N_BLOCKS
        self.shown: list[list[int]] = []
        self.modes: list[bool] = []
        self.gradients: list[bool] = []

    def forward(self, token_ids: Tensor, caches: list[Any] | None = None) -> Tensor:
        self._check(token_ids, caches)
        new, before = token_ids[0].tolist(), 0
        for cache in caches or ():
            held = vars(cache).setdefault("ids", [])  # a student's own KVCache has none
            before = sum(held)
            held += new
        self.shown.append(new)
        self.modes.append(self.training)
        self.gradients.append(torch.is_grad_enabled())
        return self.weight[(before + token_ids.cumsum(1)) % len(self.weight)]

    def _check(self, ids: Any, caches: Any) -> None:
        if not isinstance(ids, Tensor) or ids.dtype != torch.int64:
            raise TypeError("the model takes a tensor of int64 ids")
        if ids.dim() != 2 or len(ids) != 1 or not ids.numel():
            raise ValueError("the model takes ids of shape (1, length)")
        if ids.device != self.weight.device:
            raise RuntimeError("the model takes ids on its own device")
        if caches is not None and (isinstance(caches, Cache) or len(caches) != N_BLOCKS):
            raise ValueError("the model takes a list with a cache for each block")
        if len(self.shown) > MOST_CALLS:
            raise RuntimeError("the model is called without end")


def caches_of(ids: list[int]) -> list[Cache]:
    return [Cache(ids) for _ in range(N_BLOCKS)]
