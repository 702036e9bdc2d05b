# One position at a time, with logsumexp.
import torch

def cross_entropy(logits, targets, ignore_index=-100):
    rows = logits.reshape(-1, logits.shape[-1])
    losses = [
        torch.logsumexp(row, 0) - row[target]
        for row, target in zip(rows, targets.reshape(-1).tolist())
        if target != ignore_index
    ]
    return sum(losses) / len(losses)
