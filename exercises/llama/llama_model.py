import torch
from torch import nn

from exercises.embeddings.token_embedding import TokenEmbedding
from exercises.llama.grouped_attention import GroupedAttention
from exercises.llama.kv_cache import KVCache
from exercises.llama.rms_norm import RMSNorm
from exercises.llama.swiglu import SwiGLU
from exercises.transformer.weight_tying import tie_weights


class LlamaBlock(nn.Module):
    """Llama's block: attention, then an MLP. It has no dropout.

    It has two pre-norm branches, one after the other. Each reads a normalised copy of the
    running `x`, and its result is added to `x`.

        attention_norm  the first branch's `RMSNorm`, with eps 1e-5
        attention       a `GroupedAttention`, which is given the cache
        mlp_norm        the second branch's `RMSNorm`, with eps 1e-5
        mlp             a `SwiGLU` with `hidden_dim` hidden features

        x        (batch, seq, embed_dim)
        cache    None, or a `KVCache`, which may be empty
        returns  (batch, seq, embed_dim)

    What `Llama` says below of devices, weights, gradients and inputs holds for a block too.
    """

    def __init__(
        self,
        embed_dim: int,
        n_heads: int,
        n_kv_heads: int,
        hidden_dim: int,
        rope_base: float = 10000.0,
    ) -> None:
        super().__init__()
        raise NotImplementedError

    def forward(self, x: torch.Tensor, cache: KVCache | None = None) -> torch.Tensor:
        raise NotImplementedError


class Llama(nn.Module):
    """Llama's architecture: at each position, a score for every token that could come next.

    Its parts, in the order in which the data passes through them:

        token_embedding  the tokens' table, with `weight` (vocab_size, embed_dim); not scaled
        blocks           an `nn.ModuleList` of `n_layers` `LlamaBlock`s
        final_norm       an `RMSNorm`, with eps 1e-5
        lm_head          an `nn.Linear` without bias, its weight tied to the tokens' table

    No positions are added, since attention rotates them in, and so there is no longest sequence.

        token_ids  int64 (batch, seq)
        caches     None, or a list with one `KVCache` for each block, in the blocks' order
        returns    logits (batch, seq, vocab_size)

    With caches, `token_ids` holds only the new tokens, and the logits are those of all the new
    tokens. A sequence that is fed in pieces gives the same logits as it does whole.

    The module works after `.to(device)`, `.double()` and `.eval()`. The checks load their own
    weights through the names above, and use your `KVCache`. Gradients are needed only without
    caches. The inputs may be non-contiguous, and only the caches' contents are modified.

    Your own parts are imported above; using them is optional.

    >>> model = Llama(10, embed_dim=8, n_heads=4, n_kv_heads=2, hidden_dim=16, n_layers=2)
    >>> ids, caches = torch.tensor([[1, 2, 3]]), [KVCache(), KVCache()]
    >>> model(ids[:, :2], caches).shape
    torch.Size([1, 2, 10])
    >>> torch.allclose(model(ids[:, 2:], caches), model(ids)[:, 2:], atol=1e-4)
    True
    """

    def __init__(
        self,
        vocab_size: int,
        embed_dim: int,
        n_heads: int,
        n_kv_heads: int,
        hidden_dim: int,
        n_layers: int,
        rope_base: float = 10000.0,
    ) -> None:
        super().__init__()
        raise NotImplementedError

    def forward(self, token_ids: torch.Tensor, caches: list[KVCache] | None = None) -> torch.Tensor:
        raise NotImplementedError
