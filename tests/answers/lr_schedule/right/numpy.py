import numpy as np

def learning_rate(step, peak, floor, warmup_steps, total_steps):
    if step < warmup_steps:
        return float(np.linspace(0, peak, warmup_steps + 1)[step])
    angle = np.interp(step, [warmup_steps, total_steps], [0, np.pi])
    return (peak + floor) / 2 + (peak - floor) / 2 * np.cos(angle)
