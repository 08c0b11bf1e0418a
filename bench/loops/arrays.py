"""Loops over whole arrays that branch on data or whose shapes change. `n` scales each."""

import numpy as np


def noise(rows, columns=None):
    counts = np.arange(rows * (columns or 1))
    values = (counts * counts % 65521 * 40503 + counts * 7919) % 65537 / 65537
    return values if columns is None else values.reshape(rows, columns)


def relax_until_settled(n):
    u = np.zeros((n // 4 + 3, 300))
    u[0] = 1
    change = 1.0
    while change > 1e-3:
        inner = 0.25 * (u[2:, 1:-1] + u[:-2, 1:-1] + u[1:-1, 2:] + u[1:-1, :-2])
        change = np.max(np.abs(inner - u[1:-1, 1:-1]))
        u[1:-1, 1:-1] = inner
    return u


def adaptive_steps(n):
    y = noise(100 * n)
    clock, step = 0.0, 0.01
    while clock < 1:
        rough = y - step * y * y
        fine = y - 0.5 * step * (y * y + rough * rough)
        if np.max(np.abs(fine - rough)) < 1e-5:
            y, clock, step = fine, clock + step, step * 1.1
        else:
            step *= 0.5
    return y


def line_search(n):
    target, x = noise(100 * n), np.zeros(100 * n)
    for _ in range(30):
        slope = 4 * (x - target) ** 3
        size = 4.0
        while np.mean((x - size * slope - target) ** 4) > 0.9 * np.mean((x - target) ** 4):
            size /= 2
            if size < 1e-3:
                break
        x = x - size * slope
    return x


def elimination(n):
    size = n // 2
    a = noise(size, size) + np.eye(size)
    for k in range(size - 1):
        pivot = k + int(np.argmax(np.abs(a[k:, k])))
        if pivot != k:
            a[[k, pivot]] = a[[pivot, k]]
        a[k + 1 :, k] /= a[k, k]
        a[k + 1 :, k + 1 :] -= np.outer(a[k + 1 :, k], a[k, k + 1 :])
    return a


def cholesky(n):
    a = noise(n, n) / n + 2 * np.eye(n)
    low = np.zeros((n, n))
    for j in range(n):
        low[j, j] = np.sqrt(a[j, j] - np.sum(low[j, :j] ** 2))
        low[j + 1 :, j] = (a[j + 1 :, j] - low[j + 1 :, :j] @ low[j, :j]) / low[j, j]
    return low


def survivors(n):
    energy = 1 + noise(500 * n)
    counts = []
    while len(energy) > 10:
        energy = energy * (0.9 + 0.09 * np.sin(1000 * energy) ** 2)
        energy = energy[energy > 0.3]
        counts.append(len(energy))
    return np.array(counts[:10])


def binomial_tree(n):
    steps = 5 * n
    values = np.maximum(100 * 1.003 ** np.arange(-steps, steps + 1, 2) - 100, 0)
    for _ in range(steps):
        values = 0.99999 * (0.5 * values[1:] + 0.5 * values[:-1])
    return values


def autocorrelation(n):
    x = noise(100 * n)
    result = np.zeros(300)
    for lag in range(1, 300):
        result[lag] = np.mean(x[lag:] * x[:-lag])
    return result


def moving_window(n):
    x = noise(5 * n + 200)
    spread = np.zeros(5 * n)
    for i in range(5 * n):
        spread[i] = np.std(x[i : i + 200])
    return spread


def pair_forces(n):
    position = noise(2 * n, 3)
    force = np.zeros_like(position)
    for i in range(len(position) - 1):
        apart = position[i + 1 :] - position[i]
        pull = apart / (np.sum(apart * apart, axis=1, keepdims=True) + 0.01)
        force[i] += pull.sum(axis=0)
        force[i + 1 :] -= pull
    return force


def means_by_label(n):
    points = noise(50 * n, 4)
    centres = points[:8].copy()
    for _ in range(10):
        labels = np.argmin(((points[:, None] - centres) ** 2).sum(axis=2), axis=1)
        for k in range(8):
            centres[k] = points[labels == k].mean(axis=0)
    return centres


def image_pyramid(n):
    image = noise(2 * n, 2048)
    energies = []
    while min(image.shape) > 4:
        image = image[: image.shape[0] // 2 * 2]
        image = 0.25 * (image[::2, ::2] + image[1::2, ::2] + image[::2, 1::2] + image[1::2, 1::2])
        energies.append(np.var(image))
    return np.array(energies)


def recorded_history(n):
    x = noise(10 * n)
    history = []
    for _ in range(2000):
        x = 0.5 * (x + np.roll(x, 1))
        history.append(np.max(x))
    return np.array(history)


def shortest_paths(n):
    size = 2 * n
    cost = noise(size, size)
    distance, done = np.full(size, np.inf), np.zeros(size, bool)
    distance[0] = 0
    for _ in range(size):
        nearest = np.argmin(np.where(done, np.inf, distance))
        done[nearest] = True
        distance = np.minimum(distance, distance[nearest] + cost[nearest])
    return distance
