"""Jacobi sweeps on a small grid, with three insulated walls and one grounded."""

for _ in range(steps):
    neighbours = field[:-2, 1:-1] + field[2:, 1:-1] + field[1:-1, :-2] + field[1:-1, 2:]
    field[1:-1, 1:-1] = (neighbours - charge[1:-1, 1:-1]) * 0.25
    field[:, 0] = field[:, 1]
    field[:, -1] = field[:, -2]
    field[0, :] = field[1, :]
    field[-1, :] = 0
