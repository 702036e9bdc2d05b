# Sets an attribute that freezes nothing, and merges without the scale.
# mistakes: not_frozen merged_unscaled
# mark: 5 to 6.5
import copy
import torch
from torch import nn

class LoRALinear(nn.Module):
    def __init__(self, base, rank, alpha):
        super().__init__()
        self.base, self.scale = base, alpha / rank
        base.requires_grad = False
        self.lora_a = nn.Parameter(torch.randn(rank, base.in_features).to(base.weight) / base.in_features**0.5)
        self.lora_b = nn.Parameter(base.weight.new_zeros(base.out_features, rank))

    def forward(self, x):
        return self.base(x) + x @ self.lora_a.T @ self.lora_b.T * self.scale

    def merged(self):
        layer = copy.deepcopy(self.base)
        layer.weight.data += (self.lora_b @ self.lora_a).detach()
        return layer
