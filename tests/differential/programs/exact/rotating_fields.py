# Three fields change places in each step, and only one of them is wanted.
start = np.arange(16 * 21 * 35, dtype=np.int32).reshape(16, 21, 35)
out_a, b, c = start % 11, start % 13, start % 17
for _ in range(17):
    c[1:-1, 1:-1, 1:-1] += (out_a[1:-1, 2:, 1:-1] - 2 * out_a[1:-1, 1:-1, 1:-1]) % 7
    out_a, b, c = b, c, out_a
