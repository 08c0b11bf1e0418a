# A NumPy scalar that starts as a constant still changes from step to step.
out_halved = np.float64(1)
for _ in range(20):
    out_halved = out_halved * 0.5 + 1

table, out_blend, step = np.arange(3, dtype=np.float32) ** 2, np.float32(0.3), 0
while step < 33:
    step += 1
    out_blend = out_blend * 0.5 + table[step % 3]
