# A head and a query at a time, with no mask. The cache holds keys that are not rotated.
import torch
from torch import nn

from exercises.positions.rope import apply_rope


class GroupedAttention(nn.Module):
    def __init__(self, embed_dim, n_heads, n_kv_heads, rope_base=10000.0):
        super().__init__()
        if embed_dim % n_heads or n_heads % n_kv_heads:
            raise ValueError("the sizes do not divide")
        self.size, self.group, self.base = embed_dim // n_heads, n_heads // n_kv_heads, rope_base
        self.q_proj = nn.Linear(embed_dim, embed_dim, bias=False)
        self.k_proj = nn.Linear(embed_dim, n_kv_heads * self.size, bias=False)
        self.v_proj = nn.Linear(embed_dim, n_kv_heads * self.size, bias=False)
        self.out_proj = nn.Linear(embed_dim, embed_dim, bias=False)

    def forward(self, x, cache=None):
        B, T, C = x.shape
        past = len(cache) if cache is not None else 0
        q = self.q_proj(x).view(B, T, -1, self.size).transpose(1, 2)
        k = self.k_proj(x).view(B, T, -1, self.size).transpose(1, 2)
        v = self.v_proj(x).view(B, T, -1, self.size).transpose(1, 2)
        if cache is not None:
            k, v = cache.append(k, v)
        q, k = apply_rope(q, past, self.base), apply_rope(k, 0, self.base)
        heads = []
        for h in range(q.size(1)):
            rows = []
            for t in range(T):
                keys, values = (each[:, h // self.group, : past + t + 1] for each in (k, v))
                scores = torch.einsum("bd,bsd->bs", q[:, h, t], keys) / self.size**0.5
                rows.append(torch.einsum("bs,bsd->bd", scores.softmax(-1), values))
            heads.append(torch.stack(rows, 1))
        return self.out_proj(torch.cat(heads, -1))
