"""Loops over single elements, which the host computes without the graph."""

import itertools
import re

import numpy as np
import pytest
from differential.cases import DTYPES, inputs_of, serials
from differential.oracle import (
    ROOT,
    Program,
    assert_agree,
    few_ulps,
    reordered,
    run_numpy,
    same_bits,
    same_values,
)

REAL, FLOAT, COMPLEX = DTYPES[:-2], DTYPES[-4:-2], DTYPES[-2:]
OPERATORS = "+ - * / // % & | ^ << >> == != < <= > >=".split()
PYTHON_NUMBERS = ["True", "0", "3", "-7", "2**40", "2**53 + 1", "2**63", "0.1", "-0.0", "1e300"]
# Long enough that what follows in the same outer loop runs on the host.
WARM_UP = "for _ in range(600):\n        w = 0"

pytestmark = pytest.mark.on("cpu")


def over_pairs(expression, first, second, agrees):
    """A program that collects the expression for each `a` and `b`; None if NumPy rejects any."""
    name = f"r{next(serials)}"
    text = (
        f"{name} = []\nfor _ in [0]:\n    {WARM_UP}\n    for a in {first}:\n"
        f"        for b in {second}:\n            {name}.append({expression})\n"
        f"{name} = np.array({name})"
    )
    try:
        run_numpy(text, inputs_of(text))
    except (ArithmeticError, TypeError, ValueError):
        return None
    return Program(text, [name], inputs_of(text), agrees)


def check_pairs(expressions, operands, agrees, target):
    cases = itertools.product(expressions, operands)
    programs = [over_pairs(expression, *pair, agrees) for expression, pair in cases]
    assert sum(map(bool, programs)) > len(programs) / 3
    assert_agree([program for program in programs if program], target)


def test_operators_on_numpy_scalars(target):
    mixed = [("int8", "uint8"), ("int64", "uint64"), ("int64", "float64"), ("int16", "float32")]
    operands = [(f"{a}s", f"{b}s") for a, b in [*zip(REAL, REAL, strict=True), *mixed]]
    check_pairs([f"a {op} b" for op in OPERATORS], operands, same_bits, target)


def test_python_numbers_take_the_type_of_a_numpy_scalar(target):
    types = ["bools", "uint8s", "int32s", "int64s", "float32s", "float64s"]
    operands = [(each, f"[{number}]") for each in types for number in PYTHON_NUMBERS]
    expressions = ["a + b", "b * a", "a / b", "b // a", "a % b", "a < b", "b == a"]
    check_pairs(expressions, operands, same_bits, target)


def test_operators_on_python_numbers(target):
    integers = "[-(2**31), -9, -1, 1, 2, 7, 2**31 - 1, 2**31]"
    wide = "[-(2**53) - 1, -(2**53), 3, 2**53, 2**53 + 1]"
    operands = [(integers, integers), (integers, "[0.5, -3.0]"), ("[2.0**53, 0.1]", wide)]
    exact = [op for op in OPERATORS if op not in ("<<", ">>")]
    check_pairs([f"a {op} b" for op in exact], operands, same_bits, target)
    others = [f"a {op} b" for op in exact if op != "*"]
    check_pairs(others, [(wide, wide)], same_bits, target)


def test_functions_and_conversions(target):
    exact = """-a; ~a; not a; abs(a); bool(a); float(a); np.float32(a); np.sqrt(a); np.floor(a)
        min(a, b); max(b, a, b); a if a > b else b; a and b; a < b <= a + a
        np.logical_and(a, 2j); a + len(v)"""
    alike = [(f"{each}s", f"{each}s[:4]") for each in ["int16", "uint64", *FLOAT]]
    check_pairs([each.strip() for each in re.split("[;\n]", exact)], alike, same_values, target)
    rounded = ["np.exp(a)", "np.arctan2(a, b)", "a ** 2", "a ** 3", "abs(a) ** 0.7", "2.0 ** b"]
    check_pairs(rounded, alike, few_ulps, target)


