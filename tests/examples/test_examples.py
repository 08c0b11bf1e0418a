"""Each example gives what NumPy gives, or what theory says if it draws random numbers."""

import json
import re
import shutil

import numpy as np
import pytest
from conftest import ROOT
from PIL import Image

EXAMPLES = ROOT / "examples"

# Sizes that NumPy, too, gets through quickly.
SMALLER = {
    "capacitor": {"size": 61},
    "coral": {"size": 96, "steps": 300},
    "flow": {"width": 90, "height": 33, "reynolds": 40, "frames": 2, "steps_per_frame": 50},
    "heat": {"size": 100, "steps": 200},
    "mandelbrot": {"width": 60, "height": 40, "steps": 60},
    "photo_filter": {},
    "tides": {},
    "vortices": {"size": 48, "steps": 30},
}
JOBS = [*SMALLER, "option_pricing", "star_cluster"]


def copy_of(name, gantry):
    shutil.copytree(EXAMPLES / name, gantry.folder, dirs_exist_ok=True, ignore=lambda *_: ["out"])
    return json.loads(re.sub(r"(?m)^\s*//.*", "", (gantry.folder / "job.json").read_text()))


def read_input(folder, source):
    if isinstance(source, str):
        return np.array(Image.open(folder / source))
    return np.genfromtxt(folder / source["file"], delimiter=",", skip_header=1)


@pytest.mark.parametrize("name", SMALLER)
def test_agrees_with_numpy(gantry, capsys, name):
    job = copy_of(name, gantry)
    program = (gantry.folder / job["program"]).read_text(encoding="utf-8")
    params = job.get("params", {}) | SMALLER[name]
    inputs = job.get("inputs", {})
    frames = {frame: "out/{frame}.npy" for frame in job.get("frames", {})}
    result = gantry.run(program, inputs, list(job["outputs"]), params=params, frames=frames)

    saved = []
    expected = {name: read_input(gantry.folder, source) for name, source in inputs.items()}
    expected |= params | {"save": lambda _, frame: saved.append(frame)}
    exec(program, expected)
    assert result.stdout == capsys.readouterr().out
    for output, values in [*((o, expected[o]) for o in job["outputs"]), *enumerate(saved)]:
        tolerance = 1e-5 if values.dtype == np.float32 else 1e-12
        np.testing.assert_allclose(
            result[output], values, 0, tolerance * abs(values).max(), strict=True
        )


def test_monte_carlo_finds_the_formulas_price(gantry):
    copy_of("option_pricing", gantry)
    result = gantry("run", "job.json", "--device", "cpu")
    european, asian, knock_out = result["prices"]
    assert european == pytest.approx(float(result.stdout.split()[-1]), abs=0.08)
    assert knock_out < asian < european


def test_the_cluster_keeps_its_energy(gantry):
    copy_of("star_cluster", gantry)
    before, after = gantry("run", "job.json", "--device", "cpu", "--set", "stars=300")["energy"]
    assert before < 0
    assert after == pytest.approx(before, rel=1e-4)


@pytest.mark.parametrize("name", JOBS)
def test_runs_as_it_is_and_writes_its_files(gantry, name):
    job = copy_of(name, gantry)
    gantry("run", "job.json", "--device", "cpu")
    paths = re.findall(r'"(out/[^"]+)"', json.dumps(job))
    assert paths
    for path in (gantry.folder / path.format(frame=1) for path in paths):
        assert path.stat().st_size > 0
        if path.suffix == ".png":
            assert np.array(Image.open(path)).std() > 2


@pytest.mark.parametrize("name", JOBS)
@pytest.mark.parametrize("gpu", ["cuda", "opencl:gpu"])
def test_verifies(gantry, usable_devices, name, gpu):
    if gpu not in usable_devices:
        pytest.skip(f"this machine has no usable {gpu} device")
    copy_of(name, gantry)
    gantry("verify", "job.json", "--device", gpu)
