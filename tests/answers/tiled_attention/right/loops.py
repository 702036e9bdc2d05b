# One query and one key at a time.
import torch


def tiled_attention(q, k, v, block_size, causal=False):
    rows = []
    for i in range(q.shape[-2]):
        for j in range(i + 1 if causal else k.shape[-2]):
            score = (q[..., i, :] * k[..., j, :]).sum(-1, keepdim=True) / q.shape[-1] ** 0.5
            if j == 0:
                log_total, out = score, v[..., 0, :]
            else:
                out = out + torch.sigmoid(score - log_total) * (v[..., j, :] - out)
                log_total = torch.logaddexp(log_total, score)
        rows.append(out)
    return torch.stack(rows, dim=-2)
