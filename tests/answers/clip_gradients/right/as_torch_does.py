# Always multiplies, by a clamped factor with torch's 1e-6.
import torch

@torch.no_grad()
def clip_gradients(parameters, max_norm):
    params = [p for p in parameters if p.grad is not None]
    if not params:
        return 0.0
    total = torch.stack([p.grad.norm() for p in params]).norm()
    factor = (max_norm / (total + 1e-6)).clamp(max=1)
    for p in params:
        p.grad = p.grad * factor
    return total.item()
