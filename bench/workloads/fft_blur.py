"""A filter applied in the frequency domain."""

import numpy as np

spectrum = np.fft.rfft2(picture)
smooth = np.fft.irfft2(spectrum * transfer)
