"""Two phases separating in a periodic volume."""

import numpy as np

for _ in range(steps):
    faces = np.roll(phase, 1, 0) + np.roll(phase, -1, 0) + np.roll(phase, 1, 1)
    faces = faces + np.roll(phase, -1, 1) + np.roll(phase, 1, 2) + np.roll(phase, -1, 2)
    phase = phase + 0.1 * (faces - 6 * phase) + 0.05 * phase * (1 - phase * phase)
