# Borrows the cosine from torch. The optimiser is a bare shell, since a real one is slow to import.
import torch

def learning_rate(step, peak, floor, warmup_steps, total_steps):
    if step < warmup_steps:
        return peak * step / warmup_steps
    optimizer = object.__new__(torch.optim.SGD)
    optimizer.param_groups = [{"lr": peak}]
    cosine = torch.optim.lr_scheduler.CosineAnnealingLR(optimizer, total_steps - warmup_steps, floor)
    cosine.last_epoch = min(step, total_steps) - warmup_steps
    return cosine._get_closed_form_lr()[0]
