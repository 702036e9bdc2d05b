import copy
import math

import torch
from torch import nn


class LoRALinear(nn.Module):
    """A frozen linear layer, plus a small correction that is learned in its place.

        base    the very `nn.Linear` that is passed in, with or without a bias. The constructor
                freezes all of its parameters, and their values never change
        lora_a  a parameter (rank, in_features), which starts as draws from a normal distribution
                with mean 0 and standard deviation 1 / sqrt(in_features)
        lora_b  a parameter (out_features, rank), which starts at 0

    The layer acts as `base` would if alpha / rank times the matrix product of `lora_b` and
    `lora_a` were added to its weight. So a new one gives just what `base` gives.

        x        (..., in_features), with any number of leading axes, or none
        returns  (..., out_features)

    `merged()` returns a new `nn.Linear` that gives the same results as this layer now does, and
    has a bias only if `base` has. It shares no memory with this layer, which stays as it was.
    Whether the new layer is frozen is up to you.

    The two parameters and the merged layer have the dtype and device of `base`. The module works
    after `.to(device)`, `.double()` and `.eval()`. The checks load their own values through the
    three names. Gradients reach `lora_a`, `lora_b` and `x`, which may be non-contiguous and is
    not modified.

    >>> base = nn.Linear(2, 1, bias=False)
    >>> layer = LoRALinear(base, rank=2, alpha=6.0)
    >>> for parameter in base.weight, layer.lora_a, layer.lora_b:
    ...     _ = nn.init.ones_(parameter)
    >>> layer(torch.tensor([1.0, 10.0])).tolist(), layer.merged().weight.tolist()
    ([77.0], [[7.0, 7.0]])
    """

    def __init__(self, base: nn.Linear, rank: int, alpha: float) -> None:
        super().__init__()
        ### BEGIN SOLUTION
        self.base = base.requires_grad_(False)
        self.scale = alpha / rank
        a = base.weight.new_empty(rank, base.in_features)
        self.lora_a = nn.Parameter(a.normal_(std=1 / math.sqrt(base.in_features)))
        self.lora_b = nn.Parameter(base.weight.new_zeros(base.out_features, rank))
        ### END SOLUTION

    def forward(self, x: torch.Tensor) -> torch.Tensor:
        ### BEGIN SOLUTION
        narrow = x @ self.lora_a.T  # (..., rank)
        return self.base(x) + self.scale * (narrow @ self.lora_b.T)
        ### END SOLUTION

    def merged(self) -> nn.Linear:
        ### BEGIN SOLUTION
        layer = copy.deepcopy(self.base)
        with torch.no_grad():
            layer.weight += self.scale * (self.lora_b @ self.lora_a)  # (out_features, in_features)
        return layer
        ### END SOLUTION
