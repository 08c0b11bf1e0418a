"""Each command, as a user meets it."""

import itertools
import json
import os
import pty
import re
import select
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest

X = {"x": np.linspace(0, 1, 1000, dtype=np.float32)}
ENDLESS = "x = np.ones(100_000)\nfor t in range(10**9):\n    x = np.sort(x * 1.5 - 0.5)\nprint(x)"


def on_a_terminal(gantry, *arguments, until, **env):
    """What the command writes to standard error when that is a terminal, up to some text."""
    screen, terminal = pty.openpty()
    env = {"TERM": "xterm", "NO_COLOR": ""} | env
    with gantry.start(*arguments, stderr=terminal, env=env) as process:
        shown = ""
        while until not in shown and select.select([screen], [], [], 60)[0]:
            shown += os.read(screen, 1 << 16).decode()
        process.kill()
    os.close(terminal)
    os.close(screen)
    return shown


def test_help_and_version(gantry):
    assert re.fullmatch(r"gantry \d+\.\d+\.\d+\n", gantry("--version").stdout)
    for command in ["", "run", "check", "verify", "bench", "devices", "doctor", "init", "cache"]:
        assert "Examples:" in gantry(*command.split(), "--help").stdout
    assert "run" in gantry(code=2).stderr
    assert 'did you mean "verify"' in gantry("verfy", code=2).stderr
    assert "gantry run job.json" in gantry("job.json", code=2).stderr
    assert gantry("help", "run").stdout == gantry("run", "--help").stdout
    assert gantry("version").stdout == gantry("--version").stdout


def test_a_mistyped_flag_gets_the_nearest(gantry):
    assert 'mean "--device"' in gantry("run", "job.json", "--devices", "cpu", code=2).stderr
    assert 'mean "--only"' in gantry("plugin", "check", "x", "--onyl=ops", code=2).stderr
    assert "`gantry plugin new --help`" in gantry("plugin", "new", code=2).stderr


def test_init_writes_a_job_that_runs(gantry):
    gantry("init", "heat")
    result = gantry("run", "heat/job.json", "--device", "cpu", "--set", "steps=3")
    assert result.stdout == "peak = 100.0\n"
    assert (gantry.folder / "heat/out/u.png").exists()
    (gantry.folder / "heat/program.py").write_text("mine")
    assert "exists" in gantry("init", "heat", code=2).stderr
    assert (gantry.folder / "heat/program.py").read_text() == "mine"


def test_the_report(gantry):
    result = gantry.run("y = x * 2 + 1", X, ["y"], devices=["absent", "cpu"], math="fast")
    report = result.report
    assert (report["device"], report["math"], "error" in report) == ("cpu:0", "fast", False)
    assert [skip["selector"] for skip in report["skipped"]] == ["absent"]
    assert [(k["lines"], k["launches"]) for k in report["kernels"]] == [([1], 1)]
    assert report["times_ms"]["total"] >= report["times_ms"]["run"] > 0
    assert result.stderr.count("absent:") == 1
    assert "ran on cpu:0" in result.stderr


@pytest.mark.parametrize(
    ("program", "keys", "code"),
    [
        ("assert x[0] > 5, 'too small'", {}, 1),
        ("y = x[np.array([1000])]\nprint(y)", {}, 2),
        ("y = (", {}, 2),
        ("y = 1", {"unknown": 1}, 2),
        ("y = 1", {"devices": ["absent"]}, 3),
        (ENDLESS, {"timeout": 0.2}, 4),
    ],
)
def test_exit_codes_are_in_the_report(gantry, program, keys, code):
    result = gantry.run(program, X, code=code, **keys)
    assert result.report["error"]["code"] == code
    assert result.report["error"]["message"].strip() in result.stderr


def test_a_bad_input_outranks_a_missing_device(gantry):
    gantry.run("y = x", {"x": "missing.npy"}, devices=["absent"], code=2)


