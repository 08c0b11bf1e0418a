"""Python's own numbers, built-ins and text, which must print as they do in Python."""

import itertools

import pytest
from differential.cases import INPUTS, inputs_of, lines_of
from differential.oracle import TARGETS, run_gantry, run_numpy

NUMBERS = ["True", "0", "7", "-3", "2**62", "-2**63", "2**63 + 9", "0.1", "-2.5", "1e300", "(1-2j)"]
OPERATORS = "+ - * / // % ** & | ^ << >> == != < <= > >=".split()
FORMATS = [
    "5",
    "<6",
    "*^9",
    "+",
    " ",
    "08.2f",
    ".3e",
    "G",
    ".0f",
    ",",
    "012,.1f",
    ".1%",
    ".3",
    ".1",
]
FORMATS += ["d", "+05d", "#x", "#010b", "X", "_", "=+8", "10.4g", ">7s", ".2s"]

PRINTED = {
    "built-ins": """
        len("añb"), len([1, 2]), len(range(2, 9, 3)), abs(-3), abs(-0.0), abs(3 + 4j), abs(v[0])
        int(-2.7), int(True), float(3), float("inf"), bool(0.0), bool([0]), complex(1, 2), int(v[3])
        min(2, 1.0), max(1, 1.0), max([3, 9, 2]), min(v), max(v[0], v[1]), max(w[0], 9), min(k)
        round(2.5), round(-3.5), round(2.675, 2)
        round(1250, -2), round(1e3 / 3, -1), round(v[0], 3)
        sum([1, 2.5]), sum(ints), sum((), 3), any([0, 2]), all([]), divmod(-7, 2), pow(2, -1)
        list(zip([1, 2], v)), list(zip(m[:2], range(2), strict=True))
        list(enumerate((5, 6), 1)), tuple(reversed(range(3))), list(range(5, 0, -2)), range(3)
        (1, 2) + (3,), [0] * 3, 2 * (1,), "ab" * 2 + "c"
        [1] * k.max(), (1, 2) < (1, 3), [1] == (1,)
        3 in (1, 3), 4 not in range(4), "a" in "cab", 99 in ints, None is None, v is not None
        m.shape == (4, 6), m.dtype == np.float64, f.dtype != "float32", ints.dtype == int, 1 == "1"
        m.dtype, [f.dtype], np.float32, float, z.dtype.kind, f.dtype.type(2), np.dtype("i2").name
        (1 + 2j).real, (3).imag, (1 + 2j).conjugate(), not 0, -True, ~5, +True, -(0j), __name__
        ints[0].tolist(), z[0, 0].item(), f[:2, :2].tolist(), str(1.0), repr("a'b\\n"), v[slice(2)]
    """,
    "math": """
        math.pi, math.e, math.tau, math.inf, math.nan, math.sqrt(2), math.exp(1), math.log(8, 2)
        math.floor(-2.5), math.ceil(2.1), math.trunc(-2.9), math.floor(2**62 + 1), math.fabs(-1)
        math.sin(1), math.atan2(1, -1), math.hypot(3, 4), math.radians(30), math.degrees(1)
        math.isnan(1), math.isinf(-math.inf), math.isfinite(v[0]), math.factorial(20), math.gamma(5)
        math.isqrt(0xFFFFFFFFFFFFFFFF), math.isqrt(15), math.erf(0.5)
        math.log10(1000), math.pow(2, 3)
    """,
    "arrays": "\n".join(f"{name}, [{name}]" for name in INPUTS)
    + """
        m * 1e9, m * 1e-6, f * 1e6, np.round(m, 2), np.array([0.0, -0.0]), np.array([np.nan, 1])
        np.array([1e100, 1e-5, np.inf]), np.array([1e-5, 1], np.float32), z * 1e-7, v[:0]
        np.arange(2000), np.zeros((11, 10, 10), np.int8), [np.ones((2, 1, 2))], [k[:0]]
        v[0], w[0], k[0], z[0, 0], mask[0, 0], [v[0], w[0], k[0], z[0, 0], mask[0, 0], uint8s[1]]
        np.float32(1e6), np.float32(1e-4), np.float64(1e16), np.complex64(0.1j), [np.complex64(1j)]
    """,
    "formats": """
        f"{v[0]} {w[0]} {w[0]!s} {k[0]:>4} {one:.2f} {v} {mask[0, 0]} {None} {(1, 'a')} {'a'!r}"
        f"{1 / 3:{4 + 4}.{2}f} {k[0] = } {z[0, 0]:.2f} {np.nan:+.1f} {-np.inf:6} {1e16} {1e-5}"
        "%d|%5.2f|%-5s|%+e|%%|%03d|%x|%r" % (2.9, v[0], "a", 1e5, -4, 255, "b"), "%s" % [1]
        "{} {:.1f} {{}}".format(1, 2), "{1}{0:>3}".format("a", "b"), format(0.5, ".0%")
        1, 2, sep="-", end="!\\n", flush=True
    """,
}


def assert_prints_alike(lines):
    text = "\n".join(f"print({line})" for line in lines)
    process, _ = run_gantry(text, inputs_of(text), [], TARGETS["cpu"])
    assert process.returncode == 0, process.stderr
    assert process.stdout.split("\n") == run_numpy(text, inputs_of(text))[1].split("\n")


def value_in_python(expression):
    try:
        return eval(expression)
    except (ArithmeticError, TypeError, ValueError):
        return None


@pytest.mark.parametrize("topic", PRINTED)
def test_prints(topic):
    assert_prints_alike(lines_of(PRINTED[topic]))


def test_arithmetic():
    cases = []
    for a, operator, b in itertools.product(NUMBERS, OPERATORS, NUMBERS):
        if operator in ("**", "<<") and "**" in b:
            continue
        value = value_in_python(f"({a}) {operator} ({b})")
        is_too_large = isinstance(value, int) and not -(2**63) <= value < 2**64
        if value is not None and not is_too_large and not (operator == "**" and "j" in str(value)):
            cases.append(f"({a}) {operator} ({b})")
    cases += ["(1-2j) ** 3", "(1-2j) ** -2", "(-8) ** 0.5", "2 ** 1j"]
    assert_prints_alike([f"{case!r}, {case}" for case in cases])


def test_format_specifications():
    values = ["0", "-1234567", "True", "0.0", "-1234.5678", "1e-7", "100.0", "2.5e22", "'añbc'"]
    cases = [f"format({value}, {spec!r})" for value in values for spec in FORMATS]
    assert_prints_alike([f"{case!r}, {case}" for case in cases if value_in_python(case)])
