"""Puts a tensor's random values into words that come out the same for any seed."""

import math

from torch import Tensor

ENOUGH = 4000  # entries, so that each limit below is more than 6 standard errors away


def in_words(tensor: Tensor, unit: float) -> str:
    """The standard deviation is rounded to `unit` times a power of 2 ** (1 / 4)."""
    values = tensor.detach().cpu().float().numpy().ravel()
    low, high = values.min(), values.max()
    if not math.isfinite(high - low):
        return "values that are not finite"
    if low == high:
        return f"all {low:.2g}"
    if len(values) < ENOUGH:
        return "values that vary"
    mean = values.mean()
    squares = (values - mean) ** 2
    std = math.sqrt(squares.mean())
    kurtosis = ((squares / std**2) ** 2).mean()  # 3 for a normal distribution, 1.8 for a flat one
    kind = "normal" if abs(kurtosis - 3) < 0.7 else "not normal"
    rounded = unit * 2 ** (round(4 * math.log2(std / unit)) / 4)
    return f"{kind}, mean {'0' if abs(mean) < std / 10 else 'not 0'}, std about {rounded:.2g}"
