# The triangle starts at the top left, as with is_causal.
# reported: https://github.com/onnx/onnx/issues/8054
# mistakes: mask_from_top
# mark: 7 to 8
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
        q, k = apply_rope(q, past, self.base), apply_rope(k, past, self.base)
        if cache is not None:
            k, v = cache.append(k, v)
        k, v = k.repeat_interleave(self.group, 1), v.repeat_interleave(self.group, 1)
        mask = torch.ones(T, k.size(2), dtype=torch.bool, device=x.device).tril()
        scores = (q @ k.mT / self.size**0.5).masked_fill(~mask, float("-inf"))
        y = scores.softmax(-1) @ v
        return self.out_proj(y.transpose(1, 2).reshape(B, T, C))
