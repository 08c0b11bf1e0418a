east, north = [0, 1, -1, 0, 0, 1, -1, 1, -1], [0, 0, 0, 1, -1, 1, -1, -1, 1]
cx, cy = np.array(east), np.array(north)
weights = np.array([16] + [4] * 4 + [1] * 4) / 36
row, column = np.mgrid[0:13, 0:19]
solid = (row - 6) ** 2 + (column - 4) ** 2 < 6
cells = np.ones((13, 19, 1)) * weights * (1 + 0.2 * cx)
for _ in range(10):
    for k in range(9):
        cells[..., k] = np.roll(cells[..., k], (north[k], east[k]), axis=(0, 1))
    bounced = cells[solid][:, [0, 2, 1, 4, 3, 6, 5, 8, 7]]
    density = cells.sum(axis=-1, keepdims=True)
    vx, vy = (cells @ cx)[..., None] / density, (cells @ cy)[..., None] / density
    along = 3 * (cx * vx + cy * vy)
    cells += (density * weights * (1 + along + along**2 / 2 - 1.5 * (vx**2 + vy**2)) - cells) / 0.7
    cells[solid] = bounced
out_cells = cells
