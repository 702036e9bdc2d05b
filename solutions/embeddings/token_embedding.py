import torch
from torch import nn


class TokenEmbedding(nn.Module):
    """A learned table with one row per token.

    Its parameter `weight`, of shape (vocab_size, embed_dim), starts as draws from a normal
    distribution with mean 0 and standard deviation 0.02. `forward` returns the stored rows.

        token_ids  int64, any shape
        returns    (*token_ids.shape, embed_dim)

    Unless `padding_idx` is None, it names the padding row, which may be row 0. That row starts
    at zero and never gets gradient. Like any other row, it is returned as it is stored.

    The module works after `.to(device)`, `.double()` and `.eval()`. The checks load their own
    values into `weight`. The ids may be non-contiguous and are not modified.

    Off limits: `F.embedding`, and so `nn.Embedding`, which would do the exercise for you.

    >>> embedding = TokenEmbedding(3, 2, padding_idx=0)
    >>> rows = embedding(torch.tensor([0, 2, 2]))
    >>> rows[0].tolist()
    [0.0, 0.0]
    >>> rows.sum().backward()
    >>> embedding.weight.grad
    tensor([[0., 0.],
            [0., 0.],
            [2., 2.]])
    """

    def __init__(self, vocab_size: int, embed_dim: int, padding_idx: int | None = None) -> None:
        super().__init__()
        ### BEGIN SOLUTION
        table = 0.02 * torch.randn(vocab_size, embed_dim)
        if padding_idx is not None:
            table[padding_idx] = 0
        self.weight = nn.Parameter(table)
        self.padding_idx = padding_idx
        ### END SOLUTION

    def forward(self, token_ids: torch.Tensor) -> torch.Tensor:
        ### BEGIN SOLUTION
        ids = token_ids.flatten()  # (n,): an id with no axes would give a view of the table
        rows = self.weight[ids]  # (n, dim)
        if self.padding_idx is not None:
            is_padding = (ids == self.padding_idx).unsqueeze(-1)  # (n, 1)
            rows = torch.where(is_padding, rows.detach(), rows)  # same values, no gradient
        return rows.reshape(*token_ids.shape, -1)
        ### END SOLUTION
