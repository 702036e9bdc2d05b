import math


def learning_rate(
    step: int, peak: float, floor: float, warmup_steps: int, total_steps: int
) -> float:
    """The learning rate for one step of a run, as a Python float. Steps count from 0.

    - It rises in a straight line from 0 at step 0 to `peak` at step `warmup_steps`. If
      `warmup_steps` is 0 there is no rise, and step 0 has `peak`.
    - From there it falls to `floor` at step `total_steps`, along half a period of a cosine: level
      at both ends, and steepest in the middle.
    - After that it stays at `floor`.

    You may rely on 0 <= floor <= peak, and on 0 <= warmup_steps < total_steps.

    Off limits: the schedulers in `torch.optim.lr_scheduler`, which would do the exercise for you.

    >>> [round(learning_rate(step, 1.0, 0.2, 2, 5), 4) for step in range(7)]
    [0.0, 0.5, 1.0, 0.8, 0.4, 0.2, 0.2]
    """
    ### BEGIN SOLUTION
    if step < warmup_steps:
        return peak * step / warmup_steps
    if step > total_steps:
        return floor
    progress = (step - warmup_steps) / (total_steps - warmup_steps)  # from 0 to 1
    height = (1 + math.cos(math.pi * progress)) / 2  # from 1 to 0
    return floor + height * (peak - floor)
    ### END SOLUTION
