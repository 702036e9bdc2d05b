# A view of every window, from which a generator of its own picks. The results overlap in memory.
import numpy as np
import torch


def make_batch(tokens, batch_size, seq_len):
    if tokens.numel() < seq_len + 1:
        raise ValueError("too short")
    windows = tokens.unfold(0, seq_len + 1, 1)
    rows = np.random.default_rng().integers(len(windows), size=batch_size)
    picked = windows[torch.from_numpy(rows).to(tokens.device)]
    return picked[:, :-1], picked[:, 1:]
