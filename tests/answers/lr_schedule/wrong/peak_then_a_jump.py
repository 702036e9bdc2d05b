# mistakes: fall_ignores_warmup always_starts_at_zero
# mark: 5 to 6.5
import math


def learning_rate(
    step: int, peak: float, floor: float, warmup_steps: int, total_steps: int
) -> float:
    if step <= warmup_steps:
        return peak * float(step) / float(max(1, warmup_steps))
    if step >= total_steps:
        return floor
    cosine = math.cos(math.pi * step / total_steps)
    return floor + (peak - floor) / 2 * (1 + cosine)
