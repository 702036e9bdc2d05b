import math

import torch


def tiled_attention(
    q: torch.Tensor, k: torch.Tensor, v: torch.Tensor, block_size: int, causal: bool = False
) -> torch.Tensor:
    """Scaled attention that takes the keys a block at a time, and so never holds all the scores.

        q        (..., n_queries, head_size)
        k        (..., n_keys, head_size)
        v        (..., n_keys, value_size); all three have the same leading axes, or none
        returns  (..., n_queries, value_size): the output alone, without the weights

    The result is that of ordinary attention: a score is a query's dot product with a key, divided
    by the square root of head_size, and a query's output is the values, weighted by the softmax of
    all its scores. With `causal`, n_queries equals n_keys, and query i attends to keys 0 to i.

    No tensor that you make may hold a query's scores, weights or mask for more than `block_size`
    keys. You may take all the queries at once, or split them too. `block_size` is at least 1; it
    need not divide n_keys, and may exceed it. Scores may be in the thousands, of either sign.

    The result has the dtype and device of the inputs, which may be non-contiguous and are not
    modified. Gradients need not flow.

    Off limits: `F.scaled_dot_product_attention`, which would do the exercise for you.

    >>> q, k = torch.zeros(3, 2), torch.ones(3, 2)  # equal scores, so each output is a mean
    >>> v = torch.tensor([[2.0], [4.0], [9.0]])
    >>> tiled_attention(q, k, v, block_size=2).tolist()
    [[5.0], [5.0], [5.0]]
    >>> tiled_attention(q, k, v, block_size=2, causal=True).tolist()
    [[2.0], [3.0], [5.0]]
    """
    ### BEGIN SOLUTION
    n_queries, n_keys = q.size(-2), k.size(-2)
    # For each query, over the keys so far: the largest score, and two sums that are relative to it.
    peak = q.new_full((*q.shape[:-1], 1), -math.inf)
    total = q.new_zeros((*q.shape[:-1], 1))
    mixed = q.new_zeros((*q.shape[:-1], v.size(-1)))
    for start in range(0, n_keys, block_size):
        stop = min(start + block_size, n_keys)
        keys, values = k[..., start:stop, :], v[..., start:stop, :]
        scores = q @ keys.transpose(-2, -1) / math.sqrt(q.size(-1))  # (..., n_queries, block)
        if causal:
            rows = torch.arange(n_queries, device=q.device).unsqueeze(-1)
            columns = torch.arange(start, stop, device=q.device)
            scores = scores.masked_fill(columns > rows, -math.inf)
        new_peak = torch.maximum(peak, scores.amax(dim=-1, keepdim=True))
        fade = torch.exp(peak - new_peak)  # makes the old sums relative to the new peak
        weights = torch.exp(scores - new_peak)
        total = total * fade + weights.sum(dim=-1, keepdim=True)
        mixed = mixed * fade + weights @ values
        peak = new_peak
    return mixed / total
    ### END SOLUTION
