"""Fixtures for tests that drive the `gantry` executable.

def test_doubles(gantry):
    result = gantry.run("y = x * 2", inputs={"x": np.arange(3)}, outputs=["y"])
    assert result["y"].tolist() == [0, 2, 4]
"""

import json
import os
import signal
import subprocess
import textwrap
from dataclasses import dataclass
from pathlib import Path

import numpy as np
import pytest

ROOT = Path(__file__).resolve().parent.parent
BUILD = Path(os.environ.get("GANTRY_BUILD_DIR", ROOT / "build")).resolve()
EXECUTABLE = BUILD / "bin" / "gantry"
SANITIZED = "ASAN_OPTIONS" in os.environ  # As scripts/test-sanitizers sets it.


@dataclass
class Result:
    code: int
    stdout: str
    stderr: str
    folder: Path

    def __getitem__(self, name):
        """The output that was written to out/NAME.npy."""
        return np.load(self.folder / "out" / f"{name}.npy")

    @property
    def report(self):
        return json.loads((self.folder / "report.json").read_text())

    @property
    def json(self):
        return json.loads(self.stdout)


class Gantry:
    """Runs the executable in a scratch folder, apart from the user's configuration and cache."""

    def __init__(self, folder, cache):
        self.folder = folder
        self.env = {k: v for k, v in os.environ.items() if not k.startswith("GANTRY_")}
        self.env |= {"GANTRY_CACHE_DIR": str(cache), "XDG_CONFIG_HOME": str(folder / "config")}

    def start(self, *arguments, env=None, launcher=(), **options):
        """`LAUNCHER gantry ARGUMENTS` as a process that is still running."""
        pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE}
        return subprocess.Popen(
            [*launcher, EXECUTABLE, *map(str, arguments)],
            cwd=self.folder,
            env=self.env | {name: str(value) for name, value in (env or {}).items()},
            encoding="utf-8",
            errors="replace",
            **pipes | options,
        )

    def __call__(self, *arguments, code=0, **options):
        """Runs `gantry ARGUMENTS` and requires that exit code, or any if it is None."""
        with self.start(*arguments, **options) as process:
            try:
                stdout, stderr = process.communicate(timeout=300)
            finally:
                process.kill()
        assert code in (None, process.returncode), f"exit {process.returncode}\n{stdout}{stderr}"
        return Result(process.returncode, stdout, stderr, self.folder)

    def job(self, program, inputs=None, outputs=(), **keys):
        """Writes job.json. Arrays among `inputs` are saved; a list of `outputs` go to out/."""
        inputs = dict(inputs or {})
        for name, value in inputs.items():
            if isinstance(value, np.ndarray | np.generic):
                inputs[name] = f"{name}.npy"
                np.save(self.folder / inputs[name], value)
        if not isinstance(outputs, dict):
            outputs = {name: f"out/{name}.npy" for name in outputs}
        lines = textwrap.dedent(program).strip("\n").split("\n")
        job = {"devices": ["cpu"], "inputs": inputs, "program": lines, "outputs": outputs} | keys
        (self.folder / "job.json").write_text(json.dumps(job, indent=2))
        return "job.json"

    def run(self, program, inputs=None, outputs=(), *, flags=(), code=0, env=None, **keys):
        """Writes a job and runs it. Other keywords, such as `params`, are its keys."""
        job = self.job(program, inputs, outputs, **keys)
        return self("run", job, "--report", "report.json", *flags, code=code, env=env)


def pytest_addoption(parser):
    parser.addoption("--slow", action="store_true", help="also run the tests that take minutes")


def pytest_sessionstart():
    """`nohup` and `&` ignore these, and so would every `gantry` that a test tries to interrupt."""
    for number in (signal.SIGINT, signal.SIGHUP):
        if signal.getsignal(number) == signal.SIG_IGN:
            signal.signal(number, signal.SIG_DFL)


def pytest_runtest_setup(item):
    if item.get_closest_marker("slow") and not item.config.getoption("--slow"):
        pytest.skip("it takes minutes; pass --slow")
    if SANITIZED and (marker := item.get_closest_marker("unsanitized")):
        pytest.skip(f"not under the sanitizers: {marker.args[0]}")


@pytest.fixture(scope="session")
def kernel_cache(tmp_path_factory):
    return tmp_path_factory.mktemp("kernel-cache")


@pytest.fixture(scope="session")
def installed(tmp_path_factory):
    """The prefix of an installation, which has been moved since."""
    folder = tmp_path_factory.mktemp("install")
    subprocess.run(["cmake", "--install", BUILD, "--prefix", folder / "first"], check=True)
    return (folder / "first").rename(folder / "moved")


@pytest.fixture
def gantry(tmp_path, kernel_cache):
    return Gantry(tmp_path, kernel_cache)


@pytest.fixture(scope="session")
def usable_devices(tmp_path_factory, kernel_cache):
    """The selectors, of those that `device` takes, that can run a job on this machine."""
    gantry = Gantry(tmp_path_factory.mktemp("probe"), kernel_cache)
    return {s for s in SELECTORS if gantry.run("x = 1", devices=[s], code=None).code != 3}


SELECTORS = ["cpu", "opencl:cpu", "opencl:gpu", "cuda"]


@pytest.fixture(params=SELECTORS)
def device(request, usable_devices):
    """Repeats a test on each kind of device. Pass it on as `devices=[device]`."""
    if request.param not in usable_devices:
        pytest.skip(f"this machine has no usable {request.param} device")
    return request.param
