# A write behaves as if its right side were computed first.
out_line = np.arange(1543) * 5 % 23
out_line[2:] = out_line[:-2]
out_line[:-1] += out_line[1:]
out_line[3:] -= out_line[:-3]

out_square = np.arange(41.0 * 41).reshape(41, 41)
out_square += out_square.T

out_plate = (np.arange(29 * 38).reshape(29, 38) % 11).astype(np.float32) / 3
u = out_plate
for _ in range(6):
    u[1:-1, 1:-1] += 0.15 * (u[:-2, 1:-1] + u[2:, 1:-1] + u[1:-1, :-2] - 3 * u[1:-1, 2:])
    u[-1] = u[-2]
    u[:, 0] = u[:, 1]
