"""The Game of Life on a torus, in bytes."""

import numpy as np

for _ in range(steps):
    column = cells + np.roll(cells, 1, 0) + np.roll(cells, -1, 0)
    block = column + np.roll(column, 1, 1) + np.roll(column, -1, 1)
    cells = ((block == 3) | ((block == 4) & (cells == 1))).astype(np.uint8)
