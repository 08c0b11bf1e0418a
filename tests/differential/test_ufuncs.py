"""Every ufunc on the special values of every type."""

import itertools

import numpy as np
import pytest
from differential.cases import DTYPES, check, check_or_refuse, lines_of
from differential.oracle import few_ulps, run_gantry, same_bits, same_values

REAL, FLOAT, COMPLEX = DTYPES[:-2], DTYPES[-4:-2], DTYPES[-2:]
EXACT_UNARY = """positive negative square reciprocal conj sign abs fabs floor ceil trunc rint isnan
    isinf isfinite signbit logical_not invert sqrt radians degrees round real imag""".split()
ROUNDED_UNARY = """exp expm1 log log1p log2 log10 sin cos tan arcsin arccos arctan sinh cosh tanh
    arcsinh arccosh arctanh""".split()
COMPARISONS = "equal not_equal less less_equal greater greater_equal".split()
EXACT_BINARY = """add subtract multiply divide floor_divide remainder fmod logical_and logical_or
    logical_xor bitwise_and bitwise_or bitwise_xor left_shift right_shift copysign""".split()
EXTREMES = "minimum maximum fmin fmax".split()

pytestmark = pytest.mark.on("cpu", "interpreter", "cuda", "opencl:gpu")
also_on_pocl = pytest.mark.on("cpu", "interpreter", "cuda", "opencl:gpu", "opencl:cpu")


def pairs(functions, dtypes):
    return [f"np.{f}({a}s[:, None], {b}s)" for a, b in dtypes for f in functions]


def alike(dtypes):
    return list(zip(dtypes, dtypes, strict=True))


def test_exact_functions_of_one(target):
    check_or_refuse([f"np.{f}({t}s)" for t in REAL for f in EXACT_UNARY], same_bits, target)


def test_rounded_functions_of_one(target):
    functions = [f"np.{f}" for f in [*ROUNDED_UNARY, "exp2", "cbrt", "angle"]]
    check([f"{f}({t}s)" for t in ["int16", "uint32", *FLOAT] for f in functions], few_ulps, target)


@pytest.mark.parametrize("dtype", FLOAT)
def test_exp2_and_cbrt_over_the_whole_range(dtype, target):
    limits = np.finfo(dtype)
    least = limits.minexp - limits.nmant
    exponents = f"np.linspace({least}, {limits.maxexp + 1}, 200_001).astype(np.{dtype})"
    sizes = f"(2.0 ** np.arange({least}, {limits.maxexp}.0)).astype(np.{dtype})[:, None]"
    fractions = f"np.linspace(-1.999, 1.999, 301).astype(np.{dtype})"
    check([f"np.exp2({exponents})", f"np.cbrt({sizes} * {fractions})"], few_ulps, target)


@pytest.mark.parametrize("dtype", FLOAT)
def test_exp2_and_cbrt_are_exact_where_they_can_be(dtype, target):
    wholes = np.arange(-140, 120)
    program = "powers, roots = np.exp2(x), np.cbrt(x * x * x)"
    _, results = run_gantry(program, {"x": wholes.astype(dtype)}, ["powers", "roots"], target)
    assert np.array_equal(results["powers"], np.ldexp(1.0, wholes))
    assert np.array_equal(results["roots"], wholes)


def test_error_functions(target):
    pytest.importorskip("scipy")
    cases = [f"{f}({t}_table)" for t in ["int32", *FLOAT] for f in ("erf", "erfc")]
    check([*cases, "erf(float32s)", "erf(float64s)", "erfc(v)"], few_ulps, target)


def test_exact_functions_of_two(target):
    check_or_refuse(pairs(EXACT_BINARY + COMPARISONS, alike(REAL)), same_bits, target)
    check(pairs(["nextafter"], alike(FLOAT)), same_bits, target)
    check(pairs(EXTREMES, alike(REAL)), same_values, target)


def test_rounded_functions_of_two(target):
    check(pairs(["power", "arctan2", "hypot"], alike(FLOAT)), few_ulps, target)
    check([f"np.logaddexp(abs({t}s)[:, None], {t}s)" for t in FLOAT], few_ulps, target)


