"""Times each file format against NumPy and Pillow, and the fixed costs of a run and of a sweep.

Usage: python bench/files.py [GANTRY]

Files stay in the page cache. Each figure is the best of several tries. Gantry's times for files
are the "read" and "write" of its report.
"""

import json
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable
from pathlib import Path
from typing import Any

import numpy as np
from PIL import Image

Array = np.ndarray[Any, Any]
Save = Callable[[Path, Array], object]
Load = Callable[[Path], object]

GANTRY = Path(sys.argv[1] if len(sys.argv) > 1 else "build/bin/gantry").resolve()
TRIES = 3


def best_ms(action: Callable[[], object], tries: int = TRIES) -> float:
    def once() -> float:
        start = time.perf_counter()
        action()
        return (time.perf_counter() - start) * 1e3

    return min(once() for _ in range(tries))


def runner(folder: Path, **job: object) -> Callable[..., bytes]:
    path = folder / "job.json"
    path.write_text(json.dumps({"devices": ["cpu"]} | job))
    return lambda *flags: subprocess.check_output([GANTRY, "run", path, "--quiet", *flags])


def formats() -> list[tuple[str, str, Array, Save, Load]]:
    rng = np.random.default_rng(0)
    large = rng.random((8192, 8192), np.float32)
    table = rng.standard_normal((200_000, 8))
    ramp = np.add.outer(np.arange(3000), np.arange(3000))[..., None] * [0.01, 0.02, 0.03]
    photo = (ramp + rng.integers(0, 8, ramp.shape)).astype(np.uint8)

    def member(path: Path) -> object:
        return np.load(path)["arr_0"]

    def pixels(path: Path) -> object:
        return np.asarray(Image.open(path))

    def in_c_order(path: Path) -> object:
        return np.ascontiguousarray(np.load(path))

    return [
        ("npy", "", large, np.save, np.load),
        ("npy", "Fortran order", large.T, np.save, in_c_order),
        ("npz", "", large, np.savez, member),
        ("npz", "deflated", large[:1024], np.savez_compressed, member),
        ("bin", "", large, lambda path, x: x.tofile(path), lambda p: np.fromfile(p, np.float32)),
        ("txt", "", table, lambda path, x: np.savetxt(path, x, "%.17g"), np.loadtxt),
        ("png", "", photo, lambda path, x: Image.fromarray(x).save(path), pixels),
    ]


def time_format(folder: Path, ending: str, form: str, array: Array, save: Save, load: Load) -> None:
    """Gantry writes only the plain form of each format, so the others are only read."""
    source, copy = folder / f"source.{ending}", folder / f"copy.{ending}"

    def fresh_save() -> float:
        source.unlink(missing_ok=True)
        return best_ms(lambda: save(source, array), 1)

    peer = {"write": min(fresh_save() for _ in range(TRIES)), "read": best_ms(lambda: load(source))}
    inputs = {"x": {"file": source.name, "dtype": array.dtype.name}}
    run = runner(folder, inputs=inputs, program=[], outputs={"x": [] if form else copy.name})
    reports = []
    for _ in range(TRIES):
        reports.append(json.loads(run("--report", "-"))["times_ms"])
        copy.unlink(missing_ok=True)
    for phase in ["read"] if form else ["read", "write"]:
        ours = min(report[phase] for report in reports)
        name = f"{phase} .{ending} {form}"
        size = array.nbytes / 1e6
        print(f"{name:26}{size:6.0f}{peer[phase]:10.1f}{ours:10.1f}{peer[phase] / ours:8.2f}")
    source.unlink()


def time_fixed_costs(folder: Path) -> None:
    np.save(folder / "x.npy", np.arange(1000.0))
    job = {"inputs": {"x": "x.npy"}, "program": ["y = x * a"], "outputs": {"y": "out/{a}.npy"}}
    values = list(range(1000))
    run = runner(folder, params={"a": 0}, **job)
    separate = best_ms(lambda: [run("--set", f"a={a}", "--out", folder / "a") for a in values], 1)
    run = runner(folder, sweep={"a": values}, **job)
    swept = best_ms(lambda: run("--out", folder / "b"), 1)
    print(f"\n1000 small jobs: {separate:.0f} ms apart, {swept:.0f} ms as a sweep", end=" ")
    print(f"({separate / swept:.1f}x)")


def main() -> None:
    print(f"{'':26}{'MB':>6}{'peer ms':>10}{'ms':>10}{'ratio':>8}")
    with tempfile.TemporaryDirectory() as scratch:
        for entry in formats():
            time_format(Path(scratch), *entry)
        time_fixed_costs(Path(scratch))


if __name__ == "__main__":
    main()
