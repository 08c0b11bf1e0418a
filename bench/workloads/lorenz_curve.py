"""The part of all wealth that the poorest so many hold."""

import numpy as np

ranked = np.sort(wealth)
curve = np.cumsum(ranked, axis=0) / np.sum(wealth)
