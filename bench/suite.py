"""The data of each workload. Its program is the file of the same name in workloads/."""

import json
import shutil
from collections.abc import Callable
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

Array = NDArray[Any]
SIZES = ("small", "medium", "large")


@dataclass
class Data:
    inputs: dict[str, Array]
    outputs: list[str]
    params: dict[str, float] = field(default_factory=dict)
    tolerance: float = 1e-4  # Of each output's relative L2 error.


class Source:
    """Seeded random arrays, and a choice among the three sizes."""

    def __init__(self, size: str) -> None:
        self.level = SIZES.index(size)
        self.random = np.random.default_rng(0)

    def __call__(self, *choices: Any) -> Any:
        return choices[self.level]

    def uniform(self, shape: Any, low: float = 0, high: float = 1, dtype: Any = "f4") -> Array:
        values: Array = self.random.random(shape, dtype)
        return low + (high - low) * values

    def normal(self, shape: Any, dtype: Any = "f4") -> Array:
        values: Array = self.random.standard_normal(shape, dtype)
        return values


WORKLOADS: dict[str, Callable[[Source], Data]] = {}


def workload(make: Callable[[Source], Data]) -> None:
    WORKLOADS[make.__name__] = make


def write_job(name: str, size: str, folder: Path) -> float:
    """Writes folder/job.json and its files, and returns the tolerance."""
    data = WORKLOADS[name](Source(size))
    (folder / "inputs").mkdir(parents=True, exist_ok=True)
    for key, array in data.inputs.items():
        np.save(folder / "inputs" / f"{key}.npy", array)
    shutil.copy(Path(__file__).parent / "workloads" / f"{name}.py", folder)
    job = {
        "params": data.params,
        "inputs": {key: f"inputs/{key}.npy" for key in data.inputs},
        "program": f"{name}.py",
        "outputs": {key: f"{key}.npy" for key in data.outputs},
    }
    (folder / "job.json").write_text(json.dumps(job, indent=2))
    return data.tolerance


@workload
def black_scholes(s: Source) -> Data:
    n = s(5003, 2**23, 2**26)
    ranges = {"price": (5, 30), "strike": (1, 100), "term": (0.25, 9.25)}
    inputs = {key: s.uniform(n, *ends) for key, ends in ranges.items()}
    return Data(inputs, ["calls", "puts"], {"interest": 0.02, "volatility": 0.3})


@workload
def heat2d(s: Source) -> Data:
    n = s(99, 3072, 8192)
    return Data({"plate": s.uniform((n, n))}, ["plate"], {"steps": s(21, 40, 100)})


@workload
def poisson_walls(s: Source) -> Data:
    n = s(37, 128, 256)
    inputs = {"field": s.uniform((n, n), 0, 1, "f8"), "charge": s.uniform((n, n), 0, 1e-3, "f8")}
    return Data(inputs, ["field"], {"steps": s(45, 2000, 2000)}, 1e-10)


@workload
def gray_scott(s: Source) -> Data:
    n = s(83, 1024, 4096)
    inputs = {"food": s.uniform((n, n), 0.5, 1), "catalyst": s.uniform((n, n), 0, 0.25)}
    return Data(inputs, ["food", "catalyst"], {"steps": s(19, 100, 100)})


@workload
def wave3d(s: Source) -> Data:
    start = s.uniform((s(23, 192, 448),) * 3)
    return Data({"new": start, "old": start}, ["new"], {"steps": s(9, 20, 40)})


@workload
def mandelbrot(s: Source) -> Data:
    line = np.linspace(-1.5, 1.5, s(91, 1024, 4096), dtype="f4")
    return Data({"across": line - 0.5, "down": line}, ["age"], {"steps": 100}, 1e-2)


@workload
def nbody(s: Source) -> Data:
    n = s(157, 2048, 16384)
    inputs = {"place": s.normal((n, 3)), "speed": s.normal((n, 3)), "mass": s.uniform(n) / n}
    return Data(inputs, ["place", "speed"], {"steps": 4})


@workload
def nearest_centre(s: Source) -> Data:
    inputs = {"samples": s.uniform((s(907, 2**18, 2**22), 8)), "means": s.uniform((64, 8))}
    return Data(inputs, ["cluster", "cost"], tolerance=5e-3)


@workload
def norm_softmax(s: Source) -> Data:
    scores = s.normal((s(41, 8192, 131072), 1000))
    return Data({"scores": scores, "scale": s.uniform(1000)}, ["chances"])


@workload
def column_stats(s: Source) -> Data:
    data = 5 + s.normal((s(911, 2**18, 2**21), 48), "f8")
    return Data({"data": data}, ["least", "most", "average", "sigma", "strays"], tolerance=1e-10)


