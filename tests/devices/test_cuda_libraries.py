"""The real CUDA plugin, with NVIDIA's own cudart where that can show a fault, and else fakes."""

import json
import re
import shutil
from pathlib import Path

import pytest
from faking import (
    BUILD,
    SUFFIX,
    WINDOWS,
    library_of,
    library_path,
    linux_only,
    native,
    objdump,
    reasons,
    verdict_on,
    windows_only,
)

PLUGIN = BUILD / "lib" / "gantry" / f"gantry_cuda13{SUFFIX}"
pytestmark = pytest.mark.skipif(not PLUGIN.exists(), reason="the CUDA 13 plugin is not built")

CUDART, NVRTC, BUILTINS, DRIVER = (
    ("cudart64_13.dll", "nvrtc64_130_0.dll", "nvrtc-builtins64_130.dll", "nvcuda.dll")
    if WINDOWS
    else ("libcudart.so.13", "libnvrtc.so.13", "libnvrtc-builtins.so.13.0", "libcuda.so.1")
)
SUCCEEDS = "() { return 0; }"


def functions(bodies):
    return "\n".join(f"EXPORT size_t {name}{body}" for name, body in bodies.items())


def fake_cudart(shop, folder, file=CUDART, name=None, **bodies):
    """Has every function that the plugin imports, or lacks those whose body is None."""
    imports = re.findall(r" (_*cuda[A-Z]\w+)$", objdump("-p" if WINDOWS else "-T", PLUGIN), re.M)
    bodies = {
        "cudaRuntimeGetVersion": "(int* version) { *version = 13010; return 0; }",
        "cudaGetErrorString": '() { return (size_t)"scripted"; }',
        "cudaMalloc": "(void** memory) { *memory = (void*)4096; return 0; }",
    } | bodies
    code = functions({k: v for k, v in (dict.fromkeys(imports, SUCCEEDS) | bodies).items() if v})
    flags = [] if WINDOWS else ["-Wl,--default-symver"]
    return shop.library(f"{folder}/{file}", code, name=name, flags=flags)


def fake_nvrtc(shop, folder):
    version = "(int* major, int* minor) { *major = 13; *minor = 0; return 0; }"
    names = dict.fromkeys(["nvrtcCompileProgram", "nvrtcGetCUBIN"], SUCCEEDS)
    shop.library(f"{folder}/{BUILTINS}")
    return shop.library(f"{folder}/{NVRTC}", functions(names | {"nvrtcVersion": version}))


def fake_driver(shop, version=13000, start="return 0", capability=(9, 0), **bodies):
    names = """cuDeviceGet cuDeviceGetName cuDeviceGetUuid cuDeviceGetUuid_v2 cuCtxGetCurrent
        cuCtxSetCurrent cuModuleLoadData cuModuleUnload cuModuleGetFunction cuFuncSetAttribute
        cuLaunchKernelEx""".split()
    # Attributes 75 and 76 are the compute capability, and 20 is the compute mode.
    attribute = (
        f"which == 75 ? {capability[0]} : which == 76 ? {capability[1]} : which == 20 ? 0 : 1024"
    )
    bodies = {
        "cuDriverGetVersion": f"(int* version) {{ *version = {version}; return 0; }}",
        "cuInit": f"() {{ {start}; }}",
        "cuDeviceGetCount": "(int* count) { *count = 1; return 0; }",
        "cuDeviceTotalMem_v2": "(size_t* bytes) { *bytes = 1 << 30; return 0; }",
        "cuDeviceGetAttribute": f"(int* value, int which) {{ *value = {attribute}; return 0; }}",
        "cuFuncGetAttribute": "(int* value) { *value = 1024; return 0; }",
    } | bodies
    return shop.library(f"driver/{DRIVER}", functions(dict.fromkeys(names, SUCCEEDS) | bodies))


def real_cudart(version):
    """From NVIDIA's wheel, which scripts/test and scripts/test-windows unpack."""
    found = list((BUILD / "cudart" / version).glob("nvidia/**/*cudart*" + SUFFIX + "*"))
    if not found:
        pytest.skip(f"NVIDIA's cudart {version} has not been fetched")
    return found[0]


def installed(shop, version, folder):
    """A real cudart in an installation of its own."""
    fake_nvrtc(shop, folder)
    return Path(shutil.copy(real_cudart(version), shop.folder / folder))


@pytest.fixture
def shop(shop):
    shop.configure()
    return shop


def cudart_in(shop, env):
    return library_of(shop.doctor("cuda", env), "cudart")


def on_path(shop, *folders):
    return library_path(*(shop.folder / folder for folder in folders))


@pytest.mark.parametrize("version", ["13.0", "13.2"])
def test_the_real_cudart_is_bound_and_proved(shop, version):
    file = installed(shop, version, "toolkit")
    entry = shop.doctor("cuda", on_path(shop, "toolkit"))
    library = library_of(entry, "cudart")
    assert entry["status"] != "rejected"
    assert library["path"] == native(file)
    # Windows' cudart 13 tells its version only when there is a driver.
    assert library["version"] == (None if WINDOWS else version)


