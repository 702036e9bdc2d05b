# Writes into its input, and trusts top_k to fit.
# mistakes: k_above_vocab modifies_logits
# mark: 6 to 7.5
import torch


def filter_logits(logits, top_k=None, top_p=None):
    if top_k is not None:
        least = torch.topk(logits, top_k).values[..., -1:]
        logits[logits < least] = float("-inf")
    if top_p is not None:
        values, indices = torch.sort(logits, descending=True)
        remove = values.softmax(-1).cumsum(-1) > top_p
        remove[..., 1:] = remove[..., :-1].clone()
        remove[..., 0] = False
        logits[remove.scatter(-1, indices, remove)] = float("-inf")
    return logits
