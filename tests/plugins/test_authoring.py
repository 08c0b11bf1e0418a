"""`gantry plugin new` and `gantry plugin check`, and plugins that offer functions."""

import re
import shutil
import subprocess

import numpy as np
import pytest
from conftest import BUILD, ROOT

X = np.arange(12, dtype=np.float32)


def cmake_build(source, build, installed, *flags):
    configure = ["cmake", "-S", source, "-B", build, f"-DCMAKE_PREFIX_PATH={installed}", *flags]
    subprocess.run(configure, check=True)
    subprocess.run(["cmake", "--build", build], check=True)


def quick_build(gantry, name, *flags, edits=()):
    """A new plugin with each (old, new) edit made to its source, in the folder plugins/."""
    gantry("plugin", "new", name, *flags)
    source = gantry.folder / name / "plugin.c"
    text = source.read_text()
    for old, new in edits:
        assert old in text
        text = text.replace(old, new, 1)
    source.write_text(text)
    plugin = gantry.folder / "plugins" / f"gantry_{name}.so"
    plugin.parent.mkdir(exist_ok=True)
    include = ROOT / "plugin-api" / "include"
    subprocess.run(
        ["cc", "-shared", "-fPIC", "-I", include, source, "-lm", "-o", plugin], check=True
    )
    return plugin


def counts(result):
    summary = result.stdout.splitlines()[-1]
    return {word: int(count) for count, word in re.findall(r"(\d+) (\w+)", summary)}


def test_a_new_device_builds_conforms_and_runs_jobs(gantry, installed):
    gantry("plugin", "new", "my-device/")
    build = gantry.folder / "my-device" / "build"
    cmake_build(build.parent, build, installed, "-DCMAKE_C_FLAGS=-std=c99 -Wall -Wextra -Werror")
    found = counts(gantry("plugin", "check", build / "gantry_my-device.so"))
    assert found["passed"] > 60
    assert found["unsupported"] > 0

    program = """
        for t in range(30):
            x[1:-1] += 0.25 * (x[2:] * x[:-2] % 3 - x[1:-1])
        y = np.cumsum(np.sort(x)) + np.abs(np.fft.fft(x)) + x @ np.outer(x, x)
    """
    arguments = (program, {"x": X}, ["x", "y"])
    reference = gantry.run(*arguments)
    x, y = reference["x"], reference["y"]
    result = gantry.run(*arguments, devices=["my-device"], flags=["--plugin-dir", build])
    assert result.report["device"] == "my-device:0"
    np.testing.assert_array_equal(result["x"], x)
    np.testing.assert_allclose(result["y"], y, rtol=1e-5)


@pytest.mark.parametrize(
    ("folder", "message"),
    [("two words", "only letters"), ("cuda", "already selects"), ("mine", "exists already")],
)
def test_new_refuses(gantry, folder, message):
    (gantry.folder / "mine").mkdir()
    (gantry.folder / "mine" / "plugin.c").write_text("my work")
    assert message in gantry("plugin", "new", folder, code=2).stderr
    assert [path.read_text() for path in gantry.folder.glob("*/*.*")] == ["my work"]


def built_in(name):
    return max((BUILD / "lib" / "gantry").glob(f"gantry_{name}*"))


def test_the_built_in_plugins_conform(gantry, device):
    plugin = built_in(device.partition(":")[0])
    assert counts(gantry("plugin", "check", plugin, "--device", device))["passed"] > 100


@pytest.mark.parametrize("group", ["matmul/", "scan/", "sort/positions in several"])
def test_the_kernels_written_for_gpus_conform_on_a_cpu(gantry, usable_devices, group):
    if "opencl:cpu" not in usable_devices:
        pytest.skip("this machine has no usable opencl:cpu device")
    selector = '{"type": "cpu", "options": {"schedules": "gpu"}}'
    result = gantry("plugin", "check", built_in("opencl"), "--device", selector, "--only", group)
    assert counts(result)["passed"] >= max(1, counts(result)["unsupported"])


