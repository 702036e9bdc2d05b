# Sets a seed in each call, and asserts where a ValueError is asked for.
# mistakes: same_batch no_value_error
# mark: 5 to 6.5
import random

import torch


def make_batch(tokens, batch_size, seq_len):
    assert len(tokens) > seq_len
    random.seed(0)
    xs, ys = [], []
    for _ in range(batch_size):
        start = random.randint(0, len(tokens) - seq_len - 1)
        xs.append(tokens[start : start + seq_len])
        ys.append(tokens[start + 1 : start + seq_len + 1])
    return torch.stack(xs), torch.stack(ys)
