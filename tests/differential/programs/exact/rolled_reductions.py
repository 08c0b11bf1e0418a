# A roll splits each row into runs, which need not start where a vector does.
table = (np.arange(64 * 37).reshape(64, 37) * 7 % 101 + 1).astype(np.float32)
table[0] = np.sort(table[0])
out_columns = np.stack([np.roll(table, 5, 1).max(axis=0), np.roll(table, -2, 1).sum(axis=0)])
out_rows = (np.roll(table, 3, 1) * np.roll(table, 1, 0)).sum(axis=1)
out_first = np.roll(table, 1, 0).argmax(axis=1)
out_places = np.roll(table, 11, 1).argmin(axis=0)
