import torch

def cross_entropy(logits, targets, ignore_index=-100):
    rows = logits.log_softmax(-1).reshape(-1, logits.shape[-1])
    return torch.nn.NLLLoss(ignore_index=ignore_index)(rows, targets.reshape(-1))
