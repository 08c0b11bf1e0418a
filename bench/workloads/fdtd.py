"""Light in a varying medium, on Yee's staggered grid."""

import numpy as np

hx = np.zeros_like(ez)
hy = np.zeros_like(ez)
for _ in range(steps):
    hx[:, :-1] -= 0.5 * (ez[:, 1:] - ez[:, :-1])
    hy[:-1, :] += 0.5 * (ez[1:, :] - ez[:-1, :])
    ez[1:, 1:] += medium[1:, 1:] * (hy[1:, 1:] - hy[:-1, 1:] - hx[1:, 1:] + hx[1:, :-1])
