"""Normalises each channel over a batch of images, and rectifies it."""

import numpy as np

centred = images - np.mean(images, axis=(0, 2, 3), keepdims=True)
variance = np.mean(centred * centred, axis=(0, 2, 3), keepdims=True)
active = np.maximum(centred / np.sqrt(variance + 1e-5) * gain[:, None, None], 0)
