import numpy as np

y, x = np.mgrid[0:size, 0:size] / size
distance = np.sqrt((x - 0.6) ** 2 + (y - 0.5) ** 2)
u = np.where(abs(distance - 0.22) < 0.05, 100, 0).astype(np.float32)
u[:, 0] = 60

for _ in range(steps):
    u[1:-1, 1:-1] += alpha * (
        u[2:, 1:-1] + u[:-2, 1:-1] + u[1:-1, 2:] + u[1:-1, :-2] - 4 * u[1:-1, 1:-1]
    )

mean = u.mean()
