"""Many damped pendulums, by the midpoint rule."""

import numpy as np

rate = np.zeros_like(angle)
for _ in range(steps):
    half_angle = angle + 0.01 * rate
    half_rate = rate - 0.01 * (np.sin(angle) + damping * rate)
    angle = angle + 0.02 * half_rate
    rate = rate - 0.02 * (np.sin(half_angle) + damping * half_rate)
