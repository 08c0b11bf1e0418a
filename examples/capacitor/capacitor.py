import math

import numpy as np

potential = np.zeros((size, size))
potential[2 * size // 5, size // 4 : -size // 4] = 1
potential[3 * size // 5, size // 4 : -size // 4] = -1
inner = potential[1:-1, 1:-1]

# Over-relaxation on the two colours of a chessboard in turn. The plates stay as they are.
row, column = np.mgrid[2:size, 2:size]
red, black = (inner == 0) & ((row + column) % 2 == 0), (inner == 0) & ((row + column) % 2 == 1)
gain = 2 / (1 + math.sin(math.pi / size))


def imbalance(p):
    return 0.25 * (p[2:, 1:-1] + p[:-2, 1:-1] + p[1:-1, 2:] + p[1:-1, :-2]) - p[1:-1, 1:-1]


sweeps, residual = 0, 1
while residual > tolerance:
    for _ in range(50):
        inner += gain * red * imbalance(potential)
        inner += gain * black * imbalance(potential)
    sweeps += 50
    residual = np.max(abs(imbalance(potential)) * (red | black))
print(f"converged after {sweeps} sweeps, with a residual of {residual:.1e}")

field = np.hypot(np.diff(potential, axis=0)[:, 1:], np.diff(potential, axis=1)[1:]) ** 0.5
