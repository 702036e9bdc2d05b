# mistakes: log_of_probability
# mark: 6 to 8
import torch

def cross_entropy(logits, targets, ignore_index=-100):
    keep = targets != ignore_index
    probs = torch.softmax(logits[keep], -1)
    return -probs[torch.arange(len(probs)), targets[keep]].log().mean()