def test_quiet_and_a_report_on_standard_output(gantry):
    job = gantry.job("y = x", X, ["y"], devices=["absent", "cpu"])
    result = gantry("run", job, "--quiet", "--report", "-")
    assert (result.stderr, result.json["device"]) == ("", "cpu:0")


def test_no_fusion_gives_more_kernels_and_the_same_bits(gantry):
    fused = gantry.run("y = x * 2 + 1", X, ["y"])["y"]
    result = gantry.run("y = x * 2 + 1", X, ["y"], flags=["--no-fusion"])
    assert len(result.report["kernels"]) == 2
    assert result["y"].tobytes() == fused.tobytes()


def test_progress_shows_only_on_a_terminal(gantry):
    job = gantry.job(ENDLESS)
    assert re.search(r"\d+/1000000000, .* left", on_a_terminal(gantry, "run", job, until="left"))
    assert not set(gantry("run", job, "--timeout", 1, code=4).stderr) & {"\r", "\x1b"}


@pytest.mark.parametrize(
    ("loop", "shows"),
    [
        ("for i in range(2):\n  for t in range(10**9):", r" 0/2, \d+ s so far"),
        ("while x[0] > 0:\n  for t in range(3):", r"step \d+, \d+ s so far"),
    ],
)
def test_a_loop_with_no_estimate_shows_its_time_so_far(gantry, loop, shows):
    job = gantry.job(f"x = np.ones(100_000)\n{loop}\n    x = np.sort(x * 1.5 - 0.5)\n  print(x)")
    assert re.search(shows, on_a_terminal(gantry, "run", job, until="so far"))


def test_no_color(gantry):
    assert "\x1b[1;31m" in on_a_terminal(gantry, "run", "missing.json", until="\n")
    assert "\x1b" not in on_a_terminal(gantry, "run", "missing.json", until="\n", NO_COLOR="1")


def test_the_trace_ties_kernels_to_lines(gantry):
    gantry.run("y = np.sort(x)\ns = (y * y).sum()", X, ["s"], flags=["--trace", "trace.json"])
    events = json.loads((gantry.folder / "trace.json").read_text())["traceEvents"]
    spans = [event for event in events if event["ph"] == "X"]
    assert all(span["ts"] >= 0 and span["dur"] >= 0 for span in spans)
    assert {"read", "run", "write"} <= {span["name"] for span in spans}
    assert "s = (y * y).sum()" in [span.get("args", {}).get("line 2") for span in spans]


def test_no_spans_overlap_on_a_track_of_the_trace(gantry):
    devices = ["cpu", "opencl:cpu"]
    flags = ["--trace", "trace.json", "--all-devices"]
    sweep = {"k": list(range(200))}
    gantry.run("s = (x * k).sum()", X, {"s": "-"}, devices=devices, sweep=sweep, flags=flags)
    events = json.loads((gantry.folder / "trace.json").read_text())["traceEvents"]
    spans = sorted((e["tid"], e["ts"], e["ts"] + e["dur"]) for e in events if e["ph"] == "X")
    assert len(spans) > 200
    for (track, _, end), (next_track, start, _) in itertools.pairwise(spans):
        assert track != next_track or end <= start + 1e-3


def test_check_needs_no_device_and_writes_nothing(gantry):
    job = gantry.job("y = (x[:, None] * x).sum(0)", X, ["y"], devices=["absent"])
    page = gantry("check", job).stdout
    assert re.search(r"output +y +float32 \(1000,\)", page)
    assert "1 kernel, peak memory" in page
    assert not (gantry.folder / "out").exists()


def test_check_finds_what_a_run_would(gantry):
    assert "program:1" in gantry("check", gantry.job("y = x + np.ones(3)", X), code=2).stderr
    assert "picture" in gantry("check", gantry.job("y = x", X, {"y": "y.png"}), code=2).stderr
    job = gantry.job("y = x\nwhile y.sum() > 1:\n    y = y / 2", X, ["y"])
    assert "depends on the data" in gantry("check", job).stdout


