"""Shows how time and memory grow with a job's items, rows, frames and files.

Usage: python bench/job_sizes.py [--gantry PATH] [CASE...]

Each case runs at a usual size and at ten times that. Time is the processor's, and memory is the
peak of the larger of Gantry's two processes.
"""

import argparse
import json
import subprocess
import tempfile
from collections.abc import Callable
from pathlib import Path

import numpy as np

Job = dict[str, object]


def save_arrays(folder: Path, count: int) -> None:
    for i in range(count):
        np.save(folder / f"x{i}.npy", np.arange(100.0))


def items(_: Path, count: int) -> Job:
    sweep = {"a": list(range(100)), "b": list(range(count // 100))}
    return {
        "sweep": sweep,
        "program": ["y = np.arange(9) * a + b"],
        "outputs": {"y": "{index}.npy"},
    }


def swept_files(folder: Path, count: int) -> Job:
    save_arrays(folder, count)
    return {"sweep": {"x": "x*.npy"}, "program": ["y = x.sum()"], "outputs": {"y": "-"}}


def named_files(folder: Path, count: int) -> Job:
    save_arrays(folder, count)
    return {
        "inputs": {f"x{i}": f"x{i}.npy" for i in range(count)},
        "program": [f"y{i} = x{i} * 2" for i in range(count)],
        "outputs": {f"y{i}": f"y{i}.npy" for i in range(count)},
    }


def rows(folder: Path, count: int) -> Job:
    (folder / "x.csv").write_text("a,b,c,d\n" + "1.25,-300,4.5e-3,7\n" * count)
    return {"inputs": {"x": "x.csv"}, "program": [], "outputs": {"x": "y.csv"}}


def frames(_: Path, count: int) -> Job:
    program = ["u = np.zeros(1000)", f"for t in range({count}):", "  u += 1", "  save('u', u)"]
    return {"program": program, "frames": {"u": "{frame}.npy"}}


CASES: dict[str, tuple[Callable[[Path, int], Job], int]] = {
    "items": (items, 5_000),
    "swept-files": (swept_files, 2_000),
    "named-files": (named_files, 500),
    "rows": (rows, 500_000),
    "frames": (frames, 3_000),
}


def measure(gantry: Path, make: Callable[[Path, int], Job], count: int) -> tuple[float, float]:
    """Seconds and megabytes."""
    with tempfile.TemporaryDirectory() as scratch:
        job, usage = Path(scratch, "job.json"), Path(scratch, "usage")
        job.write_text(json.dumps({"devices": ["cpu"]} | make(job.parent, count)))
        # A child of this process would count this process's memory as its own.
        timed: list[str | Path] = ["time", "-f", "%U %S %M", "-o", usage]
        subprocess.run(
            [*timed, gantry, "run", job, "--quiet"], stdout=subprocess.DEVNULL, check=True
        )
        user, system, kilobytes = map(float, usage.read_text().split())
    return user + system, kilobytes / 1000


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("--gantry", type=Path, default=Path("build/bin/gantry"))
    parser.add_argument("cases", nargs="*", default=list(CASES), help=", ".join(CASES))
    arguments = parser.parse_args()
    print(f"{'':12}{'count':>9}{'s':>8}{'MB':>8}{'count':>10}{'s':>8}{'MB':>8}")
    for name in arguments.cases:
        make, usual = CASES[name]
        line = f"{name:11}"
        for count in (usual, 10 * usual):
            seconds, megabytes = measure(arguments.gantry, make, count)
            line += f"{count:10}{seconds:8.2f}{megabytes:8.0f}"
        print(line, flush=True)


if __name__ == "__main__":
    main()
