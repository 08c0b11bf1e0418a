"""Builds fake libraries and plugins for the system under test, which may be Windows under Wine."""

import json
import re
import subprocess
from dataclasses import dataclass
from pathlib import Path

import numpy as np
import pytest
from conftest import BUILD, ROOT

FAKES = Path(__file__).resolve().parent / "fakes"
WINDOWS = (BUILD / "bin" / "gantry.exe").exists()
SUFFIX = ".dll" if WINDOWS else ".so"
COMPILER = "x86_64-w64-mingw32-gcc-posix" if WINDOWS else "cc"

linux_only = pytest.mark.skipif(WINDOWS, reason="concerns Linux alone")
windows_only = pytest.mark.skipif(not WINDOWS, reason="needs the Windows build")


def native(path):
    """The path as the executable spells it."""
    return "Z:" + str(path).replace("/", "\\") if WINDOWS and str(path)[:1] == "/" else str(path)


def path_list(*folders):
    return (";" if WINDOWS else ":").join(map(native, folders))


def library_path(*folders):
    """The environment that puts these folders on LD_LIBRARY_PATH, or on Windows' PATH."""
    return {"WINEPATH" if WINDOWS else "LD_LIBRARY_PATH": path_list(*folders)}


def file_name(stem, major):
    return f"{stem}64_{major}.dll" if WINDOWS else f"lib{stem}.so.{major}"


@dataclass
class Fake:
    path: Path
    marker: Path

    @property
    def loads(self):
        return self.marker.stat().st_size if self.marker.exists() else 0

    def __str__(self):
        return native(self.path)

    def truncate(self):
        self.path.write_bytes(self.path.read_bytes()[: self.path.stat().st_size // 4])
        return self

    def retarget(self):
        """Makes its header say ARM64."""
        data = bytearray(self.path.read_bytes())
        at = data.index(b"PE\0\0") + 4 if WINDOWS else 18
        data[at : at + 2] = (0xAA64 if WINDOWS else 183).to_bytes(2, "little")
        self.path.write_bytes(data)
        return self


def device(name="fake", kind="GPU", memory=1 << 30, **members):
    """The initialiser of one of a fake plugin's devices."""
    members = {
        "size": "sizeof(gantry_device_info)",
        "type": f"GANTRY_DEVICE_{kind}",
        "features": "GANTRY_FEATURE_FLOAT64 | GANTRY_FEATURE_EXACT_MATH",
        "memory_bytes": memory,
        "max_buffer_bytes": memory,
        "max_arguments": 64,
        "name": json.dumps(name).replace("\\u001b", "\\033"),
    } | members
    return "{{" + ", ".join(f".{key} = {value}" for key, value in members.items()) + "}}"


class Workshop:
    """Makes fakes under one test's folder, and runs Gantry with them."""

    def __init__(self, gantry):
        self.gantry = gantry
        self.folder = gantry.folder
        self.plugins = self.folder / "plugins"
        self.count = 0
        gantry.env["GANTRY_PLUGIN_PATH"] = native(self.plugins)
        gantry.env.pop("OCL_ICD_FILENAMES", None)
        for name in ("CUDA_HOME", "CUDA_PATH", "CONDA_PREFIX", "VIRTUAL_ENV", "LD_LIBRARY_PATH"):
            gantry.env.pop(name, None)

    def library(self, path, code="", *, name=None, links=(), flags=(), cc=COMPILER, **macros):
        """Compiles `code` after fakes/fake.h. `name` is its internal name, by default its own."""
        self.count += 1
        fake = Fake(self.folder / path, self.folder / f"marker-{self.count}")
        name = name or fake.path.name
        macros["MARKER"] = json.dumps(native(fake.marker))
        source = "".join(f"#define {key} {value}\n" for key, value in macros.items())
        source += f'#include "fake.h"\n{code}\n'
        # A DLL takes its internal name from the file that is linked.
        built = self.folder / f"built-{self.count}" / name
        built.parent.mkdir()
        command = [cc, "-shared", "-fPIC", "-s", "-w", "-o", built, "-x", "c", "-", "-x", "none"]
        command += [f"-I{FAKES}", f"-I{ROOT / 'plugin-api' / 'include'}", *flags]
        command += [] if WINDOWS else [f"-Wl,-soname,{name}", "-Wl,--no-as-needed"]
        subprocess.run(
            [*command, *(link.path for link in links)], input=source.encode(), check=True
        )
        fake.path.parent.mkdir(parents=True, exist_ok=True)
        built.rename(fake.path)
        return fake

    def plugin(self, name="fake", manifest=None, devices=None, *, path=None, code="", **options):
        """A scripted plugin; see fakes/plugin.h. `manifest` is a dict of members, or raw text."""
        if not isinstance(manifest, str):
            members = {"abi": "1.0", "name": name, "priority": 1000, "device_types": ["gpu"]}
            manifest = json.dumps(members | (manifest or {}))
        return self.library(
            path or self.plugins / f"gantry_{name}{SUFFIX}",
            f'{code}\n#include "plugin.h"',
            MANIFEST=json.dumps(manifest),
            DEVICES=", ".join(devices or [device(name)]),
            **options,
        )

    def configure(self, **keys):
        # Starting OpenCL takes time, so only the tests that name it get it.
        keys["plugins"] = {"opencl": {"enabled": False}} | keys.get("plugins", {})
        (self.folder / "machine.json").write_text(json.dumps(keys))
        self.gantry.env["GANTRY_CONFIG"] = native(self.folder / "machine.json")

    def doctor(self, name="fake", env=None):
        """The entry of the first plugin of that name."""
        plugins = self.gantry("doctor", "--json", env=env).json["plugins"]
        return next(plugin for plugin in plugins if plugin["name"] == name)

    def run(self, *devices, code=0, **options):
        """Runs a small job, and checks its result if it is meant to succeed."""
        inputs = {"x": np.arange(8, dtype=np.float32)}
        if devices:
            options["devices"] = list(devices)
        result = self.gantry.run("y = x + x", inputs, ["y"], code=code, **options)
        if code == 0:
            assert result["y"].tolist() == list(range(0, 16, 2))
        return result


def library_of(plugin, name):
    return next(library for library in plugin["libraries"] if library["name"] == name)


def verdict_on(library, file):
    """What doctor says of one candidate."""
    path = str(file) if isinstance(file, Fake) else native(file)
    return {each["path"]: each["verdict"] for each in library["candidates"]}[path]


def reasons(result):
    return "\n".join(skip["reason"] for skip in result.report["skipped"])


def objdump(flag, path):
    tool = "x86_64-w64-mingw32-objdump" if WINDOWS else "objdump"
    return subprocess.run([tool, flag, path], check=True, capture_output=True, text=True).stdout


def needed_by(path):
    return re.findall(r"(?:NEEDED|DLL Name:) +(\S+)", objdump("-p", path))


def exported_by(path):
    if WINDOWS:
        return re.findall(r"^\t\[ *\d+\] (\w+)$", objdump("-p", path), re.MULTILINE)
    return re.findall(r"^\w+ [gw ]+ +D[FO] +\.\w+.* (\S+)$", objdump("-T", path), re.MULTILINE)
