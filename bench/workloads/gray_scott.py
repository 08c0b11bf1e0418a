"""Two chemicals that react and diffuse on a torus."""

import numpy as np


def spread(c):
    return np.roll(c, -1, 0) + np.roll(c, 1, 0) + np.roll(c, -1, 1) + np.roll(c, 1, 1) - 4 * c


for _ in range(steps):
    converted = food * catalyst * catalyst
    food = food + 0.16 * spread(food) - converted + 0.035 * (1 - food)
    catalyst = catalyst + 0.08 * spread(catalyst) + converted - 0.095 * catalyst
