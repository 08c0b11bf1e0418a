"""Softened gravity between all pairs of stars."""

import numpy as np

for _ in range(steps):
    toward = place[None, :, :] - place[:, None, :]
    nearness = 1 / np.sqrt(np.sum(toward * toward, axis=2) + 0.01)
    strength = mass[None, :] * nearness * nearness * nearness
    speed = speed + 0.01 * np.sum(toward * strength[:, :, None], axis=1)
    place = place + 0.01 * speed
