# mistakes: divides_by_zero
import math

def learning_rate(step, peak, floor, warmup_steps, total_steps):
    if step <= warmup_steps:
        return peak * step / warmup_steps
    t = min(1, (step - warmup_steps) / (total_steps - warmup_steps))
    return floor + 0.5 * (peak - floor) * (1 + math.cos(math.pi * t))
