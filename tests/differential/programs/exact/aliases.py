# Values that are still pending must not see a later write.
base = np.arange(12.0)
before, total = base * 3 - 1, base.sum()
middle = base[4:9]
middle[:] = -2
out_pending = np.stack([before, base * 3 - 1, base + total])

# An element is a copy, but an array with no dimensions is a view.
row = np.arange(6.0)
element, cell = row[2], row[3, ...]
same_element = element
row *= 10
element -= 1
cell -= 7
out_elements = np.array([element, same_element, cell, row[2], row[3]])

grid = np.arange(9 * 10).reshape(9, 10)
corners = grid[::-3, 8:0:-2][::-1, ::-1]
corners -= grid[-2:-5:-1, 50:8:-1]
grid[6:-50:-5, -2::-4] = np.array([[-7], [-8]])
out_reversed = grid.T[::-2, ::-1]
