# In torch's own manner: in-place updates, a closure, and a count that is a float32 tensor.
import torch

class AdamW(torch.optim.Optimizer):
    def __init__(self, params, lr=1e-3, betas=(0.9, 0.999), eps=1e-8, weight_decay=0.01):
        super().__init__(params, dict(lr=lr, betas=betas, eps=eps, weight_decay=weight_decay))

    @torch.no_grad()
    def step(self, closure=None):
        for group in self.param_groups:
            beta1, beta2 = group["betas"]
            for p in (p for p in group["params"] if p.grad is not None):
                state = self.state[p]
                step = state.setdefault("step", torch.tensor(0.0)).add_(1)
                mean = state.setdefault("exp_avg", torch.zeros_like(p)).lerp_(p.grad, 1 - beta1)
                square = state.setdefault("exp_avg_sq", torch.zeros_like(p))
                square.mul_(beta2).addcmul_(p.grad, p.grad, value=1 - beta2)
                below = (square.sqrt() / (1 - beta2**step).sqrt()).add_(group["eps"])
                p.mul_(1 - group["lr"] * group["weight_decay"])
                p.addcdiv_(mean, below, value=-group["lr"] / (1 - beta1 ** step.item()))
