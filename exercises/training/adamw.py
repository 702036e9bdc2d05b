from collections.abc import Iterable
from typing import Any

import torch


class AdamW(torch.optim.Optimizer):
    """Adam with decoupled weight decay, as torch defines it.

    For each parameter p it keeps two running averages, m and v, which start at 0, and a count t
    of the updates that this parameter has had, the current one included. With g for its gradient
    and (b1, b2) for `betas`, `step` updates p in place, entry by entry:

        m moves to  b1 * m + (1 - b1) * g       and m_hat is  m / (1 - b1^t)
        v moves to  b2 * v + (1 - b2) * g^2     and v_hat is  v / (1 - b2^t)
        p moves to  (1 - lr * weight_decay) * p - lr * m_hat / (sqrt(v_hat) + eps)

    - A parameter whose `grad` is None is skipped: it does not decay, and its m, v and t stay.
    - `params` is an iterable of parameters, or of groups: dicts with "params" and any settings of
      their own. `Optimizer.__init__(params, defaults)` makes `self.param_groups` of either.
    - Each step reads a group's settings afresh, under the keys "lr", "betas", "eps" and
      "weight_decay", since a schedule changes them between steps.
    - All that is remembered about p lies in the dict `self.state[p]`, as tensors and numbers
      under names of your choice. Then the inherited `state_dict` can save a run.

    Parameters may be float32 or float64, on any device, and non-contiguous. `step` may be called
    with autograd on, and leaves the gradients as they are.

    Off limits: torch's own `Adam` and `AdamW`, which would do the exercise for you.

    >>> p = torch.nn.Parameter(torch.tensor([1.0, 1.0]))
    >>> optimizer = AdamW([p], lr=0.1, weight_decay=0.5)
    >>> p.grad = torch.tensor([300.0, -0.02])
    >>> optimizer.step()  # both decay to 0.95, and move by lr whatever the gradient's size
    >>> p.detach()
    tensor([0.8500, 1.0500])
    """

    def __init__(
        self,
        params: Iterable[Any],
        lr: float = 1e-3,
        betas: tuple[float, float] = (0.9, 0.999),
        eps: float = 1e-8,
        weight_decay: float = 0.01,
    ) -> None:
        raise NotImplementedError

    def step(self) -> None:
        raise NotImplementedError
