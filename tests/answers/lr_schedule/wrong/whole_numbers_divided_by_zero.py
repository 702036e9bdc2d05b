# mistakes: divides_by_zero
import math


def learning_rate(
    step: int, peak: float, floor: float, warmup_steps: int, total_steps: int
) -> float:
    if step <= warmup_steps:
        return peak * (step / warmup_steps)
    elif step <= total_steps:
        t = (step - warmup_steps) / (total_steps - warmup_steps)
        return floor + 0.5 * (peak - floor) * (1 + math.cos(math.pi * t))
    else:
        return floor
