"""The benchmark's programs give NumPy's answers, and its report adds up."""

import json
import re
import runpy
import subprocess
import sys
from pathlib import Path

import pytest
from conftest import EXECUTABLE

BENCH = Path(__file__).parents[2] / "bench"


def script(name, *arguments):
    command = [sys.executable, "-B", BENCH / name, *arguments]
    return subprocess.run(command, capture_output=True, text=True)


def test_every_workload_agrees_with_numpy(tmp_path, kernel_cache, monkeypatch):
    monkeypatch.setenv("GANTRY_CACHE_DIR", str(kernel_cache))
    saved = tmp_path / "times.json"
    done = script("run.py", "--gantry", EXECUTABLE, "--size", "small", "--save", saved)
    assert done.returncode == 0, done.stdout + done.stderr
    times = json.loads(saved.read_text())
    assert set(times) == {file.stem for file in (BENCH / "workloads").glob("*.py")}
    assert all(set(row) == {"numpy", "gantry cpu"} for row in times.values())


def test_the_speed_up_is_over_the_fastest_peer(tmp_path):
    times = {
        "first": {"numpy": 80, "jax": 8, "gantry cuda": 1},
        "second": {"numpy": 6, "gantry cuda": 3},
    }
    (tmp_path / "times.json").write_text(json.dumps(times))
    assert script("report.py", tmp_path / "times.json").stdout.splitlines()[2:] == [
        "| first | 80 | 8 | 1 | 8.00 |",
        "| second | 6 | - | 3 | 2.00 |",
        "| Geometric mean |  |  |  | 4.00 |",
    ]


def test_breadth_times_every_function_that_the_manual_lists():
    manual = (BENCH.parent / "docs/language.md").read_text(encoding="utf-8")
    table = manual[manual.index("| Arithmetic |") : manual.index("| Other | `pi")]
    listed = {name for names in re.findall("`(.*)`", table) for name in names.split()}
    cases = " ".join(runpy.run_path(BENCH / "breadth_cases.py")["CASES"])
    assert len(listed) > 190
    assert listed - set(re.findall(r"np\.([\w.]+)", cases)) == set()


@pytest.mark.unsanitized("it loads libgantry into Python")
def test_breadth_runs_every_case(kernel_cache, monkeypatch):
    monkeypatch.setenv("GANTRY_CACHE_DIR", str(kernel_cache))
    done = script("breadth.py", "--gantry", EXECUTABLE, "--sizes", "small", "--strides", "2")
    assert (done.returncode, done.stderr) == (0, "")
    assert "geometric mean" in done.stdout
