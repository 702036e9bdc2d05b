# Forms the whole weight on every call, and merges into a new, trainable layer.
import torch
import torch.nn.functional as F
from torch import nn

class LoRALinear(nn.Module):
    def __init__(self, base, rank, alpha):
        super().__init__()
        self.base, self.rank, self.alpha = base, rank, alpha
        for p in self.parameters():
            p.requires_grad = False
        self.like = dict(dtype=base.weight.dtype, device=base.weight.device)
        self.lora_a = nn.Parameter(torch.randn(rank, base.in_features, **self.like) / base.in_features**0.5)
        self.lora_b = nn.Parameter(torch.zeros(base.out_features, rank, **self.like))

    def whole(self):
        return self.base.weight + self.lora_b @ self.lora_a * self.alpha / self.rank

    def forward(self, x):
        return F.linear(x, self.whole(), self.base.bias)

    def merged(self):
        layer = nn.Linear(self.base.in_features, self.base.out_features, self.base.bias is not None)
        layer.weight = nn.Parameter(self.whole().detach())
        if self.base.bias is not None:
            layer.bias = nn.Parameter(self.base.bias.clone())
        return layer
