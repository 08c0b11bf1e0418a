"""Two dense layers."""

import numpy as np

answer = np.tanh(np.maximum(batch @ first + bias, 0) @ second)
