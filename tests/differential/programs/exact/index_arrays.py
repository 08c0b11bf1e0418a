# Index arrays with a slice between them put their axes first.
block = np.arange(3 * 2 * 4 * 6).reshape(3, 2, 4, 6)
rows, columns = np.array([[-1], [0]]), np.array([5, 1, 0])
block[2, :, :, columns] = -block[0, :, :, columns]
out_apart = block[:, rows, :, columns]
out_together = block[:, :, rows, columns]

# dot is not batched as @ is, and neither conjugates.
left, right = np.arange(30).reshape(2, 3, 5) + 2**28, np.arange(40).reshape(2, 5, 4) - 2**28
out_dot = np.dot(left, right) - (left @ right)[:, :, None]
wave = np.array([2 - 1j, 1 + 4j])
out_square = np.dot(wave, wave)
