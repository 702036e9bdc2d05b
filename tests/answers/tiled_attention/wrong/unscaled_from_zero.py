# No scale, and a largest score that starts at 0.
# mistakes: not_scaled peak_starts_at_zero
# mark: 5 to 6.5
import torch


def tiled_attention(q, k, v, block_size, causal=False):
    outputs = []
    for i, queries in enumerate(q.split(block_size, -2)):
        m = torch.zeros_like(queries[..., 0])
        l, acc = 0, 0
        for j, (keys, values) in enumerate(zip(k.split(block_size, -2), v.split(block_size, -2))):
            if causal and j > i:
                break
            s = torch.einsum("...qd,...kd->...qk", queries, keys)
            if causal and j == i:
                s = s + torch.full_like(s, float("-inf")).triu(1)
            m_new = torch.maximum(m, s.max(-1).values)
            p, alpha = (s - m_new[..., None]).exp(), (m - m_new).exp()
            l = alpha * l + p.sum(-1)
            acc = alpha[..., None] * acc + p @ values
            m = m_new
        outputs.append(acc / l[..., None])
    return torch.cat(outputs, -2)
