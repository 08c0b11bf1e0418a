"""The installed tree and the packages, used from outside the checkout."""

import os
import shutil
import subprocess
import tarfile

import pytest
from conftest import BUILD, ROOT
from faking import exported_by, needed_by

pytestmark = pytest.mark.unsanitized("such a build is not for shipping")

C_PRINTS = "0 1 4 6 4 1 0 peak 6\n"
CPP_PRINTS = "5 13 longest 13\n10 26 longest 26\n20 52 longest 52\n"


def call(*command, **env):
    """Runs a command on the CPU, whose plugin starts soonest, and returns what it prints."""
    env = {k: v for k, v in os.environ.items() if not k.startswith("GANTRY_")} | env
    env["GANTRY_DEVICE"] = "cpu"
    done = subprocess.run(list(map(str, command)), env=env, capture_output=True, text=True, cwd="/")
    assert done.returncode == 0, done.stdout + done.stderr
    return done.stdout


def runs_a_job(prefix, folder):
    call(prefix / "bin/gantry", "init", folder)
    printed = call(prefix / "bin/gantry", "run", folder / "job.json", "--set", "steps=2")
    return printed == "peak = 100.0\n"


def test_a_moved_tree_runs_and_knows_nothing_of_the_checkout(installed, tmp_path):
    assert runs_a_job(installed, tmp_path)
    assert str(ROOT) not in call(installed / "bin/gantry", "doctor", "--json")
    for path in [*installed.glob("lib/cmake/*/*"), *installed.glob("lib/pkgconfig/*")]:
        assert str(ROOT) not in path.read_text()
        assert "/first/" not in path.read_text()


def test_the_licences_of_built_in_libraries_come_along(installed):
    if not shutil.which("dpkg"):
        pytest.skip("they are taken from Debian's packages")
    notices = installed / "share/doc/gantry/notices"
    assert "Redistribution and use" in (notices / "xxhash.txt").read_text()
    assert len(list(notices.iterdir())) == 10 + len(list(installed.glob("lib/gantry/*cuda*")))


def test_the_host_links_only_system_libraries_and_exports_only_its_api(installed):
    system = {"libc", "libm", "ld-linux-x86-64"}

    def needs(path):
        return {name.split(".so")[0] for name in needed_by(installed / path)}

    assert needs("bin/gantry") <= system
    assert needs("lib/libgantry.so") <= system | {"libpng16", "libz"}
    exports = exported_by(installed / "lib/libgantry.so")
    assert "gantry_run" in exports
    assert all(name.startswith("gantry_") for name in exports)


@pytest.mark.parametrize(("name", "prints"), [("embed_c", C_PRINTS), ("embed_cpp", CPP_PRINTS)])
def test_find_package(installed, tmp_path, name, prints):
    source = installed / "share/doc/gantry/examples" / name
    call("cmake", "-S", source, "-B", tmp_path, "-G", "Ninja", f"-DCMAKE_PREFIX_PATH={installed}")
    call("cmake", "--build", tmp_path)
    assert call(tmp_path / name) == prints


def test_pkg_config(installed, tmp_path):
    flags = call(
        "pkg-config", "--cflags", "--libs", "gantry", PKG_CONFIG_PATH=f"{installed}/lib/pkgconfig"
    )
    source = installed / "share/doc/gantry/examples/embed_c/main.c"
    strict = ["-std=c99", "-Wall", "-Wextra", "-pedantic", "-Werror"]
    call("cc", *strict, source, "-o", tmp_path / "main", *flags.split())
    assert call(tmp_path / "main", LD_LIBRARY_PATH=f"{installed}/lib") == C_PRINTS


def test_the_program_in_the_docs(installed, tmp_path):
    source = (ROOT / "docs/embedding.md").read_text().split("```cpp")[1].split("```")[0]
    (tmp_path / "main.cpp").write_text(source)
    flags = [
        f"-I{installed}/include",
        f"-I{installed}/include/gantry",
        f"-L{installed}/lib",
        "-lgantry",
    ]
    call("c++", "-std=c++17", tmp_path / "main.cpp", "-o", tmp_path / "main", *flags)
    assert call(tmp_path / "main", LD_LIBRARY_PATH=f"{installed}/lib") == "7\n"


@pytest.mark.parametrize("generator", ["TGZ", "DEB"])
def test_packages_keep_the_gpu_plugins_apart(tmp_path, generator):
    call("cpack", "--config", BUILD / "CPackConfig.cmake", "-G", generator, "-B", tmp_path)
    plugins = {}
    for package in [*tmp_path.glob("*.tar.gz"), *tmp_path.glob("*.deb")]:
        folder = tmp_path / "unpacked" / package.name
        folder.mkdir(parents=True)
        if generator == "DEB":
            call("dpkg-deb", "--extract", package, folder)
        else:
            with tarfile.open(package) as archive:
                archive.extractall(folder, filter="data")
        (top,) = folder.iterdir()
        (plugin,) = top.glob("lib/gantry/*")
        plugins[plugin.name] = top
    assert set(plugins) == {path.name for path in BUILD.glob("lib/gantry/*.so")}
    assert runs_a_job(plugins["gantry_cpu.so"], tmp_path / "job")


FETCHING_PROJECT = """
cmake_minimum_required(VERSION 3.22)
project(fetching LANGUAGES C)
include(FetchContent)
FetchContent_Declare(gantry GIT_REPOSITORY "{url}" GIT_TAG {commit})
FetchContent_MakeAvailable(gantry)
add_executable(main main.c)
target_link_libraries(main PRIVATE gantry::gantry)
"""


@pytest.mark.slow
def test_fetch_content(tmp_path):
    commit = call("git", "-C", ROOT, "rev-parse", "HEAD").strip()
    (tmp_path / "CMakeLists.txt").write_text(
        FETCHING_PROJECT.format(url=ROOT.as_uri(), commit=commit)
    )
    shutil.copy(ROOT / "examples/embed_c/main.c", tmp_path)
    no_gpus = ["-DCMAKE_DISABLE_FIND_PACKAGE_OpenCL=ON", "-DGANTRY_NVCC=OFF"]
    call("cmake", "-S", tmp_path, "-B", tmp_path / "build", "-G", "Ninja", *no_gpus)
    call("cmake", "--build", tmp_path / "build", "--target", "main")
    assert call(tmp_path / "build/main") == C_PRINTS
