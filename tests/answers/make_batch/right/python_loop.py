# Python's own random numbers, and a slice for each row.
import random

import torch


def make_batch(tokens, batch_size, seq_len):
    if len(tokens) <= seq_len:
        raise ValueError("too short")
    xs, ys = [], []
    for _ in range(batch_size):
        start = random.randint(0, len(tokens) - seq_len - 1)
        xs.append(tokens[start : start + seq_len])
        ys.append(tokens[start + 1 : start + seq_len + 1])
    return torch.stack(xs), torch.stack(ys)
