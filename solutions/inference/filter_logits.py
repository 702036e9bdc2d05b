import torch
import torch.nn.functional as F


def filter_logits(
    logits: torch.Tensor, top_k: int | None = None, top_p: float | None = None
) -> torch.Tensor:
    """Rule out the unlikely tokens, by setting their logits to -inf.

        logits   (..., vocab), of any rank; some may be -inf already, but never a whole row
        top_k    None, or at least 1; it may exceed vocab
        top_p    None, or above 0 and at most 1
        returns  the same shape: a token that stays keeps its place and its logit

    Each row is filtered by itself, in two steps. A step whose argument is None is left out.

    1. The `top_k` tokens with the largest logits stay.
    2. Of those, the fewest stay whose probabilities add up to at least `top_p`, likeliest first.
       So the token that crosses `top_p` stays. The probabilities are the softmax of what step 1
       left.

    The checks keep clear of ties at a cut, and of cuts that rounding would decide. The result has
    the dtype and device of `logits`, which may be non-contiguous and is not modified. Gradients
    need not flow. Torch's own sorting, `topk` and softmax are allowed.

    >>> logits = torch.tensor([0.1, 0.5, 0.15, 0.25]).log()
    >>> filter_logits(logits, top_k=3).exp()
    tensor([0.0000, 0.5000, 0.1500, 0.2500])
    >>> filter_logits(logits, top_p=0.6).exp()
    tensor([0.0000, 0.5000, 0.0000, 0.2500])
    """
    ### BEGIN SOLUTION
    if top_k is None and top_p is None:
        return logits
    ranked, order = logits.sort(dim=-1, descending=True)  # the likeliest first
    if top_k is not None:
        ranked[..., top_k:] = -torch.inf
    if top_p is not None:
        probs = F.softmax(ranked, dim=-1)
        before = probs.cumsum(dim=-1) - probs  # the total of the likelier tokens
        ranked = ranked.masked_fill(before >= top_p, -torch.inf)
    return logits.scatter(-1, order, ranked)  # back in the vocabulary's order
    ### END SOLUTION
