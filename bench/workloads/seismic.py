"""Pressure waves through rock of varying stiffness, to fourth order in space."""

for _ in range(steps):
    here = new[2:-2, 2:-2]
    near = new[1:-3, 2:-2] + new[3:-1, 2:-2] + new[2:-2, 1:-3] + new[2:-2, 3:-1]
    far = new[:-4, 2:-2] + new[4:, 2:-2] + new[2:-2, :-4] + new[2:-2, 4:]
    bend = near * (4 / 3) - far * (1 / 12) - 5 * here
    old[2:-2, 2:-2] = 2 * here - old[2:-2, 2:-2] + stiffness[2:-2, 2:-2] * bend
    old, new = new, old
