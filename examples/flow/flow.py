import numpy as np

# The nine directions of the lattice, the weight of each, and its opposite.
east = [0, 1, -1, 0, 0, 1, -1, 1, -1]
north = [0, 0, 0, 1, -1, 1, -1, -1, 1]
weight = [4 / 9] + [1 / 9] * 4 + [1 / 36] * 4
opposite = [0, 2, 1, 4, 3, 6, 5, 8, 7]

inflow, radius = 0.1, height / 11
relaxation = 1 / (3 * inflow * 2 * radius / reynolds + 0.5)
y, x = np.mgrid[0:height, 0:width]
solid = (x - width / 5) ** 2 + (y - height / 2) ** 2 < radius**2


def moments(f):
    density = sum(f)
    u = (f[1] - f[2] + f[5] - f[6] + f[7] - f[8]) / density
    v = (f[3] - f[4] + f[5] - f[6] - f[7] + f[8]) / density
    return density, u, v


def equilibrium(k, density, u, v):
    along = 3 * (east[k] * u + north[k] * v)
    return weight[k] * density * (1 + along + 0.5 * along**2 - 1.5 * (u * u + v * v))


# The first flow is a little askew, so that shedding starts soon.
f = np.empty((9, height, width), np.float32)
for k in range(9):
    f[k] = equilibrium(k, 1, inflow, 0.02)

for _frame in range(frames):
    for _step in range(steps_per_frame):
        density, u, v = moments(f)
        streamed = []
        for k in range(9):
            collided = f[k] + relaxation * (equilibrium(k, density, u, v) - f[k])
            leaving = np.where(solid, f[opposite[k]], collided)
            streamed.append(np.roll(leaving, (north[k], east[k]), axis=(0, 1)))
        f = np.stack(streamed)
        f[:, :, -1] = f[:, :, -2]
        for k in range(9):
            f[k, :, 0] = equilibrium(k, 1, inflow, 0)

    density, u, v = moments(f)
    curl = v[1:-1, 2:] - v[1:-1, :-2] - u[2:, 1:-1] + u[:-2, 1:-1]
    save("vorticity", np.where(solid[1:-1, 1:-1], 0, curl))

speed = np.where(solid, 0, np.sqrt(u * u + v * v))
