# mistakes: mean_over_all axis_one
# mark: 5 to 6.5
import torch

def cross_entropy(logits, targets, ignore_index=-100):
    keep = targets != ignore_index
    picked = logits.log_softmax(1).gather(-1, (targets * keep).unsqueeze(-1)).squeeze(-1)
    return -picked.masked_fill(~keep, 0).mean()
