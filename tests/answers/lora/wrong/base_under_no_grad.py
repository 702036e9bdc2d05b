# mistakes: base_cut_off a_other_start
import copy
import torch
from torch import nn

class LoRALinear(nn.Module):
    def __init__(self, base, rank, alpha):
        super().__init__()
        self.base, self.scale = base.requires_grad_(False), alpha / rank
        self.lora_a = nn.Parameter(base.weight.new_empty(rank, base.in_features))
        nn.init.kaiming_uniform_(self.lora_a, a=5**0.5)
        self.lora_b = nn.Parameter(base.weight.new_zeros(base.out_features, rank))

    def forward(self, x):
        with torch.no_grad():
            y = self.base(x)
        return y + x @ self.lora_a.T @ self.lora_b.T * self.scale

    def merged(self):
        layer = copy.deepcopy(self.base)
        layer.weight.data += self.scale * (self.lora_b @ self.lora_a).detach()
        return layer
