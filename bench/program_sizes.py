#!/usr/bin/env python3
"""Shows how time and memory grow when a program, a loop or an array is ten times as large.

Usage: bench/program_sizes.py [GANTRY]

Time is the CPU time of the whole process, on one thread of the CPU device.
"""

import json
import os
import subprocess
import sys
import tempfile
from collections.abc import Callable
from pathlib import Path

GANTRY = Path(sys.argv[1] if len(sys.argv) > 1 else "build/bin/gantry").resolve()
Program = Callable[[int], str]


def lines(*templates: str) -> Program:
    """Each template in turn, once for every {i}. Its {j} is the number after that."""
    return lambda n: "\n".join(t.format(i=i, j=i + 1) for t in templates for i in range(n))


def loop(*body: str, after: str = "") -> Program:
    return lambda n: f"for t in range({n}):\n    " + "\n    ".join(body) + f"\n{after}"


def array(statement: str) -> Program:
    return lambda n: f"x = np.sin(np.arange({n}) / 10)\n{statement}"


CASES: dict[str, tuple[int, Program]] = {
    "statements": (3000, lines("x = x * 0.5 + {i}")),
    "arrays alive at once": (1000, lines("v{i} = x + {i}", "x += v{i}")),
    "branches": (1000, lines("a{i} = {i}", "if a{i} % 2:\n    x = x + a{i}")),
    "functions": (1000, lines("def f{i}(a{i}):\n    return a{i} + {j}", "x = f{i}(x)")),
    "loops": (500, lines("for t in range(20):\n    x = x * 0.5 + t + {i}")),
    "items of a literal": (20_000, lambda n: f"x = np.array({list(range(n))})"),
    "steps of a folded loop": (100_000, loop("x = x * 0.5 + x.mean() + t")),
    "steps on elements": (100_000, loop("x[t % 100] = x[t % 7] * 0.5 + 1")),
    "steps that branch on data": (100_000, loop("x = x * 0.5 if x.max() > 9 else x + 1")),
    "steps that change a shape": (5000, loop("x[: t % 97 + 2] *= 0.5", "x[t % 89 :] += t")),
    "appended scalars": (20_000, loop("x = x * 0.9", "kept.append(x.sum())", after="x = kept")),
    "elements, sum": (3_000_000, array("x = np.sum(x * x)")),
    "elements, scan": (1_000_000, array("x = np.cumsum(x)[-1]")),
    "elements, sort": (1_000_000, array("x = np.sort(x)[9]")),
    "elements, transform": (1_000_000, array("x = np.fft.rfft(x)[9]")),
    "elements, mask": (1_000_000, array("x = x[x > 0].mean()")),
}


def measure(program: str) -> tuple[float, float]:
    """Seconds, and the peak of resident memory in MB."""
    with tempfile.TemporaryDirectory() as scratch:
        Path(scratch, "program.py").write_text(f"x, kept = np.arange(100.0), []\n{program}")
        job = {
            "devices": [{"plugin": "cpu", "options": {"threads": 1}}],
            "program": "program.py",
            "outputs": {"x": "x.npy"},
        }
        Path(scratch, "job.json").write_text(json.dumps(job))
        process = subprocess.Popen([GANTRY, "run", "job.json", "--quiet"], cwd=scratch)
        _, status, usage = os.wait4(process.pid, 0)
        if status != 0:
            sys.exit("the run failed")
        return usage.ru_utime + usage.ru_stime, usage.ru_maxrss / 1024


def main() -> None:
    print(f"{'':28}{'usual':>10}{'s':>8}{'MB':>6}{'s at 10x':>10}{'MB':>6}")
    for name, (size, program) in CASES.items():
        (seconds, peak), (later_seconds, later_peak) = (measure(program(n * size)) for n in (1, 10))
        print(f"{name:28}{size:10}{seconds:8.2f}{peak:6.0f}{later_seconds:10.2f}{later_peak:6.0f}")


if __name__ == "__main__":
    main()
