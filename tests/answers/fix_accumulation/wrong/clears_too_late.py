# Moves the clearing to after the update, and leaves the mean of means.
# mistakes: bug_1 bug_2
# mark: 4.5 to 6
import torch
from torch import nn


def train_in_groups(
    model: nn.Module, batches: list[torch.Tensor], group_size: int, lr: float
) -> list[float]:
    losses = []
    for step in range(-(-len(batches) // group_size)):
        group = batches[step * group_size : (step + 1) * group_size]
        total = 0.0
        for batch in group:
            loss = model(batch) / len(group)
            loss.backward()
            total += loss.item()
        with torch.no_grad():
            for parameter in model.parameters():
                parameter -= lr * parameter.grad
        model.zero_grad()
        losses.append(total)
    return losses
