# Has no early return, so its second sort shows even when nothing is filtered.
# mistakes: crossing_dropped sorted_again
# mark: 5 to 5
import torch


def filter_logits(logits, top_k=None, top_p=None):
    values, indices = logits.sort(-1, descending=True)
    if top_k is not None:
        values[..., top_k:] = -torch.inf
    if top_p is not None:
        values = values.masked_fill(values.softmax(-1).cumsum(-1) > top_p, -torch.inf)
    return values.gather(-1, indices)
