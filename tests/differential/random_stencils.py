"""The bodies of stencil loops, for random_programs.py."""


class Stencil:
    """A loop over fields that read their neighbours and one another."""

    def __init__(self, writer, dtype):
        self.writer, self.pick, self.chance = writer, writer.pick, writer.chance
        self.radius = self.pick(1, 1, 1, 2, 3)
        self.shape = tuple(max(n, 2 * self.radius + 1) for n in writer.new_shape(0.6))
        self.dtype = dtype
        self.fields = [
            writer.new_input(self.shape, self.dtype) for _ in range(self.pick(1, 2, 2, 3))
        ]
        self.coefficients = writer.new_input(self.shape, self.dtype)
        self.wraps = self.chance(0.35)

    def inner(self, name, offsets=None):
        offsets = offsets or [0] * len(self.shape)
        if self.wraps:
            for axis, offset in enumerate(offsets):
                name = f"np.roll({name}, {offset}, {axis})" if offset else name
            return name
        r = self.radius
        return f"{name}[{', '.join(f'{r + k}:{k - r or None}' for k in offsets)}]"

    def neighbour(self, name):
        offsets = [0] * len(self.shape)
        for _ in range(self.pick(1, 1, 1, 2)):
            axis = self.writer.random.randrange(len(offsets))
            offsets[axis] = self.writer.random.randint(-self.radius, self.radius)
        return self.inner(name, offsets)

    def change(self):
        source = self.pick(*self.fields)
        terms = [self.neighbour(source) for _ in range(self.pick(2, 3, 4, 6))]
        total = f"({' + '.join(terms)} - {len(terms)} * {self.inner(source)})"
        other = self.inner(self.pick(*self.fields))
        factor = self.pick("1", self.inner(self.coefficients), self.neighbour(self.coefficients))
        if self.dtype == "int32":
            return f"({total} * {factor} + {other}) % 7"
        extra = self.pick("0.01", f"0.01 * {other}", f"0.001 * {self.writer.counters[-1]}")
        return f"{self.pick('0.05', '0.02')} * {factor} * {total} - {extra}"

    def update(self):
        target = self.pick(*self.fields)
        if self.chance(0.2):
            held = self.writer.new_name("d")
            return [f"{held} = {self.change()}", f"{self.inner(target)} += {held}"]
        if self.chance(0.4):
            return [f"{self.inner(target)} += {self.change()}"]
        return [f"{self.inner(target)} = {self.inner(self.pick(*self.fields))} + {self.change()}"]

    def edge(self):
        name = self.pick(*self.fields)
        before = ":, " * self.writer.random.randrange(len(self.shape))
        edge, beside = self.pick((0, 1), (-1, -2), (0, -2), (-1, 1), (":2", "1:3"))
        source = f"{self.pick(name, name, *self.fields)}[{before}{beside}]"
        value = self.pick("0", "1", source, source, f"-{source}")
        if self.chance(0.15):
            middle = ", ".join(str(n // 2) for n in self.shape)
            return [self.pick(f"{name}[{middle}] += 1", f"{name}[{self.coefficients} > 1] = 0")]
        return [f"{name}[{before}{edge}] = {value}"]

    def body(self):
        lines = [line for _ in range(self.pick(1, 1, 2, 3)) for line in self.update()]
        lines += [line for _ in range(self.pick(0, 0, 1, 2, 4)) for line in self.edge()]
        if len(self.fields) > 1 and self.chance(0.4):
            lines += [f"{', '.join(self.fields)} = {', '.join(self.fields[1:] + self.fields[:1])}"]
        if self.chance(0.1):
            lines += [f"{self.writer.new_name('e')} = np.max(abs({self.fields[0]}))"]
        return lines
