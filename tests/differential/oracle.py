"""Runs programs in NumPy and in Gantry, many to a process, and says where they differ."""

import contextlib
import io
import json
import math
import os
import re
import subprocess
import tempfile
import warnings
from dataclasses import dataclass, field
from pathlib import Path

import numpy as np

ROOT = Path(__file__).resolve().parents[2]
EXECUTABLE = Path(os.environ.get("GANTRY_BUILD_DIR", ROOT / "build")).resolve() / "bin" / "gantry"
IMPORTS = "import math\nfrom scipy.special import erf, erfc\n"


@dataclass(frozen=True)
class Target:
    """A device, and how the job is run on it."""

    selector: str | dict = "cpu"
    flags: tuple = ()
    wrapper: tuple = ()
    simulated: bool = False
    environment: dict = field(default_factory=dict)


# Oclgrind reports races and stray accesses on standard error. It does not claim to round exactly,
# but does with contraction off. It cannot run all that its own optimiser writes: it lacks llvm.abs,
# and takes the wrong branch of a switch on an integer of less than 8 bits.
OCLGRIND = {
    "OCL_ICD_VENDORS": "/usr/lib/oclgrind/liboclgrind-rt-icd.so",
    "OCLGRIND_BUILD_OPTIONS": "-ffp-contract=off -cl-opt-disable",
    "OCLGRIND_CHECK_API": "1",
    "OCLGRIND_DATA_RACES": "1",
    "OCLGRIND_MAX_ERRORS": "3",
}
GPU_SCHEDULES = {"plugin": "opencl", "options": {"schedules": "gpu"}}
# PoCL 3.1's compiler, LLVM 15, crashes on some of those schedules if it targets AVX-512.
POCL_AVX2 = {"POCL_LLVM_CPU_NAME": "haswell", "POCL_KERNELLIB_NAME": "avx2"}

TARGETS = {
    "cpu": Target(),
    "cpu-unfused": Target(flags=("--no-fusion",)),
    "interpreter": Target({"plugin": "cpu", "options": {"engine": "interpreter"}}),
    "lowerings": Target({"plugin": "cpu", "options": {"libraries": False}}),
    "opencl:cpu": Target("opencl:cpu"),
    "opencl:cpu-unfused": Target("opencl:cpu", ("--no-fusion",)),
    "opencl-as-gpu": Target(GPU_SCHEDULES, environment=POCL_AVX2),
    "oclgrind": Target("opencl:cpu", ("--quiet",), simulated=True, environment=OCLGRIND),
    "oclgrind-as-gpu": Target(GPU_SCHEDULES, ("--quiet",), simulated=True, environment=OCLGRIND),
    "opencl:gpu": Target("opencl:gpu"),
    "cuda": Target("cuda"),
    "cuda-unfused": Target("cuda", ("--no-fusion",)),
}


def same_values(actual, expected):
    return (actual == expected) | ((actual != actual) & (expected != expected))


def same_bits(actual, expected):
    """As same_values, but zeros must have the same sign."""
    if expected.dtype.kind == "c":
        return same_bits(actual.real, expected.real) & same_bits(actual.imag, expected.imag)
    signs_agree = (expected != 0) | (np.signbit(actual) == np.signbit(expected))
    return same_values(actual, expected) & signs_agree


def within(actual, expected, roundings, size):
    limits = np.finfo(expected.dtype)
    allowed = roundings * (limits.eps * size.astype(np.float64) + limits.smallest_subnormal)
    if expected.dtype.kind == "f":
        # Infinity is one rounding away from the largest number.
        actual = np.clip(actual, limits.min, limits.max)
    return np.isfinite(expected) & (np.abs(actual - expected) <= allowed)


def few_ulps(actual, expected):
    """Allows for Gantry's rounding errors and NumPy's own, element by element."""
    if expected.dtype.kind not in "fc":
        return actual == expected
    if expected.dtype.kind == "c":
        parts = [(actual.real, expected.real), (actual.imag, expected.imag)]
        size = np.max([np.nan_to_num(np.abs(e), posinf=0) for _, e in parts], axis=0)
        return np.all([same_values(a, e) | within(a, e, 16, size) for a, e in parts], axis=0)
    return same_bits(actual, expected) | (expected != 0) & within(
        actual, expected, 8, abs(expected)
    )


