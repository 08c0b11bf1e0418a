matrix = np.diag(np.full(37, 5.0)) - np.eye(37, k=2) - np.eye(37, k=-2)
out_solution, residual = np.zeros(37), np.arange(37.0) % 5
direction, size = residual.copy(), residual @ residual
while size > 1e-14:
    image = matrix @ direction
    length = size / (direction @ image)
    out_solution += length * direction
    residual -= length * image
    size, previous = residual @ residual, size
    direction = residual + size / previous * direction