def test_complex_scalars(target):
    operands = [(f"{each}s[::3]", other) for each in COMPLEX for other in ("v", "[2, 1 - 3j]")]
    expressions = ["a + b", "a * b", "a / b", "np.exp(a)", "abs(a)", "a ** 2", "a == b", "2j * b"]
    check_pairs(expressions, operands, few_ulps, target)


def test_stored_elements_are_converted(target):
    programs = []
    for into, source in itertools.product(DTYPES, ["k", "abs(v) * 9", "mask[0]", "[1, 2.5, True]"]):
        name = f"r{next(serials)}"
        text = (
            f"{name}, values = np.zeros(200, np.{into}), {source}\nfor i in range(200):\n"
            f"    {name}[-1 - i] = abs(values[i % len(values)])"
        )
        programs.append(Program(text, [name], inputs_of(text)))
    assert_agree(programs, target)


@pytest.mark.parametrize(
    "path", sorted((ROOT / "bench/loops").glob("*.py")), ids=lambda path: path.stem
)
def test_the_benchmark_loops(path, target):
    names = re.findall(r"^def (\w+)\(n\)", path.read_text(), re.MULTILINE)
    calls = "".join(f"out_{name} = {name}(60)\n" for name in names)
    outputs = [f"out_{name}" for name in names]
    assert_agree([Program(path.read_text() + calls, outputs, {}, reordered)], target)


@pytest.mark.parametrize(
    ("statement", "column", "problem"),
    [
        ("x[i] = x[i + 1]", 13, "index 900 is out of range"),
        ("y = 1 // (899 - i)", 11, "division by zero"),
        ("x[i] = x[0] + i // 3", 17, "128 does not fit in int8"),
        ("x[i] = i", 6, "128 does not fit in int8"),
    ],
)
@pytest.mark.usefixtures("target")
def test_an_error_on_the_host_has_its_place(gantry, statement, column, problem):
    program = f"x = np.zeros(900, np.int8)\nfor i in range(900):\n    {statement}"
    stderr = gantry.run(program, outputs=["x"], code=2).stderr
    assert problem in stderr
    assert f":3:{column}:" in stderr


@pytest.mark.usefixtures("target")
def test_single_draws_are_the_first_elements_of_whole_ones(gantry):
    program = """
        one, many = np.random.default_rng(5), np.random.default_rng(5)
        singly, first = [], []
        for _ in range(200):
            singly.extend([one.random(), one.integers(9), one.uniform(2, 3), one.normal()])
            first.extend([many.random(2)[0], many.integers(9, size=2)[0]])
            first.extend([many.uniform(2, 3, 2)[0], many.normal(size=2)[0]])
    """
    result = gantry.run(program, outputs=["singly", "first"])
    np.testing.assert_allclose(result["singly"], result["first"], rtol=1e-13, atol=1e-15)


@pytest.mark.parametrize("wrap", ["[a]", "(a, 1)", "slice(a)", "zip([a])"])
@pytest.mark.usefixtures("target")
def test_values_may_nest_deeper_than_the_stack(gantry, wrap):
    program = f"a = []\nfor i in range(300_000):\n    a = {wrap}\nb = []\nb.append(b)\nout = i"
    assert gantry.run(program, outputs=["out"])["out"] == 299_999


def test_functions_of_elements_keep_their_own_variables(target):
    text = """\
scale = 3
def scaled(value):
    return value * scale
def folded(value, most=4):
    scale = most
    value = scaled(value) - scale
    if value > most:
        value %= most
    elif value < -9:
        seen.append(value)
        return
    return value
seen, out = [], []
for i in range(300):
    value = folded(k[i % 9]) or folded(i, 7)
    out.append(value + scale)"""
    assert_agree([Program(text, ["out", "seen"], inputs_of(text))], target)


@pytest.mark.usefixtures("target")
def test_calls_nest_only_so_deep(gantry):
    chain = "".join(f"def f{i}(a):\n    return f{i + 1}(a) + 1\n" for i in range(5000))
    stderr = gantry.run(f"{chain}def f5000(a):\n    return a\nf0(1)", code=2).stderr
    assert "calls may nest 100 deep" in stderr
