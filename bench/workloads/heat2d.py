"""Heat in a plate whose rim keeps its temperature."""

for _ in range(steps):
    neighbours = plate[:-2, 1:-1] + plate[2:, 1:-1] + plate[1:-1, :-2] + plate[1:-1, 2:]
    plate[1:-1, 1:-1] += 0.2 * (neighbours - 4 * plate[1:-1, 1:-1])
