"""Loops that work on one element at a time. `n` scales each."""

import math

import numpy as np


def noise(rows, columns=None):
    counts = np.arange(rows * (columns or 1))
    values = (counts * counts % 65521 * 40503 + counts * 7919) % 65537 / 65537
    return values if columns is None else values.reshape(rows, columns)


def running_total(n):
    x = noise(100 * n)
    total = 0.0
    for i in range(len(x)):
        total += x[i] * x[i]
    return total


def smoothing_filter(n):
    x = noise(100 * n).astype(np.float32)
    y = np.zeros_like(x)
    for i in range(1, len(x)):
        y[i] = 0.9 * y[i - 1] + 0.1 * x[i]
    return y


def tridiagonal_solver(n):
    n *= 30
    low, middle, high, right = noise(n), 4 + noise(n), noise(n), noise(n)
    for i in range(1, n):
        factor = low[i] / middle[i - 1]
        middle[i] -= factor * high[i - 1]
        right[i] -= factor * right[i - 1]
    x = right / middle
    for i in range(n - 2, -1, -1):
        x[i] = (right[i] - high[i] * x[i + 1]) / middle[i]
    return x


def gauss_seidel(n):
    u = noise(n // 20 + 3, 100)
    for _ in range(10):
        for i in range(1, u.shape[0] - 1):
            for j in range(1, u.shape[1] - 1):
                u[i, j] = 0.25 * (u[i - 1, j] + u[i + 1, j] + u[i, j - 1] + u[i, j + 1])
    return u


def triple_loop_product(n):
    a, b = noise(n // 10, 30), noise(30, 30)
    c = np.zeros((len(a), 30))
    for i in range(len(a)):
        for j in range(30):
            for k in range(30):
                c[i][j] += a[i][k] * b[k][j]
    return c


def count_peaks(n):
    x = noise(100 * n)
    peaks = 0
    for i in range(1, len(x) - 1):
        if x[i] > x[i - 1] and x[i] > x[i + 1]:
            peaks += 1
    return peaks


def insertion_sort(n):
    x = noise(n // 50, 150)
    for row in x:
        for i in range(1, len(row)):
            key = row[i]
            j = i - 1
            while j >= 0 and row[j] > key:
                row[j + 1] = row[j]
                j -= 1
            row[j + 1] = key
    return x


def edit_distance(n):
    a = (noise(n // 4) * 4).astype(np.uint8)
    b = (noise(200) ** 2 * 4).astype(np.uint8)
    table = np.zeros((len(a) + 1, len(b) + 1), np.int32)
    table[:, 0] = np.arange(len(a) + 1)
    table[0] = np.arange(len(b) + 1)
    for i in range(1, len(a) + 1):
        for j in range(1, len(b) + 1):
            cost = 0 if a[i - 1] == b[j - 1] else 1
            table[i, j] = min(table[i - 1, j] + 1, table[i, j - 1] + 1, table[i - 1, j - 1] + cost)
    return table


def tally(n):
    counts = np.zeros(64, np.int64)
    for value in noise(100 * n):
        counts[int(value * 64)] += 1
    return counts


def follow_links(n):
    links = np.argsort(noise(5000))
    at = total = 0
    for _ in range(100 * n):
        at = links[at]
        total += at % 7
    return total


def pendulum(n):
    path = np.zeros(50 * n)
    angle, speed = 1.0, 0.0
    for i in range(len(path)):
        speed -= 0.01 * np.sin(angle)
        angle += 0.01 * speed
        path[i] = angle
    return path


def distances(n):
    points = noise(30 * n, 2)
    lengths = []
    for i in range(1, len(points)):
        dx = points[i, 0] - points[i - 1, 0]
        dy = abs(points[i, 1] - points[i - 1, 1])
        lengths.append(math.sqrt(dx**2 + dy**2) + np.exp(-dy))
    return np.array(lengths)


def drawdown(n):
    prices = 1 + noise(50 * n)
    highest = worst = 0.0
    for price, weight in zip(prices, noise(len(prices)), strict=True):
        highest = max(highest, price)
        worst = max(worst, weight * (highest - price) / highest)
    return worst


def sieve(n):
    is_prime = np.ones(50 * n, bool)
    for i in range(2, len(is_prime)):
        if is_prime[i]:
            for multiple in range(i * i, len(is_prime), i):
                is_prime[multiple] = False
    return is_prime


def spin_flips(n):
    spins = np.where(noise(32, 32) < 0.5, -1, 1)
    draws = noise(20 * n, 3)
    for step in range(len(draws)):
        i, j = int(draws[step, 0] * 32), int(draws[step, 1] * 32)
        around = spins[(i + 1) % 32, j] + spins[i - 1, j] + spins[i, (j + 1) % 32] + spins[i, j - 1]
        cost = 2 * spins[i, j] * around
        if cost <= 0 or draws[step, 2] < np.exp(-0.4 * cost):
            spins[i, j] *= -1
    return spins


def collatz_lengths(n):
    lengths = np.zeros(2 * n, np.int64)
    for start in range(1, len(lengths)):
        value, steps = start, 0
        while value != 1:
            value = value // 2 if value % 2 == 0 else 3 * value + 1
            steps += 1
        lengths[start] = steps
    return lengths


def escape_times(n):
    times = np.zeros((n // 20, 100), np.int32)
    for i in range(len(times)):
        for j in range(100):
            c = complex(-2 + j / 40, -1 + 2 * i / len(times))
            z, count = 0j, 0
            while abs(z) < 2 and count < 50:
                z = z * z + c
                count += 1
            times[i, j] = count
    return times


def limited(value, most=0.5):
    return value if value < most else most


def through_a_function(n):
    x = noise(50 * n)
    i = 1
    while i < len(x):
        x[i] = limited(x[i] + 0.1 * x[i - 1])
        i += 1
    return x
