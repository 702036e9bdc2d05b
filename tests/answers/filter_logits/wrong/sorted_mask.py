# Applies the sorted mask to the unsorted logits.
# mistakes: mask_not_put_back
# mark: 6 to 7.5
import torch


def filter_logits(logits, top_k=None, top_p=None):
    logits = logits.clone()
    if top_k is not None:
        least = torch.topk(logits, min(top_k, logits.size(-1))).values[..., -1:]
        logits[logits < least] = float("-inf")
    if top_p is not None:
        values, indices = torch.sort(logits, descending=True)
        remove = values.softmax(-1).cumsum(-1) > top_p
        remove[..., 1:] = remove[..., :-1].clone()
        remove[..., 0] = False
        logits[remove] = float("-inf")
    return logits
