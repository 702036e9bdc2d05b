# One expression, with both fractions clamped, and the cosine as a square.
import math

def learning_rate(step, peak, floor, warmup_steps, total_steps):
    rise = min(1, step / warmup_steps) if warmup_steps else 1
    fall = min(1, max(0, step - warmup_steps) / (total_steps - warmup_steps))
    return rise * (floor + (peak - floor) * math.cos(math.pi / 2 * fall) ** 2)
