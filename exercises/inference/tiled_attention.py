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
    raise NotImplementedError
