import torch
from torch import nn


class RMSNorm(nn.Module):
    """Bring each vector of features to a standard size, then scale it.

    It has one parameter, `weight`, of shape (dim,), which starts as ones.

        x        (..., dim), of any rank
        returns  the same shape

    Each vector along the last axis is divided by the square root of the mean of its squares plus
    `eps`, with `eps` inside the root; then it is multiplied by `weight`. Nothing is centred, and
    nothing is added.

    The module works after `.to(device)`, `.double()` (computing in float64) and `.eval()`. The
    checks load their own values into `weight`. Gradients reach it, and `x`, which may be
    non-contiguous and is not modified.

    Off limits: torch's `rms_norm` and `nn.RMSNorm`, which would do the exercise for you.

    >>> RMSNorm(2)(torch.tensor([[1.0, 7.0], [-30.0, -30.0]])).detach()
    tensor([[ 0.2000,  1.4000],
            [-1.0000, -1.0000]])
    """

    def __init__(self, dim: int, eps: float = 1e-5) -> None:
        super().__init__()
        raise NotImplementedError

    def forward(self, x: torch.Tensor) -> torch.Tensor:
        raise NotImplementedError
