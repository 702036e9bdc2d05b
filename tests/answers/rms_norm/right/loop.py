# One vector at a time.
import torch
from torch import nn


class RMSNorm(nn.Module):
    def __init__(self, dim, eps=1e-5):
        super().__init__()
        self.eps = eps
        self.weight = nn.Parameter(torch.ones(dim))

    def forward(self, x):
        rows = []
        for row in x.reshape(-1, x.shape[-1]):
            rows.append(row / (row.dot(row) / len(row) + self.eps) ** 0.5 * self.weight)
        return torch.stack(rows).reshape(x.shape)
