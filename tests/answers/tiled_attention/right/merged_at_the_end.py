# Each block has its own softmax, and their logsumexps weigh the results.
import torch


def tiled_attention(q, k, v, block_size, causal=False):
    outputs, sizes = [], []
    for start in range(0, k.shape[-2], block_size):
        s = q @ k[..., start : start + block_size, :].mT / q.shape[-1] ** 0.5
        if causal:
            s = s.masked_fill(torch.ones_like(s, dtype=torch.bool).triu(1 - start), -torch.inf)
        outputs.append(s.softmax(-1).nan_to_num() @ v[..., start : start + block_size, :])
        sizes.append(s.logsumexp(-1, keepdim=True))
    return (torch.stack(sizes).softmax(0) * torch.stack(outputs)).sum(0)
