import torch


def make_batch(
    tokens: torch.Tensor, batch_size: int, seq_len: int
) -> tuple[torch.Tensor, torch.Tensor]:
    """Cut `batch_size` random windows out of a text, each with the tokens that it should predict.

        tokens   int64 (n_tokens,): the whole text
        returns  (inputs, targets), both int64 (batch_size, seq_len)

    - A row of `inputs` is `seq_len` tokens in a row of the text. The same row of `targets` is that
      window one step on, so each target is the token that follows its input.
    - Every start that leaves room for the targets is equally likely, the first and the last too.
    - Each row's start is drawn on its own, so rows may repeat, and each call draws afresh. The
      checks count frequencies, so any source of random numbers will do.
    - Raise ValueError if the text is too short for even one window and its targets.

    The results are on the device of `tokens`, which may be non-contiguous and is not modified.

    >>> inputs, targets = make_batch(torch.tensor([7, 4, 9, 5]), batch_size=2, seq_len=3)
    >>> inputs.tolist(), targets.tolist()  # there is room for one start only
    ([[7, 4, 9], [7, 4, 9]], [[4, 9, 5], [4, 9, 5]])
    """
    ### BEGIN SOLUTION
    n_starts = len(tokens) - seq_len
    if n_starts < 1:
        raise ValueError(f"{len(tokens)} tokens are too few for a window of {seq_len} and a target")
    starts = torch.randint(n_starts, (batch_size,), device=tokens.device)
    places = starts[:, None] + torch.arange(seq_len, device=tokens.device)  # (batch_size, seq_len)
    inputs = tokens[places]
    targets = tokens[places + 1]
    return inputs, targets
    ### END SOLUTION
