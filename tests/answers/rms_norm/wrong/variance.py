# Takes the variance for the mean square.
# mistakes: variance
# mark: 6.5 to 8
import torch
from torch import nn


class RMSNorm(nn.Module):
    def __init__(self, dim, eps=1e-5):
        super().__init__()
        self.eps = eps
        self.weight = nn.Parameter(torch.ones(dim))

    def forward(self, x):
        return self.weight * x * torch.rsqrt(x.var(-1, keepdim=True, unbiased=False) + self.eps)
