# One hidden feature at a time, with SiLU written out.
import torch
from torch import nn


class SwiGLU(nn.Module):
    def __init__(self, embed_dim, hidden_dim):
        super().__init__()
        self.gate = nn.Linear(embed_dim, hidden_dim, bias=False)
        self.up = nn.Linear(embed_dim, hidden_dim, bias=False)
        self.down = nn.Linear(hidden_dim, embed_dim, bias=False)

    def forward(self, x):
        total = torch.zeros_like(x)
        for gate, up, down in zip(self.gate.weight, self.up.weight, self.down.weight.T):
            z = x @ gate
            total = total + (z / (1 + torch.exp(-z)) * (x @ up)).unsqueeze(-1) * down
        return total
