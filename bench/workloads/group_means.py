"""The mean of a column for each value of a key."""

import numpy as np

totals = np.bincount(key, weights=amount, minlength=groups)
means = totals / np.bincount(key, minlength=groups)
