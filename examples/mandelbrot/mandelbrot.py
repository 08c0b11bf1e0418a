import numpy as np

x = centre[0] + span * np.linspace(-1, 1, width)
y = centre[1] + span * np.linspace(1, -1, height) * height / width
c = x + 1j * y[:, None]

z = np.zeros_like(c)
count = np.zeros(c.shape, np.int32)
for _ in range(steps):
    bounded = z.real**2 + z.imag**2 < 4
    z = np.where(bounded, z * z + c, z)
    count += bounded

shade = np.where(count < steps, np.sqrt(count), 0)
