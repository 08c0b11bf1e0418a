"""Times each file format against NumPy and Pillow, and a sweep against separate runs.

Usage: python bench/files.py [--gantry PATH] [CASE...]

Each figure is the best of several tries, taken in turn with the peer's, on files in the page cache.
Gantry's times are the "read" and "write" of its report. A small case is the mean of many files,
which Gantry takes as one sweep. "write" makes a new file, and "replace" writes over an earlier one.
"""

import argparse
import json
import shutil
import statistics
import subprocess
import tempfile
import time
from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np
from PIL import Image

Array = np.ndarray[Any, Any]

TRIES = 3
SMALL_FILES = 200


def floats(side: int) -> Array:
    return np.random.default_rng(0).random((side, side), np.float32)


def table(rows: int) -> Array:
    return np.random.default_rng(0).standard_normal((rows, 8))


def picture(side: int, tints: list[float], dtype: type) -> Array:
    ramp = np.add.outer(np.arange(side), np.arange(side))[..., None] * tints
    noisy: Array = ramp + np.random.default_rng(0).integers(0, 8, ramp.shape)
    return noisy.astype(dtype).squeeze()


@dataclass
class Format:
    ending: str
    make: Callable[[int], Array]
    sizes: tuple[int, int]  # What `make` takes for the small case and for the large one.
    save: Callable[[Path, Array], object]
    load: Callable[[Path], object]
    written: bool = True  # Whether Gantry writes this form too.


def text_format(ending: str, mark: str) -> Format:
    save = partial(np.savetxt, fmt="%.17g", delimiter=mark)
    return Format(ending, table, (100, 100_000), save, partial(np.loadtxt, delimiter=mark))


def png_format(tints: list[float], dtype: type) -> Format:
    return Format(
        "png",
        partial(picture, tints=tints, dtype=dtype),
        (64, 2048),
        # Gantry's own level. Pillow's default is several times slower.
        lambda path, x: Image.fromarray(x).save(path, compress_level=2),
        lambda path: np.asarray(Image.open(path)),
    )


def member(path: Path) -> object:
    return np.load(path)["arr_0"]


def in_c_order(path: Path) -> object:
    return np.ascontiguousarray(np.load(path))


SIDES = (48, 6000)
FORMATS = {
    "npy": Format("npy", floats, SIDES, np.save, np.load),
    "npy-fortran": Format("npy", lambda n: floats(n).T, SIDES, np.save, in_c_order, False),
    "npz": Format("npz", floats, SIDES, np.savez, member),
    "npz-deflated": Format("npz", floats, (48, 2048), np.savez_compressed, member, False),
    "bin": Format("bin", floats, SIDES, lambda p, x: x.tofile(p), partial(np.fromfile, dtype="f4")),
    "csv": text_format("csv", ","),
    "tsv": text_format("tsv", "\t"),
    "txt": text_format("txt", " "),
    "png-rgb": png_format([0.01, 0.02, 0.03], np.uint8),
    "png-16": png_format([10], np.uint16),
}


def each_ms(action: Callable[[Any], object], items: list[Any]) -> float:
    start = time.perf_counter()
    for item in items:
        action(item)
    return (time.perf_counter() - start) * 1e3 / len(items)


def runner(gantry: Path, folder: Path, **job: object) -> Callable[..., bytes]:
    path = folder / "job.json"
    path.write_text(json.dumps({"devices": ["cpu"]} | job))
    return lambda *flags: subprocess.check_output([gantry, "run", path, "--quiet", *flags])


def time_format(
    gantry: Path, folder: Path, form: Format, array: Array, count: int
) -> dict[str, tuple[float, float]]:
    """For each action, the peer's time and Gantry's for one of `count` files."""
    source, out, report = folder / f"source.{form.ending}", folder / "out", folder / "report.json"
    copies = [out / f"{index}.{form.ending}" for index in range(count)]
    form.save(source, array)
    run = runner(
        gantry,
        folder,
        inputs={"x": {"file": source.name, "dtype": array.dtype.name}},
        program=[],
        outputs={"x": f"out/{{index}}.{form.ending}" if form.written else []},
        sweep={"copy": list(range(count))},
    )
    peer: dict[str, list[float]] = {"read": [], "write": [], "replace": []}
    ours: dict[str, list[float]] = {"read": [], "write": [], "replace": []}
    writes = ["write", "replace"] if form.written else []
    for _ in range(TRIES):
        peer["read"].append(each_ms(form.load, [source] * count))
        out.mkdir()
        for action in writes:
            peer[action].append(each_ms(lambda path: form.save(path, array), copies))
        for path in out.iterdir():
            path.unlink()
        for turn, action in enumerate(["write", "replace"]):
            run("--report", report)
            times = json.loads(report.read_text())["times_ms"]
            ours[action].append(times["write"] / count)
            if turn == 0:
                ours["read"].append(times["read"] / count)
        shutil.rmtree(out)
    source.unlink()
    return {action: (min(peer[action]), min(ours[action])) for action in ["read", *writes]}


def time_formats(gantry: Path, folder: Path, names: list[str]) -> None:
    print(f"{'':30}{'MB':>8}{'peer ms':>10}{'ms':>10}{'ratio':>8}")
    for position, (size, count) in enumerate([("small", SMALL_FILES), ("large", 1)]):
        ratios = []
        for name in names:
            form = FORMATS[name]
            array = form.make(form.sizes[position])
            for action, (peer, ours) in time_format(gantry, folder, form, array, count).items():
                ratios.append(peer / ours)
                label = f"{size} {name} {action}"
                print(f"{label:30}{array.nbytes / 1e6:8.2f}{peer:10.3f}{ours:10.3f}", end="")
                print(f"{ratios[-1]:8.2f}", flush=True)
        mean = statistics.geometric_mean(ratios)
        print(f"{size}: geometric mean {mean:.2f}, worst {min(ratios):.2f}\n")


def time_sweep(gantry: Path, folder: Path) -> None:
    np.save(folder / "x.npy", np.arange(1000.0))
    job = {"inputs": {"x": "x.npy"}, "program": ["y = x * a"], "outputs": {"y": "out/{a}.npy"}}
    values = list(range(1000))
    run = runner(gantry, folder, params={"a": 0}, **job)
    separate = each_ms(lambda a: run("--set", f"a={a}", "--out", folder / "a"), values)
    run = runner(gantry, folder, sweep={"a": values}, **job)
    swept = each_ms(lambda out: run("--out", out), [folder / "b"]) / len(values)
    print(f"A small job: {separate:.2f} ms by itself, {swept:.2f} ms in a sweep of {len(values)}")


def main() -> None:
    cases = [*FORMATS, "sweep"]
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("--gantry", type=Path, default=Path("build/bin/gantry"))
    parser.add_argument("cases", nargs="*", default=cases, help=", ".join(cases))
    arguments = parser.parse_args()
    if unknown := set(arguments.cases) - set(cases):
        parser.error(f"unknown case {unknown.pop()}; choose from {', '.join(cases)}")
    with tempfile.TemporaryDirectory() as scratch:
        if formats := [name for name in arguments.cases if name in FORMATS]:
            time_formats(arguments.gantry.resolve(), Path(scratch), formats)
        if "sweep" in arguments.cases:
            time_sweep(arguments.gantry.resolve(), Path(scratch))


if __name__ == "__main__":
    main()
