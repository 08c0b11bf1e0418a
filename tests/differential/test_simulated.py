"""The GPU schedules under Oclgrind, which finds races and stray accesses that a GPU would hide."""

from pathlib import Path

import numpy as np
import pytest
from differential.oracle import OCLGRIND, Program, assert_agree, same_values
from differential.random_programs import random_program

pytestmark = [
    pytest.mark.on("oclgrind-as-gpu"),
    pytest.mark.skipif(
        not Path(OCLGRIND["OCL_ICD_VENDORS"]).exists(), reason="Oclgrind is not installed"
    ),
]

# Each overwrites `a` with a schedule that has more threads than points.
IN_PLACE = {
    "strips": ((61, 71), "a = a + b[:, :1] * b[0]"),
    "transposing": ((37, 37), "a += b.T"),
    "transposing_triples": ((37, 37, 3), "a += b.swapaxes(0, 1) * b[0, :, :1].T[..., None]"),
    "beside_row_sums": ((37, 77), "a += b\nb = a.sum(axis=1)"),
    "beside_column_sums": ((77, 37), "a += b\nb = a.sum(axis=0)"),
    "beside_a_sum": ((3001,), "a += b\nb = a.sum()"),
    "beside_a_tally": ((9001,), "a += 1\nb = np.histogram(a, 9, (0, 9))[0]"),
    "indices": ((61, 71), "a = b[0][a] * 100_000 + b[:, :1]"),
}


@pytest.mark.parametrize("name", IN_PLACE)
def test_spare_threads_read_nothing_that_is_being_overwritten(name, target):
    shape, text = IN_PLACE[name]
    a, b = np.random.default_rng(0).integers(0, 8, (2, *shape))
    assert_agree([Program(text, ["a", "b"], {"a": a, "b": b}, same_values)], target)


def test_kernels_may_be_requested_from_several_threads(target):
    """Oclgrind crashes if two threads build programs at once."""
    inputs = {f"x{size}": np.arange(size) for size in range(2, 14)}
    text = "\n".join(f"{name} = {name} * {len(name)} + 1" for name in inputs)
    assert_agree([Program(text, list(inputs), inputs)], target)


def test_the_portable_kernels(target):
    text = "order = x.argsort(stable=True)\nsums = x.cumsum()\nproduct = y @ y.T"
    x = np.random.default_rng(0).integers(0, 8, (3, 100))
    inputs = {"x": x, "y": x.reshape(30, 10).astype(np.float32)}
    assert_agree([Program(text, ["order", "sums", "product"], inputs)], target)


def test_random_programs(target):
    """Seeds 91 and 134 fail if Oclgrind optimises."""
    programs = [p for p in map(random_program, range(20)) if p.input_size() < 1000]
    programs += map(random_program, [91, 134])
    assert_agree(programs, target)
