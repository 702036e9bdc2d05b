# Forgets that randrange does not draw its upper bound.
# mistakes: last_start_missed
# mark: 7 to 8.5
import random

import torch


def make_batch(tokens, batch_size, seq_len):
    if len(tokens) <= seq_len:
        raise ValueError("too short")
    xs, ys = [], []
    for _ in range(batch_size):
        start = random.randrange(0, len(tokens) - seq_len - 1)
        xs.append(tokens[start : start + seq_len])
        ys.append(tokens[start + 1 : start + seq_len + 1])
    return torch.stack(xs), torch.stack(ys)
