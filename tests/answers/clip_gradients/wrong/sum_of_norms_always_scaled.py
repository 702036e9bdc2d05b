# mistakes: sum_of_norms always_scales
# mark: 4.5 to 6
def clip_gradients(parameters, max_norm):
    grads = [p.grad for p in parameters if p.grad is not None]
    total = float(sum(g.norm() for g in grads))
    for g in grads:
        g *= max_norm / (total + 1e-6)
    return total
