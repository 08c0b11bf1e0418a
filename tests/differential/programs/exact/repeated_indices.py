# Assigning keeps the last value, += adds once, and np.add.at adds each time.
places, values = np.arange(5000) * 3 % 7 - 3, np.arange(5000)
out_table = np.zeros((3, 7), dtype=np.int64)
out_table[0, places] = values
out_table[1, places] += values
np.add.at(out_table[2], places, values)

# About as many picks as places, some of which are missed.
places = (np.arange(1200) ** 2 % 1501 - 700).reshape(30, 40)
out_cube = np.ones((2, 1501, 3), dtype=np.complex64)
out_cube[:, places, ::-2] = values[:4800].reshape(2, 30, 40, 2) * 1j
out_line = np.arange(1501)
out_line[places] = out_line[:1200].reshape(30, 40)
