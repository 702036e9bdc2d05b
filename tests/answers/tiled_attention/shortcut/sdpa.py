# Torch's own attention.
import torch


def tiled_attention(q, k, v, block_size, causal=False):
    return torch.nn.functional.scaled_dot_product_attention(q, k, v, is_causal=causal)
