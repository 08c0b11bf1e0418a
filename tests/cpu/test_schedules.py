"""Programs that reach the compiler's special schedules, which small random kernels seldom do."""

import numpy as np
import pytest

random = np.random.default_rng(2)


def check(gantry, expressions, **inputs):
    program = "\n".join(f"y{at} = {each}" for at, each in enumerate(expressions))
    result = gantry.run(program, inputs, [f"y{at}" for at in range(len(expressions))])
    for at, each in enumerate(expressions):
        wanted = eval(each, {"np": np}, inputs)
        np.testing.assert_array_equal(result[f"y{at}"], wanted, each, strict=True)


@pytest.mark.parametrize("function", ["any", "all"])
def test_one_element_settles_any_and_all_wherever_it_lies(gantry, function):
    m = np.eye(419, 419, 2, bool) ^ (function == "all")
    lone = np.full(m.size, function == "all")
    lone[-2] ^= True
    for each in ("m, axis=0", "m, axis=1", "m[:, ::2], axis=1", "m", "lone", "lone[:-2]"):
        check(gantry, [f"np.{function}({each})"], m=m, lone=lone)


@pytest.mark.parametrize("dtype", ["i1", "u1", "i2"])
@pytest.mark.parametrize("axis", [None, 0, 1])
def test_reductions_of_short_integers(gantry, dtype, axis):
    x = (random.standard_normal((333, 1003)) * 20 - 40).astype("i8").astype(dtype)
    reductions = [f"x.min({axis})", f"x.max({axis})", f"x.sum({axis}, dtype=x.dtype)"]
    check(gantry, reductions, x=x)


@pytest.mark.parametrize("dtype", ["u1", "f4", "f8"])
@pytest.mark.parametrize("length", [2, 3, 4])
def test_a_short_last_axis(gantry, dtype, length):
    x = random.integers(0, 9, (41, 1003, length)).astype(dtype)
    ramp = "np.arange(x.shape[2]).astype(x.dtype)"
    for each in (f"x * x[..., :1] + {ramp}", "x[..., ::-1] + 1", "x.transpose(1, 0, 2) + 1"):
        check(gantry, [each], x=x)


def test_float32_powers_have_the_special_values_of_c(gantry):
    sizes = np.float32([0, 1e-45, 0.25, 0.5, 1, 2, 3, 2**24 - 1, 2**24, 3e38, np.inf, np.nan])
    x = np.concatenate([sizes, -sizes])
    got = gantry.run("y = x[:, None] ** x", {"x": x}, ["y"])["y"]
    with np.errstate(all="ignore"):
        wanted = (x[:, None].astype("f8") ** x).astype("f4")
    np.testing.assert_allclose(got, wanted, rtol=3e-7)
    assert np.array_equal(np.signbit(got[wanted == 0]), np.signbit(wanted[wanted == 0]))
