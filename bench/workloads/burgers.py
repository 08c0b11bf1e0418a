"""Viscous flow around a ring, with upwind differences."""

import numpy as np

for _ in range(steps):
    left = np.roll(flow, 1, 0)
    right = np.roll(flow, -1, 0)
    slope = np.where(flow > 0, flow - left, right - flow)
    flow = flow - 0.2 * flow * slope + 0.1 * (left + right - 2 * flow)
