"""A seeded generator of programs whose results NumPy fixes to the last bit.

Each statement is tried in NumPy as it is written, so the generator always knows every shape. Floats
are summed only after being rounded to small whole numbers, for which the order does not matter.
"""

import random
import re

import numpy as np
from differential.oracle import Program, run_numpy, same_values
from differential.random_stencils import Stencil

FLOATS = ["float32", "float32", "float64"]
INTEGERS = ["int32", "int64", "int64", "uint8", "int16", "uint32"]
SMALL_EXTENTS = [1, 2, 3, 3, 4, 5, 7, 8, 9, 12, 16, 17, 24, 33]
LARGE_EXTENTS = {1: [257, 1031, 4096, 70001], 2: [37, 64, 67, 131, 260], 3: [9, 16, 21, 35]}
STEP_COUNTS = [0, 1, 2, 4, 5, 7, 8, 13, 17, 18, 19, 24, 33]


def indented(lines):
    return [f"    {line}" for line in lines]


class Writer:
    def __init__(self, seed):
        self.random = random.Random(seed)
        self.suffix = f"_{seed}"
        self.lines = []
        self.inputs = {}
        self.variables = {}
        self.counters = []  # The variables of the loops around the statement being written.
        self.name_count = 0

    def pick(self, *choices):
        return self.random.choice(choices)

    def chance(self, probability):
        return self.random.random() < probability

    def new_name(self, letter):
        self.name_count += 1
        return f"{letter}{self.name_count}{self.suffix}"

    def names(self, kind=np.ndarray):
        return [n for n, v in self.variables.items() if self.suffix in n and isinstance(v, kind)]

    def any_array(self):
        name = self.pick(*[n for n in self.names() if self.variables[n].ndim > 0])
        return name, self.variables[name]

    def value_of(self, expression):
        with np.errstate(all="ignore"):
            return eval(expression, self.variables)

    def new_input(self, shape, dtype):
        name = self.new_name("a")
        source = np.random.default_rng(self.random.getrandbits(32))
        if dtype.startswith("float"):
            values = source.uniform(-2, 2, shape)
        else:
            values = source.integers(
                0 if dtype[0] in "ub" else -9, 2 if dtype == "bool" else 10, shape
            )
        self.inputs[name] = values.astype(dtype)
        self.variables[name] = self.inputs[name].copy()
        return name

    def new_shape(self, large_chance):
        rank = self.pick(1, 2, 2, 2, 3)
        extents = LARGE_EXTENTS[rank] if self.chance(large_chance) else SMALL_EXTENTS
        return tuple(self.pick(*extents) for _ in range(rank))

    # Expressions

    def position(self, count):
        """An index from 0 up to `count`, which may change from step to step."""
        if self.counters and self.chance(0.04):
            return f"np.argmax({self.any_array()[0]}) % {count}"
        if self.counters and self.chance(0.6):
            counter = self.pick(*self.counters)
            return self.pick(f"{counter} % {count}", f"(3 * {counter} + 1) % {count}")
        return str(self.random.randrange(count))

    def slice_of(self, extent, count):
        step = self.pick(1, 1, 1, 1, 1, -1, 2, -2, 3)
        step = step if (count - 1) * abs(step) < extent else 1
        span = (count - 1) * abs(step) + 1
        if span == extent and step == 1:
            return ":"
        if step > 0:
            start = self.position(extent - span + 1)
            return f"{start}:{start} + {span}:{step}"
        if span < extent and self.chance(0.5):
            stop = self.position(extent - span)
            return f"{stop} + {span}:{stop}:{step}"
        last = self.random.randrange(extent - span + 1)
        return f"{last + span - 1}:{last - 1 if last else ''}:{step}"

    def view_with_shape(self, shape):
        """A view of some array that broadcasts to the shape."""
        name, array = self.any_array()
        extents = list(array.shape)
        if array.ndim > 1 and self.chance(0.2):
            name, extents = f"{name}.T", extents[::-1]
        items = []
        for left, count in enumerate(shape):
            while len(extents) > len(shape) - left and self.chance(0.6):
                items.append(self.position(extents.pop(0)))
            fits = extents and extents[0] >= count and self.chance(0.93)
            items.append(self.slice_of(extents.pop(0), count) if fits else "None")
        items += [self.position(extent) for extent in extents]
        return f"{name}[{', '.join(items)}]"

    def window(self):
        """A view of any shape to write to."""
        name, array = self.any_array()
        items = [
            self.position(extent)
            if self.chance(0.2)
            else self.slice_of(extent, self.pick(extent, max(extent - 1, 1), (extent + 1) // 2))
            for extent in array.shape
        ]
        return f"{name}{'[' + ', '.join(items) + ']' if self.chance(0.9) else '[...]'}"

    def number(self):
        choices = ["2", "3", "1", "0.5", "0.1", "1.5", *self.names(np.number)]
        choices += [self.pick(c, f"({c} % 3)", f"(0.25 * {c})") for c in self.counters * 2]
        return self.pick(*choices)

    def operand(self, shape):
        whole = [name for name in self.names() if self.variables[name].shape == shape]
        if not whole or not shape or self.chance(0.5):
            return self.view_with_shape(shape)
        name = self.pick(*whole)
        if self.chance(0.2):
            return f"np.roll({name}, {self.pick(1, -1, 2, 5)}, {self.random.randrange(len(shape))})"
        return name

    def expression(self, shape, depth=2):
        if depth == 0 or self.chance(0.15):
            return self.operand(shape)
        a = self.expression(shape, depth - 1)
        b = self.number() if self.chance(0.3) else self.expression(shape, depth - 1)
        forms = [f"({a} + {b})", f"({a} - {b})", f"({b} - {a})", f"({a} * {b})"] * 2
        forms += [f"np.minimum({a}, {b})", f"np.maximum({a}, {b})", f"abs({a})", f"(-{a})"]
        forms += [f"np.where({self.condition(shape)}, {a}, {b})", f"({a} * ({a} > {b}))"]
        if self.value_of(a).dtype.kind == "f":
            forms += [f"({a} / (abs({b}) + 1))", f"np.sqrt(abs({a}))", f"np.floor({a})"]
            forms += [f"np.clip({a}, -1, 1) ** 2", f"np.clip({a}, -99, 99).astype(np.int32)"]
        else:
            forms += [f"({a} // 3)", f"({a} % 5)", f"({a} ^ 5)", f"({a} >> 1)", f"({a} // {b})"]
            forms += [f"{a}.astype(np.{self.pick(*FLOATS, *INTEGERS)})"]
        return self.pick(*forms)

    def condition(self, shape):
        other = self.pick("0", "1", self.operand(shape))
        return f"({self.operand(shape)} {self.pick('<', '>', '<=', '!=')} {other})"

    def summable(self, expression):
        if self.value_of(expression).dtype.kind != "f":
            return expression
        return f"np.rint(np.clip({expression}, -9, 9))"

    def reduction(self, expression, axis, keep=False):
        function = self.pick("sum", "sum", "sum", "max", "min", "argmax", "argmin", "any")
        if function == "sum":
            expression = self.summable(expression)
        if function.startswith("arg") and isinstance(axis, tuple):
            axis = axis[0]
        return f"np.{function}({expression}, axis={axis}, keepdims={keep})"

    def any_axis(self, rank):
        axes = self.random.sample(range(rank), self.random.randint(1, rank))
        return self.pick(None, tuple(axes), axes[0], axes[0], -1)

    def fitted(self, expression, dtype):
        """The expression as a value that may go into an array of that type, and stays small."""
        if self.value_of(expression).dtype.kind == "f":
            expression = f"np.clip({expression}, -3, 3)"
            if dtype.kind in "ub":
                # What NumPy makes of NaN or a negative number here depends on the processor.
                expression = f"np.fmax({expression}, 0)"
        return expression if dtype.kind == "f" else f"{expression}.astype(np.{dtype})"

    # Statements, each as a list of lines

    def bind_result(self):
        shape = self.value_of(self.window()).shape
        return [f"{self.new_name('b')} = {self.expression(shape, self.pick(1, 2, 3))} * 1"]

    def bind_view(self):
        return [f"{self.new_name('v')} = {self.window()}"]

    def rebind(self):
        name, array = self.any_array()
        value = self.fitted(self.expression(array.shape), array.dtype)
        return [f"{name} = {name} {self.pick('+', '-')} {value}"]

    def write(self):
        target = self.window()
        old = self.value_of(target)
        operator = self.pick("=", "=", "+=", "-=")
        if self.chance(0.25) and old.dtype.kind == "f":
            # A bare view, which may overlap the target. NumPy itself mishandles `=` here if the
            # two run along one axis at different strides.
            return [f"{target} {operator if old.ndim > 1 else '+='} {self.operand(old.shape)}"]
        return [f"{target} {operator} {self.fitted(self.expression(old.shape), old.dtype)}"]

    def write_masked(self):
        name, array = self.any_array()
        mask = f"({name} > {self.operand(array.shape)})"
        value = self.pick("1", f"{name}[{mask}] // 2", f"{name}[{mask}][::-1]")
        return [f"{name}[{mask}] {self.pick('=', '+=')} {value}"]

    def use_indices(self):
        name, array = self.any_array()
        axis = self.random.randrange(array.ndim)
        count = self.pick(1, 5, 40)
        indices = f"(np.arange({count}) * {self.pick(1, 3, 7)} + {self.position(9)})"
        indices = f"{indices} % {array.shape[axis]} - {self.pick(0, 1)}"
        picked = f"{name}[{':, ' * axis}{indices}]"
        value = self.fitted(self.expression(self.value_of(picked).shape, 1), array.dtype)
        forms = [f"{self.new_name('g')} = {picked} * 2", f"{picked} = {value}"]
        forms += [f"{picked} += {value}"]
        if array.dtype.kind == "i" and axis == 0:
            # NumPy 2.4 gets np.add.at wrong where it has to broadcast the values.
            forms += [f"np.add.at({name}, {indices}, {picked} * 0 + {value})"]
        return [self.pick(*forms)]

    def reduce(self):
        name, array = self.any_array()
        value = f"({name} + {self.expression(array.shape, 1)})"
        return [
            f"{self.new_name('r')} = {self.reduction(value, self.any_axis(array.ndim))}"
            for _ in range(self.pick(1, 1, 2, 3))
        ]

    def normalise(self):
        """Reductions that feed elementwise work and further reductions."""
        source, array = self.any_array()
        axis, lines = self.any_axis(array.ndim), []
        value = f"({source} * 1.0)"
        for _ in range(self.pick(1, 2, 3)):
            name = self.new_name("n")
            lines += [f"{name} = {value} - {self.reduction(value, axis, True)}"]
            value = name
            self.variables[name] = self.value_of(lines[-1].split(" = ")[1])
        return lines

    def pair_up(self):
        """A broadcast of all pairs, which is never to be stored."""
        rows, columns, depth = self.pick(3, 17, 33, 64), self.pick(2, 9, 33), self.pick(1, 3, 8)
        a, b = (self.new_input((n, depth), self.pick(*FLOATS)) for n in (rows, columns))
        gaps = f"({a}[:, None] - {b}[None])"
        sizes = f"np.rint({gaps} ** 2).sum(axis=2)"
        result = self.pick(
            self.reduction(sizes, self.pick(0, 1, None)),
            f"np.sum(np.rint({gaps}) * {sizes}[:, :, None], axis=1)",
            f"np.rint({a} * 3) @ np.rint({b} * 3).T",
            f"np.rint({a} * 3) @ np.rint({b}[0] * 3)",
        )
        return [f"{self.new_name('p')} = {result}"]

    def rearrange(self):
        name, array = self.any_array()
        axis = self.random.randrange(array.ndim)
        other = f"({name} + {self.expression(array.shape, 1)})"
        mode = self.pick("constant", "edge", "wrap", "reflect", "symmetric")
        result = self.pick(
            f"np.concatenate([{name}, {other}], axis={axis})",
            f"np.stack([{other}, {name}, {name} * 2], axis={self.pick(0, -1)})[..., ::2]",
            f"np.cumsum({self.summable(other)}, axis={axis})",
            f"np.sort({other}, axis={axis})",
            f"np.pad({other}, {self.pick(1, 2, (0, 3))}, '{mode}')",
            f"{other}.reshape({array.shape[::-1]}) * 2",
            f"{other}.T.ravel()[::2] + 1",
            f"np.repeat({other}, 2, axis={axis})",
            f"np.diff({other}, axis={axis}, prepend=1)",
            f"np.append({other}[{name} > 0], 1)",
        )
        return [f"{self.new_name('c')} = {result}"]

    def swap(self):
        name, array = self.any_array()
        alike = [n for n in self.names() if self.variables[n].shape == array.shape and n != name]
        alike = [n for n in alike if self.variables[n].dtype == array.dtype]
        names = [name, *self.random.sample(alike, min(len(alike), self.pick(1, 1, 2)))]
        return [f"{', '.join(names)} = {', '.join(names[1:] + names[:1])}"]

    def update_number(self):
        name = self.pick(*self.names(np.number))
        value = self.pick(self.number(), self.expression((), 1), f"{self.any_array()[0]}.max()")
        return [self.pick(f"{name} = {name} * 0.5 + {value}", f"{name} -= {value}")]

    def update_element(self):
        name, array = self.any_array()
        here, there = (", ".join(map(self.position, array.shape)) for _ in range(2))
        value = f"({name}[{there}] + {self.pick(self.number(), self.operand(()))})"
        return [f"{name}[{here}] {self.pick('=', '+=')} {self.fitted(value, array.dtype)}"]

    def element_loop(self):
        """Long enough for Gantry to move the elements to the host."""
        kinds = [self.update_element] * 5 + [self.update_number] * 2 + [self.branch, self.write]
        return self.looped(lambda: self.some_of(kinds), [20, 90, 150])

    def python_loop(self):
        """Python's own numbers, lists and functions, carried through a loop."""
        name, _ = self.any_array()
        number, kept, function = self.new_name("k"), self.new_name("l"), self.new_name("f")
        shifted = self.pick("x += by", "x[::2] -= by", "x = x + by")
        lines = [f"def {function}(x, by=1):", f"    {shifted}", "    return x"]
        lines += [f"{number}, {kept} = {self.pick(1, 2.0)}, [{name} * 1]"]

        def body():
            counter = self.counters[-1]
            return self.random.sample(
                [
                    f"{number} = ({number} * 3 + {counter}) % 7",
                    f"{name} = {function}({name}, {self.pick(number, f'{counter} % 2')})",
                    self.pick(f"{kept}.append({name} + {number})", f"{kept}[0] += {name}"),
                    f"{kept}[-1] = {function}({kept}[0] * 1) - {number}",
                    *self.update_element(),
                ],
                self.pick(2, 3, 4),
            )

        return [*lines, *self.looped(body), f"{self.new_name('b')} = np.array({kept}) + {number}"]

    def recording_loop(self):
        """Steps that append numbers and arrays to lists, which are then used."""
        numbers, arrays = self.new_name("l"), self.new_name("l")

        def body():
            name, array = self.any_array()
            number = self.pick(self.number(), self.operand(()), f"{name}.max()")
            row = self.pick(f"{name}.copy()", f"{name} + {self.number()}", name, f"{name}[0] * 2")
            lines = [f"{numbers}.append({number})"] * self.pick(1, 1, 2)
            lines += [f"{arrays}.append({row})", self.pick(f"{name} += 1", "pass")]
            lines += self.some_of([self.write, self.rebind, self.update_number])
            return self.random.sample(lines, len(lines))

        lines = [f"{numbers}, {arrays} = [], []", *self.looped(body, [5, 18, 33, 80])]
        lines += [self.pick(f"{arrays}[2] += {numbers}[-2] > 0", "pass")]
        return lines + [f"{self.new_name('b')} = np.array({kept})" for kept in (numbers, arrays)]

    def some_of(self, kinds):
        return [line for _ in range(self.pick(1, 2, 2, 3, 4)) for line in self.pick(*kinds)()]

    def branch(self):
        tests = [f"{self.any_array()[0]}.max() > {self.pick(0, 2, 5)}", self.condition(())]
        tests += [f"{c} % {self.pick(2, 3, 9)} == 0" for c in self.counters]
        tests += [f"{c} > {self.pick(3, 11)}" for c in self.counters]
        lines = [f"if {self.pick(*tests)}:", *indented(self.pick(self.write, self.rebind)())]
        if self.counters and self.chance(0.2):
            return [*lines, f"    {self.pick('break', 'continue')}"]
        return lines + (["else:", *indented(self.write())] if self.chance(0.5) else [])

    def looped(self, write_body, counts=STEP_COUNTS):
        counter, count = self.new_name("t"), self.pick(*counts)
        self.variables[counter] = 0
        self.counters.append(counter)
        body = indented(write_body())
        self.counters.pop()
        if self.chance(0.15):
            test = self.pick("True", f"np.any({self.any_array()[0]} < 2)")
            head = [f"{counter} = 0", f"while {counter} < {count} and {test}:"]
            return [*head, f"    {counter} += 1", *body]
        steps = self.pick(f"{count}", f"{count}", f"2, {2 * count + 2}, 2", f"{count}, 0, -1")
        return [f"for {counter} in range({steps}):", *body]

    def loop(self):
        kinds = [self.write] * 4 + [self.rebind] * 3 + [self.swap, self.update_number] * 2
        kinds += [self.branch, self.bind_result, self.bind_view, self.reduce, self.use_indices]
        kinds += [self.write_masked] + ([self.loop] if len(self.counters) < 1 else [])
        counts = STEP_COUNTS[:9] if self.counters else STEP_COUNTS
        return self.looped(lambda: self.some_of(kinds), counts)

    def pointwise_loop(self):
        shape, dtype = self.new_shape(0.3), self.pick(*FLOATS)
        x, y, count = (self.new_input(shape, t) for t in (dtype, dtype, self.pick(dtype, "int32")))
        live, fixed = self.new_name("m"), self.new_input(shape[self.pick(0, -1) :], dtype)

        def body():
            turned = f"np.where({live}, {x} * {x} - {y} * {y} + {fixed}, {x})"
            return [
                f"{live} = {x} * {x} + {y} * {y} < {self.pick('4', '3 + ' + self.number())}",
                f"{x}, {y} = {turned}, np.where({live}, 2 * {x} * {y} + 0.1, {y})",
                self.pick(
                    f"{count} += {live}", f"{count} = {count} + {live}", f"{y}[{live}] *= 0.9"
                ),
            ]

        return self.looped(body)

    def stencil_loop(self):
        return self.looped(
            Stencil(self, self.pick(*FLOATS, *FLOATS, "int32")).body, STEP_COUNTS[2:]
        )

    def add_statement(self):
        kinds = [self.bind_result, self.bind_view, self.rebind, self.write, self.write, self.write]
        kinds += [self.write_masked, self.use_indices, self.reduce, self.normalise, self.pair_up]
        kinds += [self.rearrange, self.swap, self.branch, self.pointwise_loop]
        kinds += [self.element_loop, self.python_loop, self.recording_loop]
        kinds += [self.loop, self.stencil_loop] * 3
        try:
            lines = self.pick(*kinds)()
            variables, _ = run_numpy("\n".join(self.lines + lines), self.inputs)
            sizes = [v.size for v in variables.values() if isinstance(v, np.ndarray)]
            if min(sizes) > 0 and max(sizes) < 300_000:
                self.lines += lines
        except (ArithmeticError, AttributeError, IndexError, NameError, TypeError, ValueError):
            self.counters = []
        self.variables, _ = run_numpy("\n".join(self.lines), self.inputs)

    def program(self):
        shape = self.new_shape(0.15)
        for _ in range(self.pick(2, 3, 4)):
            dtype = self.pick(*FLOATS, *FLOATS, *FLOATS, *INTEGERS, "bool")
            self.new_input(shape if self.chance(0.7) else self.new_shape(0.1), dtype)
        self.lines = [f"{self.new_name('s')} = np.{self.pick(*FLOATS)}(0.3)"]
        self.variables, _ = run_numpy(self.lines[0], self.inputs)
        for _ in range(self.random.randint(2, 7)):
            self.add_statement()
        text = "\n".join(self.lines)
        used = set(re.findall(r"\w+", text))
        names = [name for name in self.names(np.ndarray | np.generic) if name in used]
        # What is not an output may be fused away or overwritten, which takes other paths.
        outputs = [name for name in names if self.chance(0.75)] or names
        inputs = {name: value for name, value in self.inputs.items() if name in used}
        return Program(text, outputs, inputs, same_values)


def random_program(seed):
    return Writer(seed).program()
