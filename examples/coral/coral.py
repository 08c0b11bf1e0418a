import numpy as np


def laplacian(a):
    return np.roll(a, 1, 0) + np.roll(a, -1, 0) + np.roll(a, 1, 1) + np.roll(a, -1, 1) - 4 * a


# Small squares of the second chemical, scattered over the first.
row, column = np.mgrid[0:size, 0:size] // 8
seeded = (7 * row * row + 13 * column * column + row * column) % 61 == 5
u = np.where(seeded, 0.5, 1).astype(np.float32)
v = np.where(seeded, 0.25, 0).astype(np.float32)

for _ in range(steps):
    reaction = u * v * v
    u += 0.16 * laplacian(u) - reaction + feed * (1 - u)
    v += 0.08 * laplacian(v) + reaction - (feed + kill) * v
