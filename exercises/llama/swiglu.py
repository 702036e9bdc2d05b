import torch
import torch.nn.functional as F
from torch import nn


class SwiGLU(nn.Module):
    """Llama's MLP, in which one projection decides how much of another gets through.

    It has three `nn.Linear` layers, none of which has a bias:

        gate  embed_dim to hidden_dim, followed by SiLU, which takes z to z * sigmoid(z)
        up    embed_dim to hidden_dim, with no activation
        down  hidden_dim to embed_dim

    `gate` and `up` both read `x`. Their two results are multiplied feature by feature, and `down`
    is applied to the product.

        x        (..., embed_dim), of any rank
        returns  the same shape

    The module works after `.to(device)`, `.double()` and `.eval()`. The checks load their own
    weights through the three names. `x` may be non-contiguous and is not modified. Torch's own
    SiLU is allowed.

    >>> mlp = SwiGLU(embed_dim=1, hidden_dim=1)
    >>> for layer, value in (mlp.gate, 1.0), (mlp.up, 2.0), (mlp.down, 5.0):
    ...     _ = nn.init.constant_(layer.weight, value)
    >>> mlp(torch.tensor([[1.0], [-1.0]])).detach()  # SiLU gives 0.7311 and -0.2689
    tensor([[7.3106],
            [2.6894]])
    """

    def __init__(self, embed_dim: int, hidden_dim: int) -> None:
        super().__init__()
        raise NotImplementedError

    def forward(self, x: torch.Tensor) -> torch.Tensor:
        raise NotImplementedError
