# Drops the token that crosses top_p.
# reported: https://github.com/rasbt/reasoning-from-scratch/issues/164
# mistakes: crossing_dropped
# mark: 7 to 8
import torch


def filter_logits(logits, top_k=None, top_p=None):
    logits = logits.clone()
    if top_k is not None:
        least = torch.topk(logits, min(top_k, logits.size(-1))).values[..., -1:]
        logits[logits < least] = float("-inf")
    if top_p is not None:
        values, indices = torch.sort(logits, descending=True)
        remove = values.softmax(-1).cumsum(-1) > top_p
        remove[..., 0] = False
        logits[remove.scatter(-1, indices, remove)] = float("-inf")
    return logits