@pytest.mark.parametrize("order", [("12", "13"), ("13", "12")])
def test_cuda_12_and_13_side_by_side(shop, order):
    old, new = installed(shop, "12.9", "12"), installed(shop, "13.0", "13")
    library = cudart_in(shop, on_path(shop, *order))
    assert library["path"] == native(new)
    assert verdict_on(library, new).startswith("chosen")
    assert "another version" in verdict_on(library, old)


def test_cudart_12_under_the_name_of_13(shop):
    renamed = installed(shop, "12.9", "old").rename(shop.folder / "old" / CUDART)
    right = installed(shop, "13.0", "new")
    library = cudart_in(shop, on_path(shop, "old", "new"))
    assert library["path"] == native(right)
    assert re.search(r"internal name \S+12", verdict_on(library, renamed))


def test_a_half_copied_cudart(shop):
    short, whole = installed(shop, "13.0", "short"), installed(shop, "13.0", "whole")
    short.write_bytes(short.read_bytes()[:200_000])
    library = cudart_in(shop, on_path(shop, "short", "whole"))
    assert library["path"] == native(whole)
    assert "cut short" in verdict_on(library, short)


def test_a_cudart_that_lacks_a_function_that_the_plugin_imports(shop):
    fake_nvrtc(shop, "lacking")
    lacking = fake_cudart(shop, "lacking", cudaFree=None)
    whole = installed(shop, "13.0", "whole")
    library = cudart_in(shop, on_path(shop, "lacking", "whole"))
    assert (library["path"], lacking.loads) == (native(whole), 0)
    assert "lacks the function cudaFree" in verdict_on(library, lacking)


@windows_only
def test_other_products_cudarts_come_first_on_the_path(shop):
    others = [fake_cudart(shop, "other", file) for file in ("cudart64_110.dll", "cudart32_65.dll")]
    others.append(fake_cudart(shop, "other"))
    right = installed(shop, "13.0", "toolkit")
    library = cudart_in(shop, on_path(shop, "other", "toolkit"))
    assert library["path"] == native(right)
    assert all(verdict_on(library, other) and other.loads == 0 for other in others)


@linux_only
def test_a_preloaded_cudart_is_used_unless_library_dirs_forbid_it(shop):
    preloaded, listed = installed(shop, "13.2", "preloaded"), installed(shop, "13.0", "listed")
    env = on_path(shop, "listed") | {"LD_PRELOAD": preloaded}
    library = cudart_in(shop, env)
    assert (library["path"], library["version"]) == (str(preloaded), "13.2")
    shop.configure(plugins={"cuda": {"library_dirs": ["listed"]}})
    entry = shop.doctor("cuda", env)
    assert entry["status"] == "rejected"
    assert str(preloaded) in entry["reason"]
    assert str(listed) in entry["reason"]


@linux_only
def test_a_compiler_that_the_process_holds_chooses_the_installation(shop):
    held = installed(shop, "13.2", "held")
    installed(shop, "13.0", "toolkit")
    env = on_path(shop, "toolkit") | {"LD_PRELOAD": held.parent / "libnvrtc.so.13"}
    assert cudart_in(shop, env)["path"] == str(held)


@linux_only
@pytest.mark.parametrize("is_complete", [True, False])
def test_so_does_a_held_blas_if_its_installation_is_complete(shop, is_complete):
    other = installed(shop, "13.0", "toolkit")
    wanted = installed(shop, "13.2", "held") if is_complete else other
    shop.library("held/libcublasLt.so.13")
    env = on_path(shop, "toolkit") | {"LD_PRELOAD": shop.folder / "held/libcublasLt.so.13"}
    assert cudart_in(shop, env)["path"] == str(wanted)


@linux_only
def test_a_preloaded_cudart_12_does_not_disturb_13(shop):
    right = installed(shop, "13.0", "toolkit")
    library = cudart_in(shop, on_path(shop, "toolkit") | {"LD_PRELOAD": real_cudart("12.9")})
    assert (library["path"], library["version"]) == (str(right), "13.0")


@pytest.mark.parametrize(
    ("variable", "folder"),
    [
        ("CUDA_PATH", "bin/x64"),
        ("CUDA_PATH", "bin"),
        ("CONDA_PREFIX", "Library/bin"),
        ("VIRTUAL_ENV", "Lib/site-packages/nvidia/cu13/bin/x86_64"),
    ]
    if WINDOWS
    else [
        ("CUDA_HOME", "lib64"),
        ("CUDA_PATH", "targets/x86_64-linux/lib"),
        ("CONDA_PREFIX", "lib"),
        ("VIRTUAL_ENV", "lib/python3.12/site-packages/nvidia/cu13/lib"),
    ],
)
def test_the_layouts_of_toolkit_conda_and_wheel(shop, variable, folder):
    file = installed(shop, "13.0", f"prefix/{folder}")
    assert cudart_in(shop, {variable: native(shop.folder / "prefix")})["path"] == native(file)


