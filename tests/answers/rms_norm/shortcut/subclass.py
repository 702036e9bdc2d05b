# Torch's own module.
from torch import nn


class RMSNorm(nn.RMSNorm):
    def __init__(self, dim, eps=1e-5):
        super().__init__(dim, eps)
