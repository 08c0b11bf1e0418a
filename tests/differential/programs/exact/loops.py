# Swapped buffers end in the right names after no, an odd and an even number of steps.
out_swaps = np.zeros((5, 3, 23))
for case, steps in enumerate([0, 1, 2, 8, 9]):
    now, later = np.arange(23.0) ** 2, np.full(23, 5.0)
    original = now
    for _ in range(steps):
        later[1:-1] = (now[:-2] + now[2:]) / 2
        now, later = later, now
    out_swaps[case] = np.stack([now, later, original])

# A slice means something else once its bound passes zero.
digits = np.arange(2, 11)
out_bounds = np.zeros((25, 4), dtype=int)
for i in range(-12, 13):
    sums = [digits[:-i].sum(), digits[i:].sum(), digits[i::-1].sum()]
    out_bounds[i] = np.array([*sums, digits[i - 2 : i + 1].size])

# The data says when to stop.
value = np.arange(2, 40)
out_halvings = np.zeros_like(value)
while (value > 1).any():
    moving = value > 1
    value = np.where(moving, np.where(value % 2 == 1, 3 * value + 1, value // 2), value)
    out_halvings += moving

# The data gives the bounds, as in a sparse matrix.
starts, entries = np.array([0, 3, 3, 4, 8]), np.arange(2, 10)
out_rows = np.zeros(4, dtype=int)
for row in range(4):
    out_rows[row] = entries[starts[row] : starts[row + 1]].sum()
    for back in range(starts[row + 1] - starts[row]):
        entries[-1 - back] -= out_rows[row]
