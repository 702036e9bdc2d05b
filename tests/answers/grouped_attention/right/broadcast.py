# Gives the groups an axis, and rotates by itself with float32 angles.
import torch
from torch import nn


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
        places = torch.arange(past + T, device=x.device)
        speeds = self.base ** -(torch.arange(0, self.size, 2, device=x.device) / self.size)
        angles = places[past:, None] * speeds
        cos, sin = angles.cos().to(x.dtype), angles.sin().to(x.dtype)

        def turn(t):
            a, b = t[..., ::2], t[..., 1::2]
            return torch.stack([a * cos - b * sin, a * sin + b * cos], -1).flatten(-2)

        q, k = turn(q).unflatten(1, (-1, self.group)), turn(k)
        if cache is not None:
            k, v = cache.append(k, v)
        scores = q @ k.unsqueeze(2).mT * self.size**-0.5
        scores = scores.masked_fill(places > places[past:, None], -1e9)
        y = scores.softmax(-1) @ v.unsqueeze(2)
        return self.out_proj(y.permute(0, 3, 1, 2, 4).flatten(2))