@workload
def conjugate_gradient(s: Source) -> Data:
    n = s(47, 512, 1024)
    return Data({"load": s.normal((n, n), "f8")}, ["solution"], {"steps": s(15, 100, 200)}, 1e-8)


@workload
def mlp(s: Source) -> Data:
    n = s(43, 1024, 2048)
    layers = {key: s.normal((n, n)) / n**0.5 for key in ("first", "second")}
    batch = s.normal((s(59, 1024, 16384), n))
    return Data({"batch": batch, "bias": s.uniform(n), **layers}, ["answer"])


@workload
def fft_blur(s: Source) -> Data:
    n = s(60, 2048, 8192)
    squared = np.add.outer(np.fft.fftfreq(n) ** 2, np.fft.rfftfreq(n) ** 2).astype("f4")
    return Data({"picture": s.uniform((n, n)), "transfer": np.exp(-50 * squared)}, ["smooth"])


@workload
def lorenz_curve(s: Source) -> Data:
    wealth = np.exp(s.normal(s(5003, 2**22, 2**25), "f8"))
    return Data({"wealth": wealth}, ["curve"], tolerance=1e-10)


# The rest have awkward sizes on purpose.


@workload
def life(s: Source) -> Data:
    cells = (s.uniform(s((61, 75), (1501, 1499), (6007, 5003))) < 0.3).astype("u1")
    return Data({"cells": cells}, ["cells"], {"steps": s(13, 50, 100)}, 0)


@workload
def fdtd(s: Source) -> Data:
    shape = s((53, 71), (1001, 1103), (3001, 3203))
    inputs = {"ez": s.normal(shape), "medium": s.uniform(shape, 0.2, 0.5)}
    return Data(inputs, ["ez"], {"steps": s(17, 60, 150)})


@workload
def seismic(s: Source) -> Data:
    start = s.normal(s((57, 66), (1203, 1501), (4501, 4099)))
    inputs = {"new": start, "old": start, "stiffness": s.uniform(start.shape, 0.05, 0.2)}
    return Data(inputs, ["new"], {"steps": s(11, 50, 100)})


@workload
def burgers(s: Source) -> Data:
    flow = s.uniform(s(1009, 500_009, 3_000_017), -1, 1, "f8")
    return Data({"flow": flow}, ["flow"], {"steps": s(29, 150, 400)}, 1e-10)


@workload
def allen_cahn(s: Source) -> Data:
    phase = s.uniform(s((17, 19, 21), (101, 113, 127), (301, 283, 317)), -1, 1, "f8")
    return Data({"phase": phase}, ["phase"], {"steps": s(7, 20, 30)}, 1e-10)


@workload
def shallow_water(s: Source) -> Data:
    depth = s.uniform(s((49, 63), (701, 903), (2503, 3001)), 1, 1.5)
    return Data({"depth": depth}, ["depth", "east"], {"steps": s(9, 50, 100)}, 1e-3)


@workload
def pendulums(s: Source) -> Data:
    n = s(1013, 200_003, 4_000_037)
    inputs = {"angle": s.uniform(n, -2, 2), "damping": s.uniform(n, 0, 0.3)}
    return Data(inputs, ["angle"], {"steps": s(25, 100, 200)})


@workload
def kernel_density(s: Source) -> Data:
    at, seen = s.normal((2, s(211, 10_007, 100_003))), s.normal((2, s(97, 2003, 5003)))
    return Data({"at_x": at[0], "at_y": at[1], "seen_x": seen[0], "seen_y": seen[1]}, ["density"])


@workload
def logistic(s: Source) -> Data:
    features = s.normal((s(503, 200_003, 2_000_003), 37))
    labels = (features[:, 0] + features[:, 1] > 0).astype("f4")
    return Data({"features": features, "labels": labels}, ["weights"], {"steps": 20})


@workload
def edges(s: Source) -> Data:
    return Data({"photo": s.uniform(s((67, 93), (2003, 3001), (6007, 8009)))}, ["outline"])


@workload
def group_means(s: Source) -> Data:
    n = s(10_007, 4_000_037, 30_000_001)
    inputs = {"key": s.random.integers(0, 300, n), "amount": s.uniform(n, dtype="f8")}
    return Data(inputs, ["means"], {"groups": 300}, 1e-10)


@workload
def batch_norm(s: Source) -> Data:
    images = s.normal(s((3, 5, 9, 11), (17, 67, 57, 59), (125, 131, 57, 59)))
    return Data({"images": images, "gain": s.uniform(images.shape[1])}, ["active"])
