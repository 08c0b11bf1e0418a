"""Depth and momentum of water on a torus, by Lax and Friedrichs's scheme."""

import numpy as np


def advance(q, flux_x, flux_y):
    average = 0.25 * (np.roll(q, 1, 0) + np.roll(q, -1, 0) + np.roll(q, 1, 1) + np.roll(q, -1, 1))
    outflow = np.roll(flux_x, -1, 1) - np.roll(flux_x, 1, 1)
    return average - 0.05 * (outflow + np.roll(flux_y, -1, 0) - np.roll(flux_y, 1, 0))


east = np.zeros_like(depth)
north = np.zeros_like(depth)
for _ in range(steps):
    pressure = 0.5 * depth * depth
    shear = east * north / depth
    next_east = advance(east, east * east / depth + pressure, shear)
    next_north = advance(north, shear, north * north / depth + pressure)
    depth = advance(depth, east, north)
    east, north = next_east, next_north
