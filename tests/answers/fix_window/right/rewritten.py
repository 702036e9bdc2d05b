# Starts again, from the distances between positions.
import torch


def window_mask(lengths, seq_len, radius):
    at = torch.arange(seq_len, device=lengths.device)
    distance = (at[:, None] - at).abs()
    later = torch.maximum(at[:, None], at)
    return (distance == 0) | ((distance <= radius) & (later < lengths[:, None, None]))