STORE = "gantry_store(in->type, element, 0, value);"
LAUNCH = "const gantry_kernel* kernel = &program->kernel;"
FAULTS = {
    "wrong result": (
        "default:\n",
        "default: if (in->op == GANTRY_OP_SUBTRACT) return operand(r, in->a);",
        "ops/int32",
        r"element \d+ is",
    ),
    "stray write": (
        STORE,
        STORE + "element[gantry_type_bytes(in->type)] = 0;",
        "views/",
        "wrote past the end",
    ),
    "naive sum": (
        "total->sum + term;",
        "(float)(total->sum + term); total->sum = sum; term = 0;",
        "reductions/a long sum",
        r"element \d+ is",
    ),
    "ignored offset": (
        "destination, buffer->bytes + offset",
        "destination, buffer->bytes",
        "rules/",
        "a read at an offset",
    ),
    "kept pointer": (
        "made->kernel.instructions = made->code;",
        "",
        "keeps no pointer",
        "memory reused after compile",
    ),
    "wrong status": (
        'GANTRY_OUT_OF_MEMORY, "there is no room for a b',
        'GANTRY_FAILED, "',
        "rules/",
        "not GANTRY_OUT_OF_MEMORY",
    ),
    "message overrun": (
        "free(memory);",
        'free(memory); strcpy(error->message, "too long");',
        "rules/",
        "overran its capacity",
    ),
    "ignored option": ("option_count > 0", "0", "rules/", "open accepted an unknown option"),
    "missing function": (".wait = wait_for_device,", "", "rules/", "lacks wait"),
    "extra export": ("static void* copy_of", "void* copy_of", "plugin/", "exports copy_of"),
    "no manifest": ("GANTRY_MANIFEST(", "const char* gantry_manifest = (", "rules/", "manifest"),
    "crash": (
        LAUNCH,
        LAUNCH + "abort();",
        "rules/",
        r"rules/compile keeps no pointer: it crashed \(SIGABRT",
    ),
    "hang": (LAUNCH, LAUNCH + "for (;;) {}", "rules/order", "rules/order of launches: it hung"),
}


@pytest.mark.parametrize("fault", FAULTS)
def test_a_broken_plugin_fails_with_its_fault_named(gantry, fault):
    old, new, only, message = FAULTS[fault]
    plugin = quick_build(gantry, "broken", edits=[(old, new)])
    env = {"GANTRY_PROBE_TIMEOUT": 2} if fault == "hang" else {}
    result = gantry("plugin", "check", plugin, "--only", only, code=1, env=env)
    assert re.search(f"FAILED .*{message}", result.stdout)


def run_saxpy(gantry, program, code=0, **keys):
    flags = ["--plugin-dir", "plugins"]
    return gantry.run(program, {"x": X, "y": X}, ["y"], flags=flags, code=code, **keys)


def test_a_function_serves_its_device_and_the_def_the_others(gantry, device):
    plugin = quick_build(gantry, "mine", "--functions")
    assert counts(gantry("plugin", "check", plugin)) == {"passed": 2, "unsupported": 0, "failed": 0}
    program = """
        def saxpy(a, x, y):
            y[...] = -1
        for t in range(10):
            saxpy(2, x[:6], y[::2])
        saxpy(2, x[:0], y[:0])
    """
    expected = X.copy()
    expected[::2] = X[::2] + 20 * X[:6] if device == "cpu" else -1
    np.testing.assert_array_equal(run_saxpy(gantry, program, devices=[device])["y"], expected)


def test_a_functions_failure_ends_the_run(gantry):
    quick_build(gantry, "mine", "--functions")
    assert "must have the same size" in run_saxpy(gantry, "saxpy(2, x[1:], y)", code=4).stderr


def test_two_offers_of_one_function_are_an_error(gantry):
    for name in ("first", "second"):
        quick_build(gantry, name, "--functions")
    error = run_saxpy(gantry, "saxpy(2, x, y)", code=2).stderr
    assert "gantry_first.so" in error
    assert "gantry_second.so" in error


def test_a_function_plugin_harms_no_job_that_does_not_call_it(gantry):
    edits = [
        ("GANTRY_KEEP_MANIFEST();", "GANTRY_KEEP_MANIFEST(); __builtin_trap();"),
        ("a: float32", "a"),
    ]
    quick_build(gantry, "mine", "--functions", edits=edits)
    np.testing.assert_array_equal(run_saxpy(gantry, "saxpy = 2\ny *= saxpy")["y"], 2 * X)


def test_check_finds_a_function_that_is_listed_but_not_given(gantry):
    plugin = quick_build(gantry, "mine", "--functions", edits=[('name, "saxpy"', 'name, "axpy"')])
    assert "FAILED       plugin/function saxpy" in gantry("plugin", "check", plugin, code=1).stdout


@pytest.fixture(scope="module")
def collatz(installed, tmp_path_factory):
    if not shutil.which("nvcc"):
        pytest.skip("nvcc is not on PATH")
    build = tmp_path_factory.mktemp("collatz")
    cmake_build(ROOT / "examples" / "function_plugin", build, installed)
    return build


def test_the_function_plugin_example(gantry, device, collatz):
    gantry("plugin", "check", collatz / "gantry_collatz.so")
    job = ROOT / "examples" / "function_plugin" / "job.json"
    flags = ["--plugin-dir", collatz, "--device", device, "--out", ".", "--set", "limit=1000"]
    assert gantry("run", job, *flags).stdout.split() == "slowest = 871 most_steps = 178".split()


def test_the_own_kernel_example(gantry, device):
    job = ROOT / "examples" / "own_kernel" / "job.json"
    result = gantry("run", job, "--device", device, "--out", ".", "--set", "size=256")
    before, after = map(float, result.stdout.split()[2::3])
    assert after < before / 3
    gantry("verify", job, "--device", device, "--set", "size=50")
