import torch


class KVCache:
    """The keys and values of all the positions that one attention layer has seen so far.

    A new cache is empty, and shares nothing with any other. `append(k, v)` keeps the keys and
    values of some new positions, and returns `(keys, values)` for all positions, oldest first.

        k, v          (batch, heads, seq, head_size); only seq differs from call to call
        keys, values  (batch, heads, all positions so far, head_size)

    `len(cache)` is the number of positions so far: 0 at first, and with no upper limit.

    The results have the dtype and device of `k` and `v`, which may be non-contiguous and are not
    modified. A later `append` leaves earlier results as they were. The caller never edits a tensor
    that it gave or got, so you need not copy any. Gradients need not flow through a cache.

    >>> cache = KVCache()
    >>> prompt, token = torch.tensor([[[[1.0], [2.0]]]]), torch.tensor([[[[3.0]]]])
    >>> _ = cache.append(prompt, -prompt)
    >>> keys, values = cache.append(token, -token)
    >>> keys.tolist(), values.tolist(), len(cache)
    ([[[[1.0], [2.0], [3.0]]]], [[[[-1.0], [-2.0], [-3.0]]]], 3)
    """

    def __init__(self) -> None:
        raise NotImplementedError

    def __len__(self) -> int:
        raise NotImplementedError

    def append(self, k: torch.Tensor, v: torch.Tensor) -> tuple[torch.Tensor, torch.Tensor]:
        raise NotImplementedError
