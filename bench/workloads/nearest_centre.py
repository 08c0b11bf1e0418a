"""The assignment step of k-means."""

import numpy as np

squared = np.sum((samples[:, None, :] - means[None, :, :]) ** 2, axis=2)
cluster = np.argmin(squared, axis=1)
cost = np.sum(np.min(squared, axis=1))
