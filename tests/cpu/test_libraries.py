"""The CPU plugin's own library calls, at sizes that reach each of their paths."""

import numpy as np
import pytest

random = np.random.default_rng(1)


def check(gantry, expression, tolerance, **inputs):
    """Holds one thread against NumPy, and five against one."""
    one, five = (
        gantry.run(
            f"y = {expression}",
            inputs,
            ["y"],
            devices=[{"plugin": "cpu", "options": {"threads": threads}}],
        )["y"]
        for threads in (1, 5)
    )
    assert one.tobytes() == five.tobytes()
    wanted = eval(expression, {"np": np}, inputs)
    assert (one.dtype, one.shape) == (wanted.dtype, wanted.shape)
    if tolerance == 0:
        assert one.tobytes() == wanted.tobytes()
    else:
        assert np.abs(one - wanted).max() <= tolerance * np.abs(wanted).max()
    return one


@pytest.mark.parametrize(
    ("expression", "left", "right"),
    [
        ("a @ b", (203, 531), (531, 307)),
        ("a.T @ b.T", (300, 101), (270, 300)),
        ("a.T @ b", (20011, 13), (20011, 19)),
        ("a @ b", (50, 7, 9), (9, 33)),
        ("a @ b", (301, 2500), (2500, 270)),
        ("a @ a.T", (601, 290), (1,)),
        ("a.T @ a", (4500, 130), (1,)),
        ("a[:-1] @ a[1:].T", (200, 100), (1,)),
    ],
)
@pytest.mark.parametrize(("dtype", "tolerance"), [("f4", 1e-5), ("f8", 1e-13)])
def test_matmul(gantry, expression, left, right, dtype, tolerance):
    a, b = (random.standard_normal(shape, dtype) for shape in (left, right))
    check(gantry, expression, tolerance, a=a, b=b)


@pytest.mark.parametrize(
    "shape",
    [
        (1, 1),
        (3, 2),
        (9, 1260),
        (17, 1009),
        (202, 22),
        (1, 4096),
        (2, 3 * 5 * 7 * 29),
        (1, 70 * 1031),
    ],
)
@pytest.mark.parametrize(("dtype", "tolerance"), [("f4", 2e-6), ("f8", 1e-14)])
def test_fft(gantry, shape, dtype, tolerance):
    x = random.standard_normal(shape, dtype)
    transforms = [
        "np.fft.fft2(x + 1j * x[::-1, ::-1])",
        "np.fft.ifft2(x) * x.size",
        "np.fft.rfft2(x)",
        "np.fft.irfft2(x * (1 + 2j), x.shape) * x.size",
    ]
    joined = ", ".join(f"({each}).ravel()" for each in transforms)
    check(gantry, f"np.concatenate([{joined}])", tolerance, x=x)


def with_special_values(count):
    keys = random.standard_normal(count)
    keys[::7] = random.choice([0.0, -0.0, np.nan, -np.nan, np.inf, -np.inf], len(keys[::7]))
    return keys


KEYS = {
    "normal": lambda count: random.standard_normal(count, "f4"),
    "special": with_special_values,
    "descending": lambda count: -np.arange(count),
    "few": lambda count: random.integers(-2, 2, count, "i4"),
    "clustered": lambda count: (
        random.integers(0, 99, count, "u8") << random.choice(np.uint64([0, 20, 57]), count)
    ),
}


@pytest.mark.parametrize("keys", KEYS)
@pytest.mark.parametrize("shape", [(40, 777), (2, 100_003)])
@pytest.mark.parametrize("function", ["sort", "argsort"])
def test_sort(gantry, keys, shape, function):
    x = KEYS[keys](shape[0] * shape[1]).reshape(shape)
    check(gantry, f'np.{function}(x, kind="stable")', 0, x=x)


def test_a_running_sum_of_positive_numbers_never_falls(gantry):
    x = random.random(300_007) ** 60
    assert (np.diff(check(gantry, "np.cumsum(x)", 1e-12, x=x)) >= 0).all()


@pytest.mark.parametrize("function", ["minimum", "maximum"])
@pytest.mark.parametrize("dtype", ["i4", "u4", "i8", "u8", "f4", "f8"])
def test_running_extremes(gantry, function, dtype):
    x = random.standard_normal(60_000).cumsum().astype("i8").astype(dtype)
    if x.dtype.kind == "f":
        x[50_000] = np.nan
    shapes = ("-1", "(300, -1)", "(-1, 1)")
    scans = ", ".join(f"np.{function}.accumulate(x.reshape({each})).ravel()" for each in shapes)
    check(gantry, f"np.concatenate([{scans}])", 0, x=x)


@pytest.mark.parametrize("share", [0, 1e-4, 0.5, 1])
def test_nonzero(gantry, share):
    m = random.random((301, 703)) < share
    check(gantry, "np.concatenate([np.flatnonzero(m), np.nonzero(m.T[::2])[1]])", 0, m=m)


@pytest.mark.parametrize("dtype", ["?", "i2", "f4", "c16"])
def test_the_last_of_repeated_indices_wins(gantry, dtype):
    program = """
before = x.copy()
x[::-1, 1:][i, j] = y
for step in range(6):
    x[i, j] = x[j, i][0]
x[i, j] = x.flatten()[:5000]
"""
    x, y = (random.integers(0, 5, shape).astype(dtype) for shape in [(90, 90), (2, 5000)])
    i, j = random.integers(-89, 89, (2, 2, 5000))
    inputs = {"x": x, "y": y, "i": i, "j": j}
    result = gantry.run(program, inputs, ["x", "before"])
    exec(program, inputs)
    assert np.array_equal(result["x"], x)
    assert np.array_equal(result["before"], inputs["before"])


def test_running_sums_down_wide_columns(gantry):
    check(gantry, "np.cumsum(x, axis=1)", 0, x=random.random((3, 50, 2500)))
