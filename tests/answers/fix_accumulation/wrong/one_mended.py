# Clears the gradients for each group, and no more.
# mistakes: bug_2 bug_3
# mark: 4.5 to 6
import torch
from torch import nn


def train_in_groups(
    model: nn.Module, batches: list[torch.Tensor], group_size: int, lr: float
) -> list[float]:
    losses = []
    model.zero_grad()
    for step in range(len(batches) // group_size):
        group = batches[step * group_size : (step + 1) * group_size]
        model.zero_grad()
        total = 0.0
        for batch in group:
            loss = model(batch) / len(group)
            loss.backward()
            total += loss.item()
        with torch.no_grad():
            for parameter in model.parameters():
                parameter -= lr * parameter.grad
        losses.append(total)
    return losses
