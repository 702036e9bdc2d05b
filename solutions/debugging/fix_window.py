import torch


def window_mask(lengths: torch.Tensor, seq_len: int, radius: int) -> torch.Tensor:
    """Let each token of a padded batch attend to its neighbours, on both sides.

    The code below runs, and has three bugs. Mend them.

        lengths  int64 (batch,): each from 1 to seq_len. Sequence b has lengths[b] real tokens,
                 and then padding up to seq_len
        radius   0 or more
        returns  bool (batch, seq_len, seq_len): [b, query, key] is True where query may attend

    - A real token attends to the real tokens at most `radius` positions away, itself included.
    - A padding token attends to itself alone, so that no row is empty.

    The result is on the device of `lengths`, which may be non-contiguous and is not modified.

    >>> window_mask(torch.tensor([3]), seq_len=4, radius=1).int()
    tensor([[[1, 1, 0, 0],
             [1, 1, 1, 0],
             [0, 1, 1, 0],
             [0, 0, 0, 1]]], dtype=torch.int32)
    """
    ### BEGIN SOLUTION
    device = lengths.device
    near = torch.zeros(seq_len, seq_len, dtype=torch.bool, device=device)
    for query in range(seq_len):
        first = max(query - radius, 0)
        last = query + radius
        near[query, first : last + 1] = True
    is_real = torch.arange(seq_len, device=device) < lengths.unsqueeze(1)
    both_real = is_real.unsqueeze(-1) & is_real.unsqueeze(1)
    itself = torch.eye(seq_len, dtype=torch.bool, device=device)
    return (near & both_real) | itself
    ### STARTER
    # device = lengths.device
    # near = torch.zeros(seq_len, seq_len, dtype=torch.bool, device=device)
    # for query in range(seq_len):
    #     first = query - radius
    #     last = query + radius
    #     near[query, first:last] = True
    # is_real = torch.arange(seq_len, device=device) < lengths.unsqueeze(1)
    # both_real = is_real.unsqueeze(-1) & is_real.unsqueeze(2)
    # itself = torch.eye(seq_len, dtype=torch.bool, device=device)
    # return (near & both_real) | itself
    ### END SOLUTION
