# Assigning keeps the last value, += adds once, and np.add.at adds each time.
places, values = np.arange(5000) * 3 % 7 - 3, np.arange(5000)
out_table = np.zeros((3, 7), dtype=np.int64)
out_table[0, places] = values
out_table[1, places] += values
np.add.at(out_table[2], places, values)
