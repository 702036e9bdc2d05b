def clip_gradients(parameters, max_norm):
    parameters, total = list(parameters), 0.0
    for p in parameters:
        if p.grad is not None:
            for entry in p.grad.reshape(-1).tolist():
                total += entry * entry
    total **= 0.5
    for p in parameters:
        if p.grad is not None and total > max_norm:
            p.grad.data /= total / max_norm
    return total
