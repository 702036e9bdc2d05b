# reported: https://github.com/pytorch/torchtitan/pull/1258
# mistakes: read_twice
def clip_gradients(parameters, max_norm):
    total = sum(p.grad.norm().item() ** 2 for p in parameters if p.grad is not None) ** 0.5
    if total > max_norm:
        for p in parameters:
            if p.grad is not None:
                p.grad *= max_norm / total
    return total
