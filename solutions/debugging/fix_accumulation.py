import torch
from torch import nn


def train_in_groups(
    model: nn.Module, batches: list[torch.Tensor], group_size: int, lr: float
) -> list[float]:
    """Train on `batches` in order, with one update for each `group_size` of them.

    The code below runs, and has three bugs. Mend them.

        batches       each int64 (rows, length), with no padding; both sizes vary between batches
        model(batch)  the loss, a scalar: the mean over all of that batch's tokens
        returns       each group's loss from before its update, as Python floats

    - A group's loss is the mean over all of its tokens, as if they were one large batch. Memory is
      short, so the model is given the batches one at a time, as they are.
    - An update takes `lr` times the gradient of that loss, and of nothing else, off each parameter.
      Every parameter has a gradient. Some may be left from before the call.
    - Every batch is used once, so the last group may be smaller.

    The model may be float32 or float64, on any device. `batches` is not modified.

    >>> class Guess(nn.Module):
    ...     def __init__(self):
    ...         super().__init__()
    ...         self.value = nn.Parameter(torch.zeros(()))
    ...
    ...     def forward(self, batch):
    ...         return (batch - self.value).square().mean()
    >>> model, batches = Guess(), [torch.tensor([[4]]), torch.tensor([[0, 0, 0]])]
    >>> train_in_groups(model, batches, group_size=2, lr=0.5), model.value.item()
    ([4.0], 1.0)
    """
    ### BEGIN SOLUTION
    losses = []
    for start in range(0, len(batches), group_size):
        group = batches[start : start + group_size]
        n_tokens = sum(batch.numel() for batch in group)
        model.zero_grad()
        total = 0.0
        for batch in group:
            share = batch.numel() / n_tokens
            loss = share * model(batch)
            loss.backward()
            total += loss.item()
        with torch.no_grad():
            for parameter in model.parameters():
                parameter -= lr * parameter.grad  # type: ignore[misc, operator]
        losses.append(total)
    return losses
    ### STARTER
    # losses = []
    # model.zero_grad()
    # for step in range(len(batches) // group_size):
    #     group = batches[step * group_size : (step + 1) * group_size]
    #     total = 0.0
    #     for batch in group:
    #         loss = model(batch) / len(group)
    #         loss.backward()
    #         total += loss.item()
    #     with torch.no_grad():
    #         for parameter in model.parameters():
    #             parameter -= lr * parameter.grad
    #     losses.append(total)
    # return losses
    ### END SOLUTION
