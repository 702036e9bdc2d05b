"""Feeds a sequence to a module whole, or in pieces through the student's own caches."""

from collections.abc import Callable
from importlib import import_module
from typing import Any

import torch
from torch import Tensor, nn

ADVICE = "A sequence gives the same outputs in pieces, through a cache, as it does whole."


def cache_class(module: nn.Module) -> Any:
    """The `KVCache` that the module's file knows, so that it may rely on its own attributes."""
    known = getattr(type(module).__init__, "__globals__", {}).get("KVCache")
    return known or import_module("exercises.llama.kv_cache").KVCache


@torch.no_grad()
def in_pieces(call: Callable[[Tensor], Any], sequence: Tensor, pieces: list[int]) -> Any:
    outputs = [call(piece) for piece in sequence.split(pieces, dim=1)]
    return torch.cat(outputs, dim=1) if all(map(torch.is_tensor, outputs)) else outputs[-1]


def through_a_cache(module: nn.Module, x: Tensor, pieces: list[int] | None = None) -> Any:
    if pieces is None:
        return module(x)
    cache = cache_class(module)()
    return in_pieces(lambda piece: module(piece, cache), x, pieces)
