# Row by row, in plain Python.
import math

import torch


def filter_logits(logits, top_k=None, top_p=None):
    rows = logits.reshape(-1, logits.shape[-1])
    out = torch.full_like(rows, -math.inf)
    for r, row in enumerate(rows.tolist()):
        best = sorted(range(len(row)), key=lambda i: -row[i])[:top_k]
        powers = [math.exp(row[i] - row[best[0]]) for i in best]
        so_far = 0
        for i, power in zip(best, powers):
            out[r, i] = rows[r, i]
            so_far += power / sum(powers)
            if top_p is not None and so_far >= top_p:
                break
    return out.reshape(logits.shape)
