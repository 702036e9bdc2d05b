# Adds up sums over tokens, and divides once. It keeps the gradients itself.
import torch


def train_in_groups(model, batches, group_size, lr):
    parameters, losses, rest = list(model.parameters()), [], list(batches)
    while rest:
        group, rest = rest[:group_size], rest[group_size:]
        sums, total, n = [torch.zeros_like(p) for p in parameters], 0.0, 0
        for batch in group:
            loss = model(batch) * batch.numel()
            sums = [s + g for s, g in zip(sums, torch.autograd.grad(loss, parameters))]
            total, n = total + loss.item(), n + batch.numel()
        for p, s in zip(parameters, sums):
            p.data.sub_(s, alpha=lr / n)
        losses.append(total / n)
    return losses