def test_check_emit_shows_the_code(gantry, device):
    job = gantry.job("y = np.sqrt(x)", X, ["y"], devices=[device])
    listing = gantry("check", job, "--emit").stdout.split("// ---- elementwise")[1]
    assert "sqrt" in listing.lower()
    assert not (gantry.folder / "out").exists()


def test_bench_starts_each_run_from_fresh_inputs(gantry, device):
    program = "assert x[0] == 0\nx += 1\nprint('quiet')"
    job = gantry.job(program, {"x": np.zeros(300_000)}, ["x"], devices=[device])
    figures = gantry("bench", job, "--json", "--runs", 4).json
    assert figures["device"].startswith(device.split(":")[0])
    assert figures["runs"] == 4
    assert 0 < figures["min_ms"] <= figures["median_ms"] <= figures["max_ms"]
    assert any(kernel["gb_per_s"] > 0 for kernel in figures["kernels"])
    assert "GB/s" in gantry("bench", job, "--runs", 1).stdout
    assert not (gantry.folder / "out").exists()


def test_verify_compares_each_output(gantry, device):
    job = gantry.job("y = x * 3 + 1\nz = np.log(x)\nn = np.argmax(x)", X, ["y", "z", "n"])
    page = gantry("verify", job, "--device", device).stdout
    assert re.search(r" y +ok +the same bits", page)
    assert len(re.findall(r" ok ", page)) == 3
    assert not (gantry.folder / "out").exists()


@pytest.mark.parametrize(
    ("wrong", "tolerance", "code"),
    [("y[i] * 1.001f", [], 1), ("y[i] * 1.001f", ["--tolerance", 0.01], 0)]
    + [("y[i] * 1.000001f", [], 0), ("NAN", ["--tolerance", 0.01], 1)],
)
def test_verify_finds_a_wrong_kernel(gantry, usable_devices, wrong, tolerance, code):
    if "opencl:cpu" not in usable_devices:
        pytest.skip("this machine has no usable opencl:cpu device")
    source = f"kernel void keep(global float* y) {{ int i = 500; y[i] = {wrong}; }}"
    (gantry.folder / "keep.cl").write_text(source)
    kernels = {"keep": {"opencl": "keep.cl", "grid": 1, "block": 1, "args": ["y: inout float32[]"]}}
    job = gantry.job("def keep(y):\n    pass\nkeep(x)", X, ["x"], kernels=kernels)
    page = gantry("verify", job, *tolerance, code=code).stdout
    assert ("DIFFERS" in page and "[500]" in page) == bool(code)


def test_verify_fails_on_a_named_device_that_is_absent(gantry):
    gantry("verify", gantry.job("y = x", X, ["y"]), "--device", "absent", code=3)


def test_eight_runs_share_a_cache_that_can_be_cleared(gantry, usable_devices):
    if "opencl:cpu" not in usable_devices:
        pytest.skip("this machine has no usable opencl:cpu device")
    gantry.env["GANTRY_CACHE_DIR"] = str(gantry.folder / "cache")
    job = gantry.job("y = x * 7", X, ["y"], devices=["opencl:cpu"])
    # The driver has a cache of its own, and with that warm only Gantry's is raced.
    gantry("run", job)
    gantry("cache", "clear")
    with ThreadPoolExecutor(8) as pool:
        results = list(pool.map(lambda _: gantry("run", job), range(8)))
    np.testing.assert_array_equal(results[0]["y"], X["x"] * 7)
    assert os.listdir(gantry.folder / "out") == ["y.npy"]
    assert ": 1 entry" in gantry("cache").stdout
    assert "removed 1 entry" in gantry("cache", "clear").stdout
    assert ": 0 entries" in gantry("cache").stdout
