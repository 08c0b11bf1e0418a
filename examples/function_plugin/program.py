# Which number below `limit` takes longest to reach 1 by halving and by 3n + 1?
import numpy as np


# On a CUDA device, with gantry_collatz in a plugin folder, the plugin's function serves instead.
def collatz_steps(starts, steps):
    steps[...] = 0
    n = starts
    while np.any(n > 1):
        steps += n > 1
        n = np.where(n <= 1, n, np.where(n & 1 == 0, n >> 1, 3 * n + 1))


starts = np.arange(1, limit)
steps = np.empty(starts.size, dtype=np.int32)
collatz_steps(starts, steps)

slowest = starts[np.argmax(steps)]
most_steps = np.max(steps)
