# mistakes: floor_in_warmup
import math


def learning_rate(
    step: int, peak: float, floor: float, warmup_steps: int, total_steps: int
) -> float:
    decay_steps = total_steps - warmup_steps
    if step < warmup_steps:
        rate = peak * step / warmup_steps
    else:
        done = min(step - warmup_steps, decay_steps)
        rate = floor + (peak - floor) * 0.5 * (1 + math.cos(math.pi * done / decay_steps))
    return max(rate, floor)
