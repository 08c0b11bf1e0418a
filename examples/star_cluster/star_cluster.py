import numpy as np

rng = np.random.default_rng(7)
position = rng.uniform(-1, 1, (stars, 3))
velocity = rng.uniform(-0.4, 0.4, (stars, 3))


def pairs(position):
    apart = position[None, :] - position[:, None]
    return apart, 1 / np.sqrt(np.sum(apart**2, axis=2) + softening**2)


def total_energy(position, velocity):
    nearness = pairs(position)[1]
    binding = (nearness.sum() - stars / softening) / (2 * stars)
    return (np.sum(velocity**2) / 2 - binding) / stars


before = total_energy(position, velocity)
for _ in range(steps):
    position += dt / 2 * velocity
    apart, nearness = pairs(position)
    velocity += dt / stars * np.sum(apart * nearness[:, :, None] ** 3, axis=1)
    position += dt / 2 * velocity

energy = np.array([before, total_energy(position, velocity)])
print(f"energy went from {energy[0]:.6f} to {energy[1]:.6f}")
