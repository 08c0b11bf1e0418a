"""Blurs a photograph, and scales the size of its gradient to the largest."""

import numpy as np

rows = 0.25 * (photo[:-2, :] + photo[2:, :]) + 0.5 * photo[1:-1, :]
soft = 0.25 * (rows[:, :-2] + rows[:, 2:]) + 0.5 * rows[:, 1:-1]
across = soft[1:-1, 2:] - soft[1:-1, :-2]
down = soft[2:, 1:-1] - soft[:-2, 1:-1]
size = np.sqrt(across * across + down * down)
outline = size / np.max(size)
