# The mean square comes from the vector's length.
import torch
from torch import nn


class RMSNorm(nn.Module):
    def __init__(self, dim, eps=1e-5):
        super().__init__()
        self.eps = eps
        self.weight = nn.Parameter(torch.ones(dim))

    def forward(self, x):
        length = torch.linalg.vector_norm(x, dim=-1).unsqueeze(-1)
        return self.weight * x / (length**2 / x.size(-1) + self.eps).sqrt()
