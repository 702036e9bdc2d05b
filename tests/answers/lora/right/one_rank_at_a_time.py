import torch
from torch import nn

class LoRALinear(nn.Module):
    def __init__(self, base, rank, alpha):
        super().__init__()
        self.lora_a = nn.Parameter(torch.randn(rank, base.in_features) * base.in_features**-0.5)
        self.lora_b = nn.Parameter(torch.zeros(base.out_features, rank))
        self.to(base.weight)
        self.base, self.factor = base, alpha / rank
        base.requires_grad_(False)

    def forward(self, x):
        y = self.base(x)
        for a, b in zip(self.lora_a, self.lora_b.T):
            y = y + self.factor * (x * a).sum(-1, keepdim=True) * b
        return y

    @torch.no_grad()
    def merged(self):
        out_features, in_features = self.base.weight.shape
        layer = nn.Linear(in_features, out_features, bias=self.base.bias is not None).to(self.lora_a)
        layer.load_state_dict(self.base.state_dict())
        layer.weight.addmm_(self.lora_b, self.lora_a, alpha=self.factor)
        return layer
