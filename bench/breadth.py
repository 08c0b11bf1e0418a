#!/usr/bin/env python3
"""Times each function of the language against NumPy, or against CuPy for a GPU.

    bench/breadth.py                              # on the CPU
    bench/breadth.py --device cuda --sizes large  # needs CuPy
    bench/breadth.py sort fft                     # only the cases that hold one of these words

Prints the cases from the worst ratio to the best. A ratio above 1 means that Gantry is faster.
"""

import argparse
import ctypes
import importlib
import itertools
import json
import statistics
import subprocess
import sys
import tempfile
import time
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
from breadth_cases import CASES

ROOT = Path(__file__).resolve().parent.parent
SIDES = {"small": 30, "large": 1500}
RUNS = 5


class Setting(NamedTuple):
    size: str
    stride: int
    dtype: str

    def __str__(self) -> str:
        return f"{self.size} {self.stride:6} {self.dtype}"


class Row(NamedTuple):
    ratio: float
    peer_ms: float
    gantry_ms: float
    setting: Setting
    case: str


def make_inputs(setting: Setting) -> dict[str, np.ndarray]:
    """The last axes are `stride` times too long, for the cases to stride over."""
    generator = np.random.default_rng(0)
    side = SIDES[setting.size]
    matrix, vector = (side, side * setting.stride), side * side * setting.stride

    def random(shape: Any) -> Any:
        return generator.random(shape).astype(setting.dtype)

    return {
        "x": random(matrix),
        "y": random(matrix) + 0.5,
        "v": random(vector),
        "w": random(vector),
        "k": generator.integers(0, 1000, matrix, np.int32),
        "q": generator.integers(1, 20, matrix, np.int32),
        "i": generator.integers(0, side * side, vector),
        "m": random(matrix) < 0.5,
        "p": random(matrix) < 0.5,
        "z": random(matrix) + 1j * random(matrix),
        "r": np.sort(random(side * setting.stride)),
    }


def keep_freed_memory() -> None:
    """Spares NumPy the page faults of fresh memory, as Gantry's pool spares it."""
    trim_threshold, most_mappings = -1, -4
    ctypes.CDLL(None).mallopt(trim_threshold, 2**31 - 1)
    ctypes.CDLL(None).mallopt(most_mappings, 0)


def peer_ms(peer: Any, lines: list[str], inputs: dict[str, Any]) -> float:
    special = importlib.import_module("scipy.special" if peer is np else "cupyx.scipy.special")
    scope = inputs | {"np": peer, "erf": special.erf, "erfc": special.erfc}
    code = compile("\n".join(lines), "case", "exec")
    times: list[float] = []
    while len(times) < 2 or (len(times) <= RUNS and sum(times[1:]) < 0.05):
        variables = dict(scope)
        start = time.perf_counter()
        exec(code, variables)
        if peer is not np:
            peer.cuda.Device().synchronize()
        times.append(time.perf_counter() - start)
    return statistics.median(times[1:]) * 1e3


def gantry_ms(
    options: argparse.Namespace, folder: Path, lines: list[str], names: list[str]
) -> float:
    job = {
        "inputs": {name: f"{name}.npy" for name in names},
        "program": ["from scipy.special import erf, erfc", *lines],
        "outputs": {"out": "out.npy"},
    }
    (folder / "job.json").write_text(json.dumps(job))
    command = [options.gantry, "bench", folder / "job.json", "--device", options.device]
    printed = subprocess.check_output([*command, "--runs", str(RUNS), "--json"])
    return float(json.loads(printed)["median_ms"])


def measure(options: argparse.Namespace, setting: Setting) -> list[Row]:
    peer = importlib.import_module("numpy" if "cpu" in options.device else "cupy")
    arrays = make_inputs(setting)
    resident = {name: peer.asarray(array) for name, array in arrays.items()}
    rows = []
    with tempfile.TemporaryDirectory() as scratch:
        for name, array in arrays.items():
            np.save(Path(scratch, name), array)
        for case in CASES:
            if options.words and not any(word in case for word in options.words):
                continue
            names = [name for name in compile(case, "case", "exec").co_names if name in arrays]
            views = [f"{name} = {name}[..., ::{setting.stride}]" for name in names]
            *statements, result = case.split("; ")
            lines = [*(views if setting.stride > 1 else []), *statements, f"out = {result}"]
            try:
                theirs = peer_ms(peer, lines, resident)
            except (AttributeError, NotImplementedError, TypeError) as error:
                print(f"{peer.__name__} cannot run {case}: {error}", file=sys.stderr)
                continue
            ours = gantry_ms(options, Path(scratch), lines, names)
            rows.append(Row(theirs / ours, theirs, ours, setting, case))
    return rows


def main() -> None:
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument("words", nargs="*")
    parser.add_argument("--gantry", default=ROOT / "build/bin/gantry")
    parser.add_argument("--device", default="cpu")
    parser.add_argument("--sizes", nargs="+", choices=SIDES, default=list(SIDES))
    parser.add_argument("--strides", nargs="+", type=int, default=[1, 2])
    parser.add_argument("--types", nargs="+", choices=["float32", "float64"], default=["float32"])
    options = parser.parse_args()
    np.seterr(all="ignore")
    keep_freed_memory()
    settings = map(Setting._make, itertools.product(options.sizes, options.strides, options.types))
    measured = {setting: measure(options, setting) for setting in settings}
    print("  ratio    peer ms  gantry ms  size  stride type     case")
    for row in sorted(itertools.chain(*measured.values())):
        print("{:7.2f} {:10.3f} {:10.3f}  {}  {}".format(*row))
    for setting, rows in measured.items():
        mean = statistics.geometric_mean(row.ratio for row in rows)
        print(f"{setting}: geometric mean {mean:.2f}x over {len(rows)} cases")


if __name__ == "__main__":
    main()
