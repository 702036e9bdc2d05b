# Shifts by the maximum by hand, and looks up token 0 for an ignored target.
import torch

def cross_entropy(logits, targets, ignore_index=-100):
    keep = targets != ignore_index
    z = logits - logits.max(-1, keepdim=True).values
    picked = z.gather(-1, targets.masked_fill(~keep, 0)[..., None])[..., 0]
    return torch.where(keep, z.exp().sum(-1).log() - picked, 0).sum() / keep.sum()
