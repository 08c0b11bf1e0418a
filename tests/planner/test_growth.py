"""The memory of the whole process, as loops and programs get longer."""

import sys

import pytest

# A small parent, since a child's peak starts at its parent's.
REPORTS_PEAK = [
    sys.executable,
    "-Sc",
    "import os, resource, sys\n"
    "assert os.spawnv(os.P_WAIT, sys.argv[1], sys.argv[1:]) == 0\n"
    "print(resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss)",
]

pytestmark = pytest.mark.unsanitized("they hold on to freed memory")


def peak_mb(gantry, program):
    job = gantry.job(f"x = np.arange(9000.0)\n{program}", outputs=["x"])
    return int(gantry("run", job, launcher=REPORTS_PEAK).stdout) / 1024


@pytest.mark.parametrize(
    ("steps", "body"),
    [
        (100_000, "x[:4] = x[4:8] * 0.5 + t"),
        (100_000, "x[t % 100] = x[t % 7] * 0.5 + 1"),
        (5_000, "x[:9] = x[:9] * 0.5 if x[:9].max() > 9 else x[:9] + t"),
        (3_000, "x[: t % 8000 + 2] *= 0.5"),
    ],
    ids=["folded", "on the host", "branching on data", "changing shape"],
)
def test_a_longer_loop_takes_no_more_memory(gantry, steps, body):
    short, long = (peak_mb(gantry, f"for t in range({n * steps}):\n    {body}") for n in (1, 10))
    assert long < short + 12


def test_transforms_of_ever_new_lengths_are_let_go_of(gantry):
    program = "for t in range({}):\n    x[0] = np.fft.rfft(x[: 8000 - t])[1].real"
    assert peak_mb(gantry, program.format(900)) < 1.5 * peak_mb(gantry, program.format(300))


def test_many_functions_take_little_memory(gantry):
    definitions = "".join(f"def f{i}(a{i}):\n    return a{i}\nx = f{i}(x)\n" for i in range(5000))
    assert peak_mb(gantry, definitions) < peak_mb(gantry, "") + 40
