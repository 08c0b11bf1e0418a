"""The host under test, with plugins from other toolchains. scripts/test-toolchains builds them."""

import re
import shutil
import subprocess

import numpy as np
import pytest
from faking import ROOT, library_of, linux_only, native, windows_only

BUILT_IN = ROOT / "build" / "lib" / "gantry"
HEADERS = f"-I{ROOT / 'plugin-api' / 'include'}"
PROGRAM = """
for t in range(5):
    u[1:-1] += 0.2 * (u[2:] + u[:-2] - 2 * u[1:-1])
order = np.argsort(u[:, 0])
peaks = np.max(np.sqrt(u) / 3, axis=1)[order]
"""
# What MSVC's code expects of a runtime, and what MinGW's <math.h> does.
MSVC_RUNTIME = """
#include <math.h>
int _fltused;
int __fpclassify(double x) {
    return __builtin_fpclassify(FP_NAN, FP_INFINITE, FP_NORMAL, FP_SUBNORMAL, FP_ZERO, x);
}
"""


def described(gantry, folder, name):
    report = gantry("doctor", "--json", "--plugin-dir", native(folder)).json
    return next(plugin for plugin in report["plugins"] if plugin["name"] == name)


def check_plugin(gantry, folder, name, toolchain):
    plugin = described(gantry, folder, name)
    assert plugin["path"].startswith(native(folder))
    assert plugin["toolchain"].startswith(toolchain)

    u = np.random.default_rng(0).random((37, 21))
    flags = ["--plugin-dir", native(folder)]
    result = gantry.run(PROGRAM, {"u": u}, ["u", "peaks"], devices=[name], flags=flags)
    expected = {"np": np, "u": u}
    exec(PROGRAM, expected)
    for output in ("u", "peaks"):
        np.testing.assert_array_equal(result[output], expected[output], strict=True)

    # In a C++ plugin this throws, and the exception must stay inside its own runtime.
    wrong = {"plugin": name, "options": {"unheard_of": 1}}
    assert "option" in gantry.run("y = 1", devices=[wrong], flags=flags, code=2).stderr


def need(tool):
    if not shutil.which(tool):
        pytest.skip(f"{tool} is not installed")
    return tool


@pytest.fixture
def c_source(gantry):
    """The plugin in plain C that `gantry plugin new` writes."""
    gantry("plugin", "new", "plain")
    (source,) = (gantry.folder / "plain").glob("*.c")
    return source


@linux_only
@pytest.mark.parametrize("build", ["gcc", "gcc-debug", "clang", "icx"])
def test_a_cxx_plugin(gantry, build):
    folder = BUILT_IN if build == "gcc" else ROOT / "build-toolchains" / "plugins" / build
    if not (folder / "gantry_cpu.so").exists():
        pytest.skip(f"scripts/test-toolchains has not built the {build} plugin")
    check_plugin(gantry, folder, "cpu", build.removesuffix("-debug"))


@linux_only
def test_a_plugin_built_by_tcc(gantry, c_source):
    plugin = c_source.with_name("gantry_plain.so")
    subprocess.run([need("tcc"), "-shared", HEADERS, c_source, "-lm", "-o", plugin], check=True)
    check_plugin(gantry, c_source.parent, "plain", "tcc")


@linux_only
def test_the_plugin_built_by_nvcc_loads(gantry):
    if not list(BUILT_IN.glob("gantry_cuda*")):
        pytest.skip("the CUDA plugin is not built")
    plugin = described(gantry, BUILT_IN, "cuda")
    assert plugin["toolchain"].startswith("nvcc")
    assert plugin["status"] != "rejected"
    assert re.fullmatch(r"1[23]\.\d+", library_of(plugin, "cudart")["version"])


@windows_only
def test_a_plugin_with_msvcs_abi(gantry, c_source):
    """MSVC's own headers cannot be had here, so MinGW's declare the C library."""
    folder = c_source.parent
    (folder / "runtime.c").write_text(MSVC_RUNTIME)
    compiler = [need("clang-19"), "--target=x86_64-pc-windows-msvc", "-c", "-w", HEADERS]
    compiler += ["-fgnuc-version=12", "-mno-stack-arg-probe", "-D_UCRT", "-D__CRT__NO_INLINE"]
    compiler += ["-isystem", "/usr/x86_64-w64-mingw32/include"]
    subprocess.run([*compiler, c_source, "runtime.c"], cwd=folder, check=True)
    objects = list(folder.glob("*.o"))
    symbols = subprocess.check_output(["x86_64-w64-mingw32-nm", "-u", *objects], text=True)
    imports = "\n".join(re.findall(r"U ([a-z]\w+)", symbols))
    (folder / "ucrt.def").write_text(f"LIBRARY ucrtbase.dll\nEXPORTS\n{imports}\n")
    for arguments in (
        ["/def:ucrt.def", "/machine:x64", "/out:ucrt.lib"],
        ["/dll", "/noentry", "/nodefaultlib", "/out:gantry_plain.dll", *objects, "ucrt.lib"],
    ):
        subprocess.run([need("lld-link-19"), *arguments], cwd=folder, check=True)
    check_plugin(gantry, folder, "plain", "clang")
