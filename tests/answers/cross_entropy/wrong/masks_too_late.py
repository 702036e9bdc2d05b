# mistakes: ignored_target_looked_up
import torch

def cross_entropy(logits, targets, ignore_index=-100):
    losses = -logits.log_softmax(-1).gather(-1, targets.unsqueeze(-1)).squeeze(-1)
    return losses[targets != ignore_index].mean()
