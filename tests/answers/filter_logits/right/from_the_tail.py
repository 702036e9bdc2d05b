# Sorts upwards, and drops the tail that top_p can spare.
import torch


def filter_logits(logits, top_k=None, top_p=None):
    logits = logits.clone()
    if top_k is not None:
        least = torch.topk(logits, min(top_k, logits.size(-1))).values[..., -1:]
        logits[logits < least] = float("-inf")
    if top_p is not None:
        values, indices = torch.sort(logits)
        remove = values.softmax(-1).cumsum(-1) <= 1 - top_p
        remove[..., -1] = False
        logits[remove.scatter(-1, indices, remove)] = float("-inf")
    return logits
