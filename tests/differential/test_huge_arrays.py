"""Arrays of more than 2^31 elements, whose positions do not fit in 32 bits.

The programs make their own data, and the right answers follow from its period, so that neither
NumPy nor the disk has to hold such an array.
"""

import numpy as np
import pytest

pytestmark = pytest.mark.slow

PERIOD = 101
ROWS, COLUMNS = 21_001, 1013 * PERIOD
COUNT = ROWS * COLUMNS
PLACES = np.array([0, 2**31 - 1, 2**31, 2**31 + 12_345, COUNT - 1])
assert PLACES[-2] < COUNT

# Looking at one element makes Gantry store the array, where it would otherwise fuse it away.
STORED = """
def stored(array):
    assert array.ravel()[-1] < 127
    return array
x = stored(np.tile(np.arange(period).astype(np.int8), count // period))
"""


@pytest.fixture
def run(gantry, device):
    if device == "opencl:cpu":
        pytest.skip("PoCL's largest buffer is a small part of the memory")

    def run(program, *outputs):
        params = {"count": COUNT, "rows": ROWS, "period": PERIOD}
        return gantry.run(
            STORED + program, {"places": PLACES}, outputs, params=params, devices=[device]
        )

    return run


def test_elementwise(run):
    result = run("y = stored(x[::-1] - x); some = y[places]; last = y[-3:].copy()", "some", "last")
    assert result["some"].tolist() == (PERIOD - 1 - 2 * (PLACES % PERIOD)).tolist()
    assert result["last"].tolist() == [-96, -98, -100]


def test_reductions(run):
    program = "total = x.sum(); grid = x.reshape(rows, -1); down = grid.sum(0); along = grid.sum(1)"
    result = run(program, "total", "down", "along")
    assert result["total"] == COUNT * (PERIOD - 1) // 2
    assert np.array_equal(result["down"], np.arange(COLUMNS) % PERIOD * ROWS)
    assert np.array_equal(result["along"], np.full(ROWS, COLUMNS * (PERIOD - 1) // 2))


def test_positions_of_extremes(run):
    program = "x[-5] = 120; x[2**31 + 7] = -3; most = stored(x).argmax(); least = x.argmin()"
    result = run(program, "most", "least")
    assert (result["most"], result["least"]) == (COUNT - 5, 2**31 + 7)


def test_running_sum(run):
    result = run("some = np.cumsum(x, dtype=np.int8)[places]", "some")
    periods, rest = np.divmod(PLACES, PERIOD)
    sums = periods * (PERIOD * (PERIOD - 1) // 2) + rest * (rest + 1) // 2
    assert np.array_equal(result["some"], sums.astype(np.int8))


def test_index_arrays(run):
    program = "before = x[places]; x[places] = -1; after = stored(x)[2**31 - 2 :][:4].copy()"
    result = run(program, "before", "after")
    assert np.array_equal(result["before"], PLACES % PERIOD)
    assert result["after"].tolist() == [(2**31 - 2) % PERIOD, -1, -1, (2**31 + 1) % PERIOD]


def test_masks(run):
    result = run("x[places] = -1; found = np.flatnonzero(stored(x) < 0)", "found")
    assert np.array_equal(result["found"], PLACES)


def test_stencil(run):
    steps = """
u = x.reshape(rows, -1)
for step in range(6):
    u[1:-1, 1:-1] = (u[2:, 1:-1] + u[:-2, 1:-1] - u[1:-1, 2:]) ^ u[1:-1, :-2]
corner = u[-20:, -50:].copy()
"""
    small = {"x": (np.arange(40 * PERIOD) % PERIOD).astype(np.int8), "rows": 40}
    exec(steps, small)
    assert np.array_equal(run(steps, "corner")["corner"], small["corner"])
