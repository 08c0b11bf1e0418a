import numpy as np

height, width = photo.shape[:2]
image = photo.reshape(height, width, -1)[..., :3].astype(np.float32) / np.iinfo(photo.dtype).max

# A bilateral filter: a neighbour counts for less the farther it is, in place or in colour.
padded = np.pad(image, ((radius, radius), (radius, radius), (0, 0)), mode="reflect")
total, weights = np.zeros_like(image), np.zeros((height, width, 1), np.float32)
for dy in range(2 * radius + 1):
    for dx in range(2 * radius + 1):
        neighbour = padded[dy : dy + height, dx : dx + width]
        apart = ((dy - radius) ** 2 + (dx - radius) ** 2) / blur**2
        unlike = np.sum((neighbour - image) ** 2, axis=2, keepdims=True) / tolerance**2
        weight = np.exp(-(apart + unlike) / 2)
        total += weight * neighbour
        weights += weight
clean = total / weights

# Sobel's gradient of the brightness.
grey = np.pad(clean.mean(axis=2), 1, mode="edge")
across, down = grey[:, 2:] - grey[:, :-2], grey[2:] - grey[:-2]
edges = np.hypot(
    across[:-2] + 2 * across[1:-1] + across[2:], down[:, :-2] + 2 * down[:, 1:-1] + down[:, 2:]
)
