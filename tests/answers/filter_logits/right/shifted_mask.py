# A threshold for top-k, and a mask that is moved one place on for top-p.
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
        logits[remove.scatter(-1, indices, remove)] = float("-inf")
    return logits
