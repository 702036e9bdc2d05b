# eps is added to the root.
# reported: https://github.com/rasbt/LLMs-from-scratch/pull/369
# mistakes: eps_outside
# mark: 8 to 9
import torch
from torch import nn


class RMSNorm(nn.Module):
    def __init__(self, dim, eps=1e-5):
        super().__init__()
        self.eps = eps
        self.weight = nn.Parameter(torch.ones(dim))

    def forward(self, x):
        return self.weight * x / (x.pow(2).mean(-1, keepdim=True).sqrt() + self.eps)
