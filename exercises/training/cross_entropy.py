import torch


def cross_entropy(
    logits: torch.Tensor, targets: torch.Tensor, ignore_index: int = -100
) -> torch.Tensor:
    """Measure how surprised the model is by the right tokens, on average.

    The loss at one position is minus the natural log of the probability that the softmax of its
    logits gives to its target.

        logits   (..., vocab), with any number of leading axes, or none
        targets  int64 (...): the right token for each position, already shifted
        returns  a tensor with no axes: the mean loss over the positions that count

    - A position does not count if its target is `ignore_index`, which may be any integer, also
      one inside the vocabulary. At least one position counts.
    - The result is accurate for logits up to +-1e4, also where a probability would round to 0.
    - A logit may be `-inf`, but never that of a target that counts, and never a whole position's.

    The result has the dtype and device of `logits`, and gradients reach them. The inputs may be
    non-contiguous and are not modified.

    Off limits: torch's `cross_entropy` and `nll_loss`, and their modules, which would do the
    exercise for you. `log_softmax` and `logsumexp` are allowed.

    >>> logits = torch.tensor([[0.0, 0.0], [1000.0, 0.0], [5.0, 7.0]])
    >>> cross_entropy(logits, torch.tensor([1, 0, -100]))  # the mean of ln 2 and 0
    tensor(0.3466)
    """
    raise NotImplementedError