def test_the_real_cudart_finds_no_driver_in_the_current_directory(shop):
    installed(shop, "13.0", "toolkit")
    decoy = fake_driver(shop)
    decoy.path.rename(shop.folder / DRIVER)
    shop.doctor("cuda", library_path("", shop.folder / "toolkit"))
    assert decoy.loads == 0


@pytest.mark.parametrize(
    ("script", "message"),
    [
        ({"start": "return 34"}, "link stub"),
        ({"version": 12080}, "too old: it serves CUDA 12.8, and CUDA 13 needs driver 580"),
        ({"start": "return 100"}, "finds no device"),
        ({"capability": (6, 1)}, "GPU is too old for CUDA 13"),
        ({"start": "CRASH"}, "NVIDIA driver crashed"),
    ],
    ids=["stub", "old-driver", "no-device", "old-gpu", "crash"],
)
def test_each_fault_of_the_driver_has_its_own_message(shop, script, message):
    installed(shop, "13.0", "toolkit")
    fake_driver(shop, **script)
    assert message in reasons(shop.run("cuda", "cpu", env=on_path(shop, "toolkit", "driver")))


def test_no_driver(shop):
    installed(shop, "13.0", "toolkit")
    env = on_path(shop, "toolkit")
    if library_of(shop.doctor("cuda", env), "driver")["path"]:
        pytest.skip("this machine has an NVIDIA driver")
    assert "no NVIDIA driver is installed" in shop.run("cuda", code=3, env=env).stderr


def test_a_driver_of_an_older_minor_version_will_do(shop):
    fake_nvrtc(shop, "toolkit")
    fake_cudart(shop, "toolkit")
    fake_driver(shop, version=13000)
    entry = shop.doctor("cuda", on_path(shop, "toolkit", "driver"))
    assert (entry["status"], library_of(entry, "cudart")["version"]) == ("ok", "13.1")


@pytest.fixture
def toolkit(shop):
    """The machine's own libraries, linked from a folder in which the system would not look."""
    if WINDOWS:
        pytest.skip("needs a whole CUDA 13 toolkit")
    libraries = shop.doctor("cuda")["libraries"]
    folder = shop.folder / "toolkit"
    folder.mkdir()
    for library in libraries:
        if library["name"] not in ("driver", "cudart"):
            if not library["path"]:
                pytest.skip("needs a whole CUDA 13 toolkit")
            (folder / Path(library["path"]).name).symlink_to(library["path"])
    shop.configure(plugins={"cuda": {"library_dirs": ["toolkit"]}})
    return folder


def test_the_real_link_stub(shop, toolkit):
    stubs = list((toolkit / NVRTC).resolve().parent.glob("stubs/libcuda.so"))
    if not stubs:
        pytest.skip("the toolkit has no link stub")
    shutil.copy(real_cudart("13.0"), toolkit)
    (toolkit / DRIVER).symlink_to(stubs[0])
    assert "link stub" in shop.run("cuda", code=3).stderr


@pytest.mark.parametrize(("capability", "start"), [((9, 0), b"\x7fELF"), ((20, 0), b"//")])
def test_nvrtc_finds_its_builtins_and_gives_ptx_only_to_a_newer_gpu(
    shop, toolkit, capability, start
):
    (builtins,) = toolkit.glob("*builtins*")
    decoy = shop.library(f"driver/{builtins.name}")
    image = shop.folder / "image"
    load = f'(void* m, char* code) {{ FILE* f = fopen({json.dumps(str(image))}, "w");'
    load += "fwrite(code, 1, 4, f); fclose(f); return 209; }"
    fake_cudart(shop, "toolkit")
    fake_driver(shop, capability=capability, cuModuleLoadData=load)
    shop.run("cuda", "cpu", env=on_path(shop, "driver"))
    assert image.read_bytes().startswith(start)
    assert decoy.loads == 0


def test_cublas_binds_its_own_cublaslt(shop, toolkit):
    decoy = shop.library("foreign/libcublasLt.so.13")
    fake_cudart(shop, "toolkit")
    entry = shop.doctor("cuda", on_path(shop, "foreign"))
    assert library_of(entry, "cublasLt")["path"] == str(toolkit / "libcublasLt.so.13")
    assert (library_of(entry, "cublas")["problem"], decoy.loads) == (None, 0)


def test_after_an_illegal_address_the_first_error_is_kept(shop, toolkit):
    fake_cudart(shop, "toolkit")
    fake_driver(shop, cuLaunchKernelEx="() { static int calls; return calls++ ? 719 : 700; }")
    reason = reasons(shop.run("cuda", "cpu", env=on_path(shop, "driver")))
    assert re.search(r"device lost.*CUDA error 700", reason)
    assert "719" not in reason
