import torch
from torch import nn

from exercises.attention.causal_mask import causal_mask
from exercises.attention.merge_heads import merge_heads
from exercises.attention.reshape_for_multihead import reshape_for_multihead
from exercises.attention.scaled_attention import scaled_attention
from exercises.llama.kv_cache import KVCache
from exercises.positions.rope import apply_rope


class GroupedAttention(nn.Module):
    """Causal self-attention in which a group of query heads shares one head of keys and values.

    A head is a run of head_size = embed_dim // n_heads features, and head_size is always even.
    There are four `nn.Linear` layers, none of which has a bias:

        q_proj    embed_dim to n_heads * head_size
        k_proj    embed_dim to n_kv_heads * head_size
        v_proj    embed_dim to n_kv_heads * head_size
        out_proj  embed_dim to embed_dim, applied to the query heads' outputs side by side

    Neighbouring query heads form a group: with 6 of them and 2 key-value heads, 0 to 2 use the
    first and 3 to 5 the second. Each head of queries and of keys, but not of values, is rotated as
    `apply_rope` does it, with the base `rope_base`. Each query then does scaled attention over its
    own position and all earlier ones. The constructor raises `ValueError` unless `n_heads` divides
    `embed_dim` and `n_kv_heads` divides `n_heads`.

        x        (batch, seq, embed_dim)
        cache    None, or a `KVCache`, which may be empty
        returns  (batch, seq, embed_dim): the output alone, without the weights

    With a cache, `x` continues the sequence whose positions are in it, and `forward` appends the
    new keys and values, with n_kv_heads heads. A sequence that is fed through one cache, in pieces
    of any lengths, gives the same outputs as it does whole. Without a cache, `x` starts at 0.

    The module works after `.to(device)`, `.double()` and `.eval()`. The checks load their own
    weights through the four names, and use your `KVCache`. Gradients are needed only without a
    cache. `x` may be non-contiguous and is not modified.

    Off limits: `F.scaled_dot_product_attention` and `nn.MultiheadAttention`, which would do the
    exercise for you. Your own functions are imported above; using them is optional.

    >>> attention = GroupedAttention(embed_dim=12, n_heads=6, n_kv_heads=2)
    >>> x, cache = torch.randn(1, 5, 12), KVCache()
    >>> pieces = [attention(piece, cache) for piece in x.split([2, 1, 2], dim=1)]
    >>> torch.allclose(torch.cat(pieces, dim=1), attention(x), atol=1e-5), len(cache)
    (True, 5)
    """

    def __init__(
        self, embed_dim: int, n_heads: int, n_kv_heads: int, rope_base: float = 10000.0
    ) -> None:
        super().__init__()
        ### BEGIN SOLUTION
        if embed_dim % n_heads != 0:
            raise ValueError(f"{n_heads} heads do not divide {embed_dim} features")
        if n_heads % n_kv_heads != 0:
            raise ValueError(f"{n_kv_heads} key-value heads do not divide {n_heads} heads")
        self.n_heads, self.n_kv_heads, self.rope_base = n_heads, n_kv_heads, rope_base
        kv_dim = embed_dim // n_heads * n_kv_heads
        self.q_proj = nn.Linear(embed_dim, embed_dim, bias=False)
        self.k_proj = nn.Linear(embed_dim, kv_dim, bias=False)
        self.v_proj = nn.Linear(embed_dim, kv_dim, bias=False)
        self.out_proj = nn.Linear(embed_dim, embed_dim, bias=False)
        ### END SOLUTION

    def forward(self, x: torch.Tensor, cache: KVCache | None = None) -> torch.Tensor:
        ### BEGIN SOLUTION
        seq, group = x.size(1), self.n_heads // self.n_kv_heads
        start = 0 if cache is None else len(cache)
        q = reshape_for_multihead(self.q_proj(x), self.n_heads)  # (batch, n_heads, seq, head_size)
        k = reshape_for_multihead(self.k_proj(x), self.n_kv_heads)
        v = reshape_for_multihead(self.v_proj(x), self.n_kv_heads)
        # One call for both, since working out the angles is most of its cost.
        rotated = apply_rope(torch.cat([q, k], dim=1), start, self.rope_base)
        q, k = rotated[:, : self.n_heads], rotated[:, self.n_heads :]
        if cache is not None:
            k, v = cache.append(k, v)  # (batch, n_kv_heads, start + seq, head_size)

        # A group's queries stand end to end, as one long head, so no key or value is repeated.
        queries = q.reshape(*k.shape[:2], group * seq, -1)
        mask = None  # a single query is the latest, and sees every key
        if seq > 1:
            mask = causal_mask(start + seq, device=x.device)[start:].repeat(group, 1)
        heads, _ = scaled_attention(queries, k, v, mask)
        return self.out_proj(merge_heads(heads.reshape(q.shape)))
        ### END SOLUTION
