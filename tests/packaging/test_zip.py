"""The Windows packages, unpacked elsewhere and run under Wine."""

import json
import os
import subprocess
import zipfile

import pytest
from conftest import BUILD
from faking import COMPILER, native, windows_only

pytestmark = windows_only


def call(*command, **options):
    return subprocess.check_output(command, text=True, **options)


@pytest.fixture(scope="module")
def prefix(tmp_path_factory):
    folder = tmp_path_factory.mktemp("packages")
    call("cpack", "--config", BUILD / "CPackConfig.cmake", "-B", folder)
    for package in folder.glob("*.zip"):
        with zipfile.ZipFile(package) as archive:
            archive.extractall(folder / "unpacked")
    (top,) = (folder / "unpacked").iterdir()
    return top.rename(folder / "Program Files ü")


def test_the_unpacked_archives_run_a_job_and_an_embedding_program(prefix, gantry):
    def wine(program, *arguments):
        env = gantry.env | {"GANTRY_DEVICE": "cpu", "WINEPATH": native(prefix / "bin")}
        return call("wine", program, *arguments, cwd=gantry.folder, env=env)

    command = prefix / "bin/gantry.exe"
    plugins = json.loads(wine(command, "doctor", "--json"))["plugins"]
    assert {plugin["path"] for plugin in plugins} == {
        native(prefix / "lib/gantry" / name) for name in os.listdir(BUILD / "lib/gantry")
    }
    wine(command, "init", "heat")
    assert wine(command, "run", "heat/job.json", "--set", "steps=2") == "peak = 100.0\n"
    assert (gantry.folder / "heat/out/u.png").exists()

    source = prefix / "share/doc/gantry/examples/embed_c/main.c"
    flags = [f"-I{prefix}/include", f"-I{prefix}/include/gantry", f"-L{prefix}/lib", "-lgantry"]
    call(COMPILER, source, "-o", gantry.folder / "main.exe", *flags)
    assert wine("main.exe") == "0 1 4 6 4 1 0 peak 6\n"
