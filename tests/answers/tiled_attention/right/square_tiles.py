# Splits the queries too, and skips the tiles that the mask hides.
import torch


def tiled_attention(q, k, v, block_size, causal=False):
    outputs = []
    for i, queries in enumerate(q.split(block_size, -2)):
        m = torch.full_like(queries[..., 0], float("-inf"))
        l, acc = 0, 0
        for j, (keys, values) in enumerate(zip(k.split(block_size, -2), v.split(block_size, -2))):
            if causal and j > i:
                break
            s = torch.einsum("...qd,...kd->...qk", queries, keys) * q.shape[-1] ** -0.5
            if causal and j == i:
                s = s + torch.full_like(s, float("-inf")).triu(1)
            m_new = torch.maximum(m, s.max(-1).values)
            p, alpha = (s - m_new[..., None]).exp(), (m - m_new).exp()
            l = alpha * l + p.sum(-1)
            acc = alpha[..., None] * acc + p @ values
            m = m_new
        outputs.append(acc / l[..., None])
    return torch.cat(outputs, -2)
