#!/usr/bin/env python3
"""Times each function of the language against NumPy, or against CuPy for a GPU.

    bench/breadth.py                              # on the CPU
    bench/breadth.py --device cuda --jobs 16      # needs CuPy
    bench/breadth.py sort fft                     # only the cases that hold one of these words

Prints the cases from the worst ratio to the best. A ratio above 1 means that Gantry is faster.
"""

import argparse
import ctypes
import importlib
import itertools
import multiprocessing
import statistics
import sys
import tempfile
import time
from concurrent.futures import Executor, ProcessPoolExecutor
from functools import partial
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
from breadth_cases import CASES
from embedded import Host

ROOT = Path(__file__).resolve().parent.parent
SIDES = {"small": 30, "large": 1500, "vast": 4500}
INPUTS = list("xyvwkqimpzr")
RUNS = 5

Times = dict[str, float]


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
        # On the CPU each of Gantry's runs gets fresh copies too, which decides what is in cache.
        variables = scope | {name: array.copy() for name, array in inputs.items() if peer is np}
        start = time.perf_counter()
        exec(code, variables)
        if peer is not np:
            peer.cuda.Device().synchronize()
        times.append(time.perf_counter() - start)
    return statistics.median(times[1:]) * 1e3


def program_of(case: str, setting: Setting) -> tuple[list[str], list[str]]:
    """Its lines, and the names of its inputs."""
    names = [name for name in compile(case, "case", "exec").co_names if name in INPUTS]
    views = [f"{name} = {name}[..., ::{setting.stride}]" for name in names]
    *statements, result = case.split("; ")
    return [*(views if setting.stride > 1 else []), *statements, f"out = {result}"], names


def peer_of(options: argparse.Namespace) -> Any:
    return importlib.import_module("numpy" if "cpu" in options.device else "cupy")


def load_inputs(peer: Any, folder: Path) -> dict[str, Any]:
    return {name: peer.asarray(np.load(folder / f"{name}.npy")) for name in INPUTS}


def time_peer(
    options: argparse.Namespace, setting: Setting, folder: Path, cases: list[str]
) -> Times:
    np.seterr(all="ignore")
    keep_freed_memory()
    peer = peer_of(options)
    inputs = load_inputs(peer, folder)
    times = {}
    for case in cases:
        try:
            lines, names = program_of(case, setting)
            times[case] = peer_ms(peer, lines, {name: inputs[name] for name in names})
        except Exception as error:
            print(f"{peer.__name__} cannot run {case}: {error}", file=sys.stderr)
    return times


def time_gantry(
    options: argparse.Namespace, setting: Setting, folder: Path, cases: list[str]
) -> Times:
    host = Host(options.gantry)
    # Uploading files before each run would empty caches that stay warm for CuPy.
    resident = load_inputs(peer_of(options), folder) if "cuda" in options.device else {}
    times = {}
    for case in cases:
        lines, names = program_of(case, setting)
        job = {
            "devices": [options.device],
            "inputs": {name: f"{name}.npy" for name in names if name not in resident},
            "program": ["from scipy.special import erf, erfc", *lines],
            "outputs": {"out": []},
        }
        bound = {name: resident[name] for name in names if name in resident}
        try:
            times[case] = host.median_ms(job, folder, bound, RUNS)
        except RuntimeError as error:
            print(f"Gantry cannot run {case}: {error}", file=sys.stderr)
    return times


def measure(options: argparse.Namespace, setting: Setting, pools: list[Executor]) -> list[Row]:
    """`pools` hold the peer's processes and Gantry's, so that the two never share a compiler."""
    cases = [c for c in CASES if not options.words or any(word in c for word in options.words)]
    with tempfile.TemporaryDirectory() as scratch:
        for name, array in make_inputs(setting).items():
            np.save(Path(scratch, name), array)

        def in_shares(contender: int, count: int) -> Times:
            timer = partial((time_peer, time_gantry)[contender], options, setting, Path(scratch))
            shares = pools[contender].map(timer, [cases[k::count] for k in range(count)])
            return {case: ms for share in shares for case, ms in share.items()}

        if options.jobs > 1:
            for contender in (0, 1):
                in_shares(contender, options.jobs)
        rounds = [(in_shares(0, 1), in_shares(1, 1)) for _ in range(options.rounds)]
    theirs, ours = (
        {case: min(each[case] for each in times) for case in times[0]}
        for times in zip(*rounds, strict=True)
    )
    timed = [(theirs[case], ours[case], case) for case in cases if case in theirs and case in ours]
    return [Row(peer / own, peer, own, setting, case) for peer, own, case in timed]


def main() -> None:
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument("words", nargs="*")
    parser.add_argument("--gantry", type=Path, default=ROOT / "build/bin/gantry")
    parser.add_argument("--device", default="cpu")
    parser.add_argument("--sizes", nargs="+", choices=SIDES, default=["small", "large"])
    parser.add_argument("--strides", nargs="+", type=int, default=[1, 2])
    parser.add_argument("--types", nargs="+", choices=["float32", "float64"], default=["float32"])
    parser.add_argument(
        "--jobs",
        type=int,
        default=1,
        help="processes that fill the kernel caches; on a GPU each holds all inputs",
    )
    parser.add_argument("--rounds", type=int, default=1, help="of which each side's best counts")
    options = parser.parse_args()
    settings = map(Setting._make, itertools.product(options.sizes, options.strides, options.types))
    new_pool = partial(ProcessPoolExecutor, options.jobs, multiprocessing.get_context("spawn"))
    with new_pool() as theirs, new_pool() as ours:
        measured = {setting: measure(options, setting, [theirs, ours]) for setting in settings}
    print("  ratio    peer ms  gantry ms  size  stride type     case")
    for row in sorted(itertools.chain(*measured.values())):
        print("{:7.2f} {:10.3f} {:10.3f}  {}  {}".format(*row))
    for setting, rows in measured.items():
        mean = statistics.geometric_mean(row.ratio for row in rows)
        median = statistics.median(row.ratio for row in rows)
        print(f"{setting}: geometric mean {mean:.2f}x, median {median:.2f}x, {len(rows)} cases")


if __name__ == "__main__":
    main()
