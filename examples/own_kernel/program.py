# Removes salt-and-pepper noise with a median filter of the job's own.
import numpy as np


# Serves the devices that have no source, and is what `gantry verify` holds the kernels against.
def median3(height, width, image, result):
    padded = np.pad(image, 1, mode="edge")
    window = []
    for y in range(3):
        for x in range(3):
            window.append(padded[y : y + height, x : x + width])
    result[...] = np.sort(np.stack(window, axis=-1), axis=-1)[..., 4]


axis = np.linspace(-1, 1, size, dtype=np.float32)
rings = np.abs((axis[:, None] ** 2 + axis**2) * 8 % 2 - 1)
chance = np.random.default_rng(1).random((size, size))
noisy = rings.copy()
noisy[chance < 0.05] = 0
noisy[chance > 0.95] = 1

clean = np.empty_like(noisy)
median3(size, size, noisy, clean)

error_before = np.mean(np.abs(noisy - rings))
error_after = np.mean(np.abs(clean - rings))
