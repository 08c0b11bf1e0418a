"""Turns short expressions into programs over a fixed set of input arrays."""

import itertools
import re

import numpy as np
from differential.oracle import Program, assert_agree, is_refused, run_numpy

DTYPES = ["bool", "int8", "int16", "int32", "int64", "uint8", "uint16", "uint32", "uint64"]
DTYPES += ["float32", "float64", "complex64", "complex128"]


def special_values(dtype):
    kind = np.dtype(dtype).kind
    if kind == "b":
        return np.array([False, True, True])
    if kind in "iu":
        limits = np.iinfo(dtype)
        small = [n for n in (0, 1, 2, 3, 7, 8, 31, 64, 100, -1, -2, -7, -64) if n >= limits.min]
        return np.array([*small, limits.max, limits.max - 1, limits.min], dtype)
    if kind == "f":
        limits = np.finfo(dtype)
        sizes = [0, 0.1, 0.5, 1, 1.5, 2, 2.5, 3, 7.3, 30, 100, 1e-9, 1e9, np.inf]
        sizes = np.array([*sizes, limits.max, limits.tiny, limits.smallest_subnormal], dtype)
        return np.concatenate([sizes, -sizes, np.array([np.nan], dtype)])
    parts = [0.0, -0.0, 0.3, 1, -1, -2.5, 7]
    return np.array([complex(a, b) for a, b in itertools.product(parts, parts)], dtype)


def complex_edges(dtype):
    parts = [0.0, -0.0, 1e-20, 2, -2, 50, -1e30, np.inf, -np.inf, np.nan]
    return np.array([complex(a, b) for a, b in itertools.product(parts, parts)], dtype)


def make_inputs():
    source = np.random.default_rng(1)
    normal = source.standard_normal
    inputs = {f"{dtype}s": special_values(dtype) for dtype in DTYPES}
    inputs |= {f"{dtype}_edges": complex_edges(dtype) for dtype in DTYPES[-2:]}
    inputs |= {f"{dtype}_table": source.integers(0, 4, (5, 6)).astype(dtype) for dtype in DTYPES}
    gaps = normal((4, 9))
    gaps[0, 3] = gaps[0, 7] = gaps[2, 0] = np.nan
    gaps[1, 2], gaps[3, 5] = np.inf, -np.inf
    return inputs | {
        "one": np.array(1.5),
        "none": np.zeros((0, 3)),
        "v": normal(7),
        "w": normal(12).astype(np.float32),
        "m": normal((4, 6)),
        "f": normal((6, 5)).astype(np.float32),
        "cube": normal((3, 4, 5)),
        "z": normal((4, 6)) + 1j * normal((4, 6)),
        "k": source.integers(-3, 4, 9),
        "ints": source.integers(-50, 50, (4, 6), dtype=np.int32),
        "mask": normal((4, 6)) > 0,
        "gaps": gaps,
        "long": normal(5003),
        "big": normal((70, 90)),
    }


INPUTS = make_inputs()
serials = itertools.count()


def inputs_of(text):
    return {name: INPUTS[name] for name in set(re.findall(r"\w+", text)) & set(INPUTS)}


def program_for(case, agrees):
    """A case is an expression, or statements and then one. None if NumPy rejects it.

    Statements may change only `x` and `y`, since the programs of a process share their inputs.
    """
    *statements, expression = case.split("; ")
    try:
        result = run_numpy("\n".join([*statements, f"r = {expression}"]), inputs_of(case))[0]["r"]
    except (ArithmeticError, AttributeError, LookupError, TypeError, ValueError):
        return None
    is_tuple = isinstance(result, tuple)
    outputs = [f"r{next(serials)}" for _ in range(len(result) if is_tuple else 1)]
    text = "\n".join([*statements, f"[{', '.join(outputs)}] = {expression}"])
    text = text if is_tuple else text.replace(f"[{outputs[0]}]", outputs[0])
    return Program(text, outputs, inputs_of(case), agrees)


def check(cases, agrees, target):
    """Each case must be one that NumPy accepts."""
    programs = [program_for(case, agrees) for case in cases]
    assert all(programs), f"NumPy rejects {cases[programs.index(None)]}"
    assert_agree(programs, target)


def check_or_refuse(cases, agrees, target):
    """Of the cases that NumPy rejects, a sample must be refused."""
    programs = [program_for(case, agrees) for case in cases]
    rejected = [case for case, program in zip(cases, programs, strict=True) if not program]
    assert_agree([program for program in programs if program], target)
    sample = rejected[:: len(rejected) // 12 + 1]
    accepted = [case for case in sample if not is_refused(case, inputs_of(case))]
    assert not accepted, f"NumPy rejects these, but Gantry does not: {accepted}"


def lines_of(table):
    return [line.strip() for line in table.strip().split("\n")]
