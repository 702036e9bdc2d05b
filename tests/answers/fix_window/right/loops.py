# One entry at a time, in Python.
import torch


def window_mask(lengths, seq_len, radius):
    at = range(seq_len)
    rows = [
        [[i == j or (abs(i - j) <= radius and max(i, j) < n) for j in at] for i in at]
        for n in lengths.tolist()
    ]
    return torch.tensor(rows, device=lengths.device)
