import math
from collections.abc import Iterable

import torch


def clip_gradients(parameters: Iterable[torch.Tensor], max_norm: float) -> float:
    """Shrink the gradients if together they are too long, and return how long they were.

    Their norm is the Euclidean length of one vector that holds every entry of every `grad`.

        parameters  any iterable: `model.parameters()` can be read only once
        max_norm    above 0
        returns     the norm from before the clipping, as a Python float

    - If the norm is above `max_norm`, every gradient is multiplied by the one factor that brings
      the norm down to `max_norm`. Otherwise they stay as they are. You may add 1e-6 to the norm
      that you divide by, as torch does.
    - A parameter whose `grad` is None is skipped. If none has a gradient, the norm is 0.0.
    - The parameters' own values do not change.

    The gradients are finite, and may be non-contiguous. They have any shapes, but one dtype,
    float32 or float64, and one device.

    Off limits: `clip_grad_norm_` in `torch.nn.utils`, and its two halves `get_total_norm` and
    `clip_grads_with_norm_`, which would do the exercise for you.

    >>> a, b = torch.zeros(1, requires_grad=True), torch.zeros(2, requires_grad=True)
    >>> a.grad, b.grad = torch.tensor([3.0]), torch.tensor([0.0, -4.0])
    >>> clip_gradients([a, b], max_norm=1.0)
    5.0
    >>> a.grad, b.grad
    (tensor([0.6000]), tensor([ 0.0000, -0.8000]))
    """
    ### BEGIN SOLUTION
    grads = [p.grad for p in parameters if p.grad is not None]
    norm = math.sqrt(sum(grad.square().sum() for grad in grads))
    if norm > max_norm:
        for grad in grads:
            grad.mul_(max_norm / norm)
    return norm
    ### END SOLUTION
