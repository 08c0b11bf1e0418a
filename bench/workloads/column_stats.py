"""A summary of each column of a tall table."""

import numpy as np

least = np.min(data, axis=0)
most = np.max(data, axis=0)
average = np.mean(data, axis=0)
sigma = np.sqrt(np.mean((data - average) ** 2, axis=0))
strays = np.sum(np.abs(data - average) > 3 * sigma, axis=0)
