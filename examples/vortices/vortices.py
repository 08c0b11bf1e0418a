import numpy as np

ky = np.fft.fftfreq(size, 1 / size)[:, None]
kx = np.fft.rfftfreq(size, 1 / size)
k2 = kx**2 + ky**2
inverse_laplacian = np.where(k2 > 0, 1 / np.maximum(k2, 1), 0)
resolved = k2 < (size / 3) ** 2
decay = np.exp(-viscosity * k2 * dt / 2)


def in_space(modes):
    return np.fft.irfft2(modes, (size, size))


def advection(w):
    stream = w * inverse_laplacian
    u, v = in_space(1j * ky * stream), in_space(-1j * kx * stream)
    return -np.fft.rfft2(u * in_space(1j * kx * w) + v * in_space(1j * ky * w)) * resolved


y, x = np.mgrid[0:size, 0:size] * (2 * np.pi / size) - np.pi
w = np.fft.rfft2(5 * np.exp(-5 * ((abs(x) - 0.7) ** 2 + y**2)) * (1 - np.exp(-20 * x**2)))

# The midpoint rule, with viscosity applied exactly.
for _ in range(steps):
    halfway = decay * (w + dt / 2 * advection(w))
    w = decay * (decay * w + dt * advection(halfway))

vorticity = in_space(w)
