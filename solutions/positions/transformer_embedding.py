import math

import torch
from torch import nn

from exercises.embeddings.token_embedding import TokenEmbedding
from exercises.positions.learned_positions import LearnedPositionalEmbedding


class TransformerEmbedding(nn.Module):
    """A transformer's input layer: what each token is, plus where it stands.

    It has two submodules, either your own (imported above) or torch's. Each has a `weight` that
    starts with a standard deviation of 0.02:

        token_embedding     weight (vocab_size, embed_dim)
        position_embedding  weight (max_seq_len, embed_dim)

    `forward` scales the tokens' rows by sqrt(embed_dim), adds the rows for positions 0 to
    seq - 1, and applies dropout with probability `dropout` to the sum, in training mode only.

        token_ids  int64 (batch, seq)
        returns    (batch, seq, embed_dim)

    The module works after `.to(device)`, `.double()` and `.eval()`. The checks load their own
    weights through the two names. The ids may be non-contiguous and are not modified.

    >>> layer = TransformerEmbedding(vocab_size=5, embed_dim=4, max_seq_len=8).eval()
    >>> _ = nn.init.constant_(layer.token_embedding.weight, 10.0)
    >>> _ = nn.init.constant_(layer.position_embedding.weight, 1.0)
    >>> layer(torch.tensor([[3]])).tolist()
    [[[21.0, 21.0, 21.0, 21.0]]]
    """

    def __init__(
        self, vocab_size: int, embed_dim: int, max_seq_len: int, dropout: float = 0.1
    ) -> None:
        super().__init__()
        ### BEGIN SOLUTION
        self.token_embedding = TokenEmbedding(vocab_size, embed_dim)
        self.position_embedding = LearnedPositionalEmbedding(max_seq_len, embed_dim)
        self.dropout = nn.Dropout(dropout)
        for table in self.parameters():  # learned positions may have started with any values
            nn.init.normal_(table, std=0.02)
        ### END SOLUTION

    def forward(self, token_ids: torch.Tensor) -> torch.Tensor:
        ### BEGIN SOLUTION
        tokens = self.token_embedding(token_ids)  # (batch, seq, embed_dim)
        return self.dropout(self.position_embedding(tokens * math.sqrt(tokens.size(-1))))
        ### END SOLUTION
