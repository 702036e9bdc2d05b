# Takes the queries in blocks, each against all the keys.
# mistakes: not_tiled
# mark: 3 to 5
import torch


def tiled_attention(q, k, v, block_size, causal=False):
    outputs = []
    for start in range(0, q.shape[-2], block_size):
        s = q[..., start : start + block_size, :] @ k.mT / q.shape[-1] ** 0.5
        if causal:
            s = s.masked_fill(torch.ones_like(s, dtype=torch.bool).triu(1 + start), -torch.inf)
        outputs.append(s.softmax(-1) @ v)
    return torch.cat(outputs, -2)
