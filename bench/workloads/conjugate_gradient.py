"""Solves a screened Poisson equation on a torus, with no matrix."""

import numpy as np


def operator(v):
    return 4.001 * v - np.roll(v, -1, 0) - np.roll(v, 1, 0) - np.roll(v, -1, 1) - np.roll(v, 1, 1)


solution = np.zeros_like(load)
residual = load + 0
direction = load + 0
error = np.sum(residual * residual)
for _ in range(steps):
    image = operator(direction)
    stride = error / np.sum(direction * image)
    solution = solution + stride * direction
    residual = residual - stride * image
    previous = error
    error = np.sum(residual * residual)
    direction = residual + (error / previous) * direction
