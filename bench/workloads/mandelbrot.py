"""How long each point's orbit stays bounded."""

import numpy as np

x = np.zeros_like(across[None, :] + down[:, None])
y = np.zeros_like(x)
age = np.zeros_like(x)
for _ in range(steps):
    bounded = x * x + y * y < 4
    next_x = np.where(bounded, x * x - y * y + across[None, :], x)
    y = np.where(bounded, 2 * x * y + down[:, None], y)
    x = next_x
    age = age + bounded
