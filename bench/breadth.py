#!/usr/bin/env python3
"""Times each function of the language against NumPy, or against CuPy for a GPU.

    bench/breadth.py                              # on the CPU
    bench/breadth.py --device cuda --sizes large  # needs CuPy
    bench/breadth.py sort fft                     # only the cases that hold one of these words

Prints the cases from the worst ratio to the best. A ratio above 1 means that Gantry is faster.
"""

import argparse
import importlib
import itertools
import json
import statistics
import subprocess
import tempfile
import time
from pathlib import Path
from typing import Any

import numpy as np

ROOT = Path(__file__).resolve().parent.parent
SIDES = {"small": 30, "large": 1500}

# x and y are float32 matrices, v and w float32 vectors of as many elements, k an int32 matrix, i a
# vector of positions in v, m a mask, z a complex matrix, and r a short sorted vector.
UNARY = """abs negative sign square sqrt reciprocal floor ceil trunc round exp expm1 log log1p log2
    log10 sin cos tan arcsin arccos arctan sinh cosh tanh arcsinh arctanh isnan isfinite signbit"""
BINARY = """add multiply divide floor_divide remainder power maximum hypot arctan2 copysign
    logaddexp nextafter less logical_and"""
ALONG_AXES = "sum prod max mean var any argmax count_nonzero linalg.norm cumsum sort argsort"
OTHERS = """k // 7; k % (k + 1); k << 3; k & 5; k ** 2; x.astype(np.int32); k.astype(np.float64)
    z * z; z / (z + 1); np.abs(z); np.exp(z); np.sqrt(z); np.where(m, x, y); np.clip(x, 0.2, 0.8)
    np.ones_like(x); np.arange(x.size); np.linspace(0, 1, x.size); np.eye(len(x)); x.copy()
    x.T.copy(); np.flip(x).copy(); np.roll(x, 3, 1); np.pad(x, 2); np.pad(x, 2, mode='reflect')
    np.tile(x, (2, 1)); np.repeat(x, 2, axis=1); np.concatenate([x, y], axis=1)
    np.stack([x, y], axis=-1); np.triu(x); np.diag(r); np.diff(x); np.cumprod(x, axis=1)
    x @ y; x @ y[0]; y[0] @ x; np.dot(v, w); np.outer(x[0], y[0]); np.cov(x); z @ z
    x.reshape(-1, 10, 10) @ y.reshape(-1, 10, 10); v[i]; x[i[:len(x)] % len(x)]; x[m]
    np.nonzero(m)[1]; np.searchsorted(r, v); np.bincount(i % 100); np.bincount(i, weights=v)
    np.histogram(v, 50)[0]; np.interp(v, r, r); np.convolve(v, r[:9]); np.fft.fft(z)
    np.fft.fft(z, axis=0); np.fft.fft2(z); np.fft.rfft(v); np.fft.irfft2(z); np.fft.fft(z[:, 1:])
    np.fft.fftshift(x); np.random.rand(x.size); np.random.randn(x.size)
    np.random.randint(0, 100, x.size)"""
CASES = [
    *(f"np.{name}(x)" for name in UNARY.split()),
    *(f"np.{name}(x, y)" for name in BINARY.split()),
    *(f"np.{name}({at})" for name in ALONG_AXES.split() for at in ("v", "x, axis=0", "x, axis=1")),
    *(case.strip() for case in OTHERS.replace("\n", ";").split(";")),
]


def make_inputs(side: int, step: int) -> dict[str, np.ndarray]:
    """The last axes are `step` times too long, for the cases to stride over."""
    random = np.random.default_rng(0).random
    matrix, vector = (side, side * step), side * side * step
    return {
        "x": random(matrix, np.float32),
        "y": random(matrix, np.float32) + 0.5,
        "v": random(vector, np.float32),
        "w": random(vector, np.float32),
        "k": (random(matrix) * 1000).astype(np.int32),
        "i": (random(vector) * side * side).astype(np.int64),
        "m": random(matrix) < 0.5,
        "z": (random(matrix) + 1j * random(matrix)).astype(np.complex64),
        "r": np.sort(random(side * step, np.float32)),
    }


def peer_ms(peer: Any, program: str, inputs: dict[str, Any]) -> float:
    code = compile(program, "case", "exec")
    times = []
    for _ in range(4):
        start = time.perf_counter()
        exec(code, inputs | {"np": peer})
        if peer is not np:
            peer.cuda.Device().synchronize()
        times.append(time.perf_counter() - start)
    return statistics.median(times[1:]) * 1e3


def gantry_ms(options: argparse.Namespace, folder: Path, program: str, names: list[str]) -> float:
    job = {
        "inputs": {name: f"{name}.npy" for name in names},
        "program": program.split("\n"),
        "outputs": {"out": "out.npy"},
    }
    (folder / "job.json").write_text(json.dumps(job))
    command = [options.gantry, "bench", folder / "job.json", "--device", options.device]
    printed = subprocess.check_output([*command, "--runs", "5", "--json"])
    return float(json.loads(printed)["median_ms"])


def measure(options: argparse.Namespace, size: str, step: int) -> list[tuple[float, str]]:
    peer = importlib.import_module("numpy" if "cpu" in options.device else "cupy")
    arrays = make_inputs(SIDES[size], step)
    resident = {name: peer.asarray(array) for name, array in arrays.items()}
    rows = []
    with tempfile.TemporaryDirectory() as scratch:
        for name, array in arrays.items():
            np.save(Path(scratch, name), array)
        for case in CASES:
            if options.words and not any(word in case for word in options.words):
                continue
            names = [name for name in compile(case, "case", "eval").co_names if name in arrays]
            views = [f"{name} = {name}[..., ::{step}]" for name in names if step > 1]
            program = "\n".join([*views, f"out = {case}"])
            theirs = peer_ms(peer, program, resident)
            ours = gantry_ms(options, Path(scratch), program, names)
            rows.append((theirs / ours, f"{theirs:10.3f} {ours:10.3f}  {size} {step:6}  {case}"))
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
    options = parser.parse_args()
    np.seterr(all="ignore")
    rows = []
    for size, step in itertools.product(options.sizes, options.strides):
        rows += measure(options, size, step)
    print("  ratio    peer ms  gantry ms  size  stride  case")
    for ratio, rest in sorted(rows):
        print(f"{ratio:7.2f} {rest}")
    print(f"geometric mean {statistics.geometric_mean(ratio for ratio, _ in rows):.2f}x")


if __name__ == "__main__":
    main()
