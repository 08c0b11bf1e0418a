"""Calls of the manual's functions with arbitrary arguments, sensible or not."""

import inspect
import random

import numpy as np
from differential.cases import inputs_of
from differential.oracle import ROOT, TARGETS, difference, reordered, run_gantry, run_numpy

ARRAYS = """v w m f cube z k ints mask one none m.T k[:0] k[:1] abs(k) ints[:1] cube[:,:1] v[0] k[0]
    z[0] uint8_table [1,2] [[1.5,2],[3,4]] [] 2 0.5 True 1j (v,v) [m,ints] range(3)""".split()
SETTINGS = """None None 0 0 1 1 -1 2 3 -2 7 True False (0,1) (1,) () (2,3) (-1,0) [0,2] 1.5
    np.int8(1) np.float32 int bool complex 'F' 'wrap' 'same'""".split()
# Their results are arbitrary in NumPy, or are not arrays, or they need sorted input.
LEFT_OUT = (
    """random empty ndarray grid info dtype argsort searchsorted interp newaxis add.at""".split()
)


def functions_in_the_manual():
    manual = (ROOT / "docs" / "language.md").read_text(encoding="utf-8")
    table = manual.split("| Functions of `np` |")[1].split("\n\n")[0]
    return [f"np.{name}" for name in " ".join(table.split("`")[1::2]).split()]


def random_call(seed, functions):
    source = random.Random(seed)
    name = source.choice(functions)
    try:
        parameters = list(inspect.signature(eval(name, {"np": np})).parameters)
    except (TypeError, ValueError):
        parameters = []
    pools = [ARRAYS] + [
        source.choice([ARRAYS, SETTINGS]) for _ in range(source.choice([0, 1, 1, 2]))
    ]
    arguments = [source.choice(pool) for pool in pools]
    keywords = parameters[len(arguments) :]
    for keyword in source.sample(keywords, min(len(keywords), source.choice([0, 0, 1, 2]))):
        arguments.append(f"{keyword}={source.choice(SETTINGS)}")
    return f"{name}({', '.join(arguments)})"


def numpy_result(text):
    """As a list of arrays; None if NumPy rejects the call or gives something else."""
    try:
        result = run_numpy(text, inputs_of(text))[0]["r"]
        arrays = [np.asarray(item) for item in (result if isinstance(result, tuple) else [result])]
    except Exception:
        return None
    return arrays if all(array.dtype.kind in "biufc" for array in arrays) else None


def outcome(call):
    """Either "agrees", "refused", "lenient" where only NumPy rejects it, or what went wrong."""
    text = f"r = {call}"
    expected = numpy_result(text)
    names = [f"r{k}" for k in range(len(expected or []))]
    if expected and isinstance(run_numpy(text, inputs_of(text))[0]["r"], tuple):
        text += f"\n[{', '.join(names)}] = r"
    elif expected:
        text += "\nr0 = r"
    process, actual = run_gantry(text, inputs_of(text), names, TARGETS["cpu"])
    if process.returncode == 2 and "program.py:" in process.stderr:
        return "refused"
    if process.returncode != 0:
        return f"exit {process.returncode}: {process.stderr}"
    if expected is None:
        return "lenient"
    problems = (difference(actual[n], e, reordered) for n, e in zip(names, expected, strict=True))
    return next(filter(None, problems), "agrees")


def random_calls(seeds):
    functions = [f for f in functions_in_the_manual() if not any(word in f for word in LEFT_OUT)]
    return [random_call(seed, functions) for seed in seeds]
