#!/usr/bin/env python3
"""Times the loops in loops/ against CPython with NumPy, or with CuPy for a GPU.

    bench/loops.py                       # all of them, on the CPU
    bench/loops.py arrays --device cuda  # those of one file, or whose names hold a word

Gantry's time is that of a first run, with its planning and compiling, and without starting the
process. A ratio above 1 means that Gantry is faster.
"""

import argparse
import importlib
import json
import re
import statistics
import subprocess
import tempfile
import time
from pathlib import Path
from typing import Any

import numpy as np

HERE = Path(__file__).resolve().parent
TRIES = 3


def time_peer(source: str, name: str, options: argparse.Namespace) -> tuple[float, Any]:
    peer = importlib.import_module("numpy" if "cpu" in options.device else "cupy")
    scope: dict[str, Any] = {}
    exec(source, scope)
    scope["np"] = peer
    times = []
    for _ in range(TRIES):
        start = time.perf_counter()
        answer = scope[name](options.scale)
        answer = answer.get() if hasattr(answer, "get") else answer
        times.append((time.perf_counter() - start) * 1e3)
    return min(times), answer


def time_gantry(source: str, name: str, options: argparse.Namespace) -> tuple[float, Any]:
    with tempfile.TemporaryDirectory() as scratch:
        job, report = Path(scratch, "job.json"), Path(scratch, "report.json")
        program = [*source.split("\n"), f"out = {name}({options.scale})"]
        job.write_text(json.dumps({"program": program, "outputs": {"out": "out.npy"}}))
        command = [options.gantry, "run", job, "--device", options.device, "--quiet"]
        times = []
        for _ in range(TRIES):
            subprocess.run([*command, "--report", report], check=True)
            times.append(json.loads(report.read_text())["times_ms"]["run"])
        return min(times), np.load(Path(scratch, "out.npy"))


def main() -> None:
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument("words", nargs="*", default=[""])
    parser.add_argument("--gantry", default=HERE.parent / "build/bin/gantry")
    parser.add_argument("--device", default="cpu")
    parser.add_argument("--scale", type=int, default=1000)
    options = parser.parse_args()
    for file in sorted(HERE.glob("loops/*.py")):
        source = file.read_text()
        rows = []
        for name in re.findall(r"^def (\w+)\(n\)", source, re.MULTILINE):
            if any(word in f"{file.stem} {name}" for word in options.words):
                theirs, expected = time_peer(source, name, options)
                ours, answer = time_gantry(source, name, options)
                np.testing.assert_allclose(answer, expected, rtol=1e-6, atol=1e-8, err_msg=name)
                rows.append((theirs / ours, f"{theirs:10.1f} {ours:10.1f}  {name}"))
        if rows:
            print(f"  ratio    peer ms  gantry ms  {file.stem}")
            for ratio, rest in sorted(rows):
                print(f"{ratio:7.2f} {rest}")
            print(f"geometric mean {statistics.geometric_mean(row[0] for row in rows):.2f}x\n")


if __name__ == "__main__":
    main()
