# mistakes: merges_in_place not_like_base
# mark: 5.5 to 7
import torch
from torch import nn

class LoRALinear(nn.Module):
    def __init__(self, base, rank, alpha):
        super().__init__()
        self.base, self.scale = base.requires_grad_(False), alpha / rank
        self.lora_a = nn.Parameter(torch.randn(rank, base.in_features) / base.in_features**0.5)
        self.lora_b = nn.Parameter(torch.zeros(base.out_features, rank))

    def forward(self, x):
        return self.base(x) + x @ self.lora_a.T @ self.lora_b.T * self.scale

    def merged(self):
        self.base.weight.data += self.scale * (self.lora_b @ self.lora_a).detach()
        return self.base
