"""A Gaussian estimate of the density of points in a plane."""

import numpy as np

dx = at_x[:, None] - seen_x[None, :]
dy = at_y[:, None] - seen_y[None, :]
density = np.mean(np.exp(-8 * (dx * dx + dy * dy)), axis=1)
