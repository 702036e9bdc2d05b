# mistakes: warmup_one_ahead fall_ignores_warmup
# mark: 5 to 6.5
import math

def learning_rate(step, peak, floor, warmup_steps, total_steps):
    if step < warmup_steps:
        return peak * (step + 1) / warmup_steps
    return floor + 0.5 * (peak - floor) * (1 + math.cos(math.pi * min(1, step / total_steps)))
