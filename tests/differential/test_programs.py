"""Whole programs: those in programs/, random ones, and faults that other compilers have had."""

import re
from pathlib import Path

import numpy as np
import pytest
from differential.oracle import Program, assert_agree, reordered, same_values
from differential.random_programs import random_program

PROGRAMS = Path(__file__).parent / "programs"


def program_in(path):
    """Its outputs are the variables whose names start with `out_`."""
    text = path.read_text()
    outputs = sorted(set(re.findall(r"\bout_\w+", text)))
    return Program(text, outputs, {}, same_values if path.parent.name == "exact" else reordered)


@pytest.mark.on("cpu", "cpu-unfused", "interpreter", "cuda", "opencl:gpu")
@pytest.mark.parametrize("path", sorted(PROGRAMS.glob("*/*.py")), ids=lambda path: path.stem)
def test_tricky_program(path, target):
    assert_agree([program_in(path)], target)


@pytest.mark.on("opencl:cpu")
@pytest.mark.parametrize("name", ["overlaps", "repeated_indices"])
def test_tricky_program_on_a_slow_compiler(name, target):
    assert_agree([program_in(PROGRAMS / "exact" / f"{name}.py")], target)


@pytest.mark.on("cpu", "cpu-unfused", "interpreter", "cuda", "opencl:gpu")
@pytest.mark.parametrize("first", range(0, 200, 20))
def test_random_programs(first, target):
    assert_agree([random_program(seed) for seed in range(first, first + 20)], target)


@pytest.mark.on("opencl:cpu", "opencl:cpu-unfused")
def test_random_programs_on_a_slow_compiler(target):
    """PoCL takes half a second for each kernel, so it gets the shortest."""
    programs = sorted(map(random_program, range(40)), key=lambda program: len(program.text))
    assert_agree(programs[3 : 5 if target.flags else 10], target)


def test_a_float32_sum_does_not_stall(gantry, device):
    program = "mean = np.ones((20_000_000, 2), np.float32) * x\nmean = mean.mean(axis=0)"
    result = gantry.run(program, {"x": np.ones(2, np.float32)}, ["mean"], devices=[device])
    assert result["mean"].tolist() == [1, 1]


def test_products_are_not_contracted(gantry, device):
    """With a fused multiply-add, the largest term's exponent is not 0 and softmax overflows."""
    x = np.linspace(1e12, 3e12, 999, dtype=np.float32).reshape(9, 111)
    program = (
        "e = np.exp(x * 0.3 - np.max(x * 0.3, axis=1, keepdims=True))\ny = e / e.sum(1)[:, None]"
    )
    y = gantry.run(program, {"x": x}, ["y"], devices=[device])["y"]
    assert np.array_equal(y, np.tile(np.arange(111) == 110, (9, 1)))


def test_float32_division_and_roots_round_once(gantry, device):
    x = np.random.default_rng(0).lognormal(0, 20, 50_000).astype(np.float32)
    y = gantry.run("y = np.sqrt(x) / x[::-1]", {"x": x}, ["y"], devices=[device])["y"]
    with np.errstate(all="ignore"):
        assert np.array_equal(y, np.sqrt(x) / x[::-1], equal_nan=True)


def test_counts_past_two_to_the_31(gantry):
    program = """
        rows = np.broadcast_to(x, (2**15 + 1, 2**16))
        count = np.count_nonzero(rows)
        last = rows.reshape(3, 10923, -1)[2, -1, -1]
    """
    result = gantry.run(program, {"x": np.ones(2**16, bool)}, ["count", "last"])
    assert (result["count"], result["last"]) == (2**31 + 2**16, True)
