# reported: https://github.com/huggingface/transformers/issues/14539
# mistakes: decay_after_update eps_before_correction
# mark: 6 to 8
import torch

class AdamW(torch.optim.Optimizer):
    def __init__(self, params, lr=1e-3, betas=(0.9, 0.999), eps=1e-8, weight_decay=0.01):
        super().__init__(params, dict(lr=lr, betas=betas, eps=eps, weight_decay=weight_decay))

    def step(self):
        for group in self.param_groups:
            b1, b2 = group["betas"]
            for p in group["params"]:
                if p.grad is not None:
                    s = self.state[p]
                    t = s["t"] = s.get("t", 0) + 1
                    s["m"] = b1 * s.get("m", 0) + (1 - b1) * p.grad
                    s["v"] = b2 * s.get("v", 0) + (1 - b2) * p.grad**2
                    rate = group["lr"] * (1 - b2**t) ** 0.5 / (1 - b1**t)
                    p.data -= rate * s["m"] / (s["v"].sqrt() + group["eps"])
                    p.data -= group["lr"] * group["weight_decay"] * p.data
