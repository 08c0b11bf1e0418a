"""Sound in a box, by leapfrog."""

for _ in range(steps):
    here = new[1:-1, 1:-1, 1:-1]
    faces = new[:-2, 1:-1, 1:-1] + new[2:, 1:-1, 1:-1]
    faces = faces + new[1:-1, :-2, 1:-1] + new[1:-1, 2:, 1:-1]
    faces = faces + new[1:-1, 1:-1, :-2] + new[1:-1, 1:-1, 2:]
    old[1:-1, 1:-1, 1:-1] = 2 * here - old[1:-1, 1:-1, 1:-1] + 0.1 * (faces - 6 * here)
    old, new = new, old
