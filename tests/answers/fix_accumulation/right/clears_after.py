# Stays close to the starter, and clears the gradients before the loop and after each update.
import math

import torch


def train_in_groups(model, batches, group_size, lr):
    losses = []
    model.zero_grad()
    for step in range(math.ceil(len(batches) / group_size)):
        group = batches[step * group_size : (step + 1) * group_size]
        total = 0.0
        for batch in group:
            loss = model(batch) * batch.numel() / sum(b.numel() for b in group)
            loss.backward()
            total += loss.item()
        with torch.no_grad():
            for parameter in model.parameters():
                parameter -= lr * parameter.grad
                parameter.grad.zero_()
        losses.append(total)
    return losses