def test_powers(target):
    check([f"{t}s ** {n}" for t in FLOAT for n in (0, 1, 2, -1, 0.5, 2.0)], same_bits, target)
    exponents = (3, 4, 5, -2, -3, 1.5, -0.5, -1.5, 0.3)
    check([f"{t}s ** {n}" for t in FLOAT for n in exponents], few_ulps, target)
    cases = [f"{t}s ** {n}" for t in REAL[:-2] for n in (0, 1, 2, 3, 41)]
    cases += [f"{t}s[:, None] ** {t}s[{t}s >= 0]" for t in ("int8", "int64", "uint32")]
    cases += [f"({n}) ** {t}s[{t}s >= 0]" for t in ("int8", "int64") for n in (0, 1, -1, 2, 3, 10)]
    check(cases, same_bits, target)


def test_division_by_constants(target):
    cases = itertools.product(REAL, ("//", "%"), (1, 2, 3, 64, 0, -1, -4))
    check_or_refuse([f"{t}s {op} {n}" for t, op, n in cases], same_bits, target)


@pytest.mark.on("cpu")
def test_promotion(target):
    mixed = list(itertools.permutations(DTYPES, 2))
    check([f"{a}_table + {b}_table" for a, b in mixed], same_bits, target)
    mixed = list(itertools.permutations(REAL, 2))
    check(pairs(["less", "equal"], mixed), same_bits, target)
    cases = [f"np.{f}({a}_table, {b}_table)" for a, b in mixed for f in ("divide", "copysign")]
    check(cases, same_bits, target)


@pytest.mark.on("cpu")
def test_python_numbers_are_weak(target):
    numbers = ["True", "3", "-3", "300", "2**63", "0.1", "2j", "np.float64(2)", "np.int8(3)"]
    forms = ["{}_table + {}", "{}_table == {}", "{}_table < {}", "np.clip({}_table, 1, {})"]
    cases = [form.format(t, n) for t in DTYPES[1:] for n in numbers for form in forms]
    cases += [form.format("bool", n) for n in numbers if n != "2**63" for form in forms]
    cases += [f"{t}_table / {n}" for t in REAL for n in numbers[:6]]
    check_or_refuse(cases, same_values, target)


def test_conversions(target):
    cases = [f"{a}_table.astype('{b}')" for a in DTYPES for b in DTYPES]
    cases += [f"{a}s.astype(np.{b})" for a in REAL[:-2] for b in DTYPES]
    cases += [f"{a}s.astype(np.{b})" for a in FLOAT for b in ["bool", "int32", "int64", *FLOAT]]
    check(cases, same_bits, target)


def test_complex_functions(target):
    names = [*ROUNDED_UNARY, *EXACT_UNARY, "angle"]
    check_or_refuse([f"np.{f}({t}s)" for t in COMPLEX for f in names], few_ulps, target)
    names = ["add", "subtract", "multiply", "divide", *COMPARISONS, *EXTREMES[:2]]
    check(pairs(names, alike(COMPLEX)), few_ulps, target)
    cases = [f"{t}s ** {n}" for t in COMPLEX for n in (0, 1, 2, 3, -1, -2, 0.5, 1.3, 0.5j)]
    check(cases, few_ulps, target)


@pytest.mark.on("cpu")
def test_complex_infinities_and_nan(target):
    names = [*ROUNDED_UNARY, "sqrt", "abs", "sign", "isnan", "isinf", "isfinite"]
    check([f"np.{f}({t}_edges)" for t in COMPLEX for f in names], few_ulps, target)


@also_on_pocl
def test_formulas_with_care_for_edges(target):
    table = """
        x = int32s[:, None]; np.stack([x // int32s, x % int32s, x << int32s, x >> int32s])
        x = float64s[:, None]; np.stack([x // float64s, x % float64s, np.nextafter(x, float64s)])
        x = float32s[:, None]; np.stack([x / float32s, x * float32s + x, np.copysign(x, float32s)])
        int64s[:, None] < uint64s
    """
    check(lines_of(table), same_bits, target)