def reordered(actual, expected):
    """For sums in another order, whose errors go by the largest element."""
    if expected.dtype.kind not in "fc":
        return actual == expected
    largest = np.max(np.abs(expected), initial=1, where=np.isfinite(expected))
    return same_values(actual, expected) | within(actual, expected, 100, largest)


@dataclass
class Program:
    """Programs that share a process must not share the names of outputs or of unequal inputs."""

    text: str
    outputs: list
    inputs: dict = field(default_factory=dict)
    agrees: object = same_bits

    def input_size(self):
        return sum(array.size for array in self.inputs.values())


def run_numpy(text, inputs):
    """The variables that the program leaves, and what it prints."""
    variables = {"np": np, "math": math, "__name__": "__main__"}
    variables |= {name: value.copy() for name, value in inputs.items()}
    printed = io.StringIO()
    with warnings.catch_warnings(action="ignore"), contextlib.redirect_stdout(printed):
        exec((IMPORTS if "erf" in text else "") + text, variables)
    return variables, printed.getvalue()


def run_gantry(text, inputs, outputs, target):
    """The finished process, and the outputs if it succeeded."""
    with tempfile.TemporaryDirectory() as scratch:
        folder = Path(scratch)
        for name, value in inputs.items():
            np.save(folder / f"{name}.npy", value)
        (folder / "program.py").write_text(IMPORTS + text, encoding="utf-8")
        job = {
            "devices": [target.selector],
            "inputs": {name: f"{name}.npy" for name in inputs},
            "program": "program.py",
            "outputs": {name: f"out/{name}.npy" for name in outputs},
            "math": "fast" if target.simulated else "exact",
        }
        (folder / "job.json").write_text(json.dumps(job))
        process = subprocess.run(
            [*target.wrapper, EXECUTABLE, "run", "job.json", "--timeout", "900", *target.flags],
            cwd=folder,
            env=os.environ | target.environment,
            capture_output=True,
            encoding="utf-8",
            errors="replace",
        )
        names = outputs if process.returncode == 0 else []
        return process, {name: np.load(folder / "out" / f"{name}.npy") for name in names}


def difference(actual, expected, agrees):
    expected = np.asarray(expected)
    if expected.dtype == np.float16 and actual.dtype == np.float32:
        # float32 stands in, and is only more precise.
        with np.errstate(all="ignore"):
            actual, agrees = actual.astype(np.float16), few_ulps
    if (actual.dtype, actual.shape) != (expected.dtype, expected.shape):
        return f"is {actual.dtype} {actual.shape}, not {expected.dtype} {expected.shape}"
    with np.errstate(all="ignore"):
        wrong = np.argwhere(~np.atleast_1d(agrees(actual, expected)))
    if len(wrong) == 0:
        return None
    actual, expected = np.atleast_1d(actual, expected)
    shown = [f"{at.tolist()}: {actual[*at]!s} for {expected[*at]!s}" for at in wrong[:4]]
    return f"differs in {len(wrong)} of {expected.size}, " + "; ".join(shown)


def mismatches(programs, target):
    """Pairs of a program and what is wrong with it."""
    process, actual = run_gantry(
        "\n".join(program.text for program in programs),
        {name: value for program in programs for name, value in program.inputs.items()},
        [name for program in programs for name in program.outputs],
        target,
    )
    findings = target.simulated and re.sub(r"\d+ warnings? generated.\n", "", process.stderr)
    if process.returncode != 0 or findings:
        failure = f"exit {process.returncode}: {process.stdout[-2000:]}{process.stderr}"
        if len(programs) == 1:
            return [(programs[0], failure)]
        half = len(programs) // 2
        found = mismatches(programs[:half], target) + mismatches(programs[half:], target)
        return found or [(programs[0], f"with the {len(programs) - 1} after it, {failure}")]
    found = []
    for program in programs:
        expected, _ = run_numpy(program.text, program.inputs)
        for name in program.outputs:
            if problem := difference(actual[name], expected[name], program.agrees):
                found.append((program, f"{name} {problem}"))
                break
    return found


def assert_agree(programs, target):
    assert programs
    found = mismatches(programs, target)
    report = "\n".join(f"{program.text}\n  -> {problem}" for program, problem in found[:40])
    assert not found, f"{len(found)} of {len(programs)} differ from NumPy:\n{report}"


def is_refused(text, inputs):
    """Whether Gantry takes it for a bad program, and points at the place."""
    process, _ = run_gantry(text, inputs, [], TARGETS["cpu"])
    return process.returncode == 2 and "program.py:" in process.stderr and "^" in process.stderr
