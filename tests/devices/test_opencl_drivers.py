"""Finding OpenCL drivers, with PoCL as the good one."""

import os
import re
import shutil
import subprocess
from pathlib import Path

import numpy as np
import pytest
from faking import BUILD, library_of, library_path, linux_only, reasons

REGISTERED = Path(os.environ.get("OPENCL_VENDOR_PATH", "/etc/OpenCL/vendors"))
pytestmark = [
    linux_only,
    pytest.mark.skipif(
        not (BUILD / "lib/gantry/gantry_opencl.so").exists()
        or not (REGISTERED / "pocl.icd").exists(),
        reason="needs the OpenCL plugin and PoCL",
    ),
]


class Vendors:
    def __init__(self, shop):
        self.shop = shop
        self.folder = shop.folder / "vendors"
        self.folder.mkdir()
        shop.configure(plugins={"cuda": {"enabled": False}, "opencl": {}})
        shop.gantry.env["OCL_ICD_VENDORS"] = str(self.folder)

    def register(self, name, library):
        (self.folder / f"{name}.icd").write_text(f"{library}\n")
        return str(self.folder / f"{name}.icd")

    def driver(self, path, **script):
        return self.shop.library(path, '#include "opencl_driver.h"', **script)

    def fake(self, name, **script):
        return self.register(name, self.driver(f"drivers/lib{name}.so", **script))

    def real(self, name="pocl", as_name=None):
        if not (REGISTERED / f"{name}.icd").exists():
            pytest.skip(f"the {name} driver is not installed")
        shutil.copy(REGISTERED / f"{name}.icd", self.folder / f"{as_name or name}.icd")

    def devices(self, **env):
        listed = self.shop.gantry("devices", "--json", env=env).json["devices"]
        return [each for each in listed if each["plugin"] == "opencl"]


@pytest.fixture
def vendors(shop):
    return Vendors(shop)


@pytest.mark.parametrize(
    "script",
    [
        {"ON_LOAD": "CRASH"},
        {"ON_PLATFORMS": "abort()"},
        {"ON_DEVICES": "CRASH"},
        {"ON_DEVICE_INFO": "CRASH"},
        {"ON_DEVICES": "HANG"},
    ],
    ids=str,
)
def test_a_bad_driver_is_named_and_hides_no_good_one(shop, vendors, script):
    bad = vendors.fake("bad", **script)
    vendors.real()
    result = shop.run("opencl:cpu", env={"GANTRY_PROBE_TIMEOUT": 3})
    assert result.report["device"] == "opencl:0"
    assert result.stderr.count(bad) == 1
    assert bad in reasons(result)


def test_of_two_drivers_that_kill_each_other_one_is_kept(shop, vendors):
    clash = 'if (getenv("TAKEN")) abort(); setenv("TAKEN", "1", 1)'
    first, second = (vendors.fake(name, ON_LOAD=clash) for name in ("first", "second"))
    assert len(vendors.devices()) == 1
    problems = shop.gantry("doctor").stdout.split("Problems")[1]
    assert f"{second} crashed" in problems
    assert first not in problems


def test_an_empty_folder_a_dangling_file_and_no_device_are_told_apart(shop, vendors):
    assert "has no .icd file" in reasons(shop.run("opencl", "cpu"))
    dangling = vendors.register("gone", "libgone.so.1")
    assert f"{dangling} is unusable: libgone.so.1 is missing" in reasons(shop.run("opencl", "cpu"))
    vendors.fake("idle", DEVICE_COUNT=0)
    assert "have no device" in reasons(shop.run("opencl", "cpu"))
    vendors.real()
    shop.run("opencl")


def test_leaving_a_driver_out_never_writes_to_the_environment_that_others_read(vendors):
    vendors.register("gone", "libgone.so.1")
    remember = "first = environ; for (int i = 0; first[i]; ++i) sum += (long)first[i]"
    check = "long now = 0; for (int i = 0; first[i]; ++i) now += (long)first[i];"
    check += f'if (now != sum || strcmp(getenv("OCL_ICD_VENDORS"), "{vendors.folder}")) abort()'
    code = (
        'extern char** environ; static char** first; static long sum;\n#include "opencl_driver.h"'
    )
    script = {"ON_PLATFORMS": f"if (!first) {{ {remember}; }}", "ON_DEVICE_INFO": check}
    vendors.register("watcher", vendors.shop.library("libwatcher.so", code, **script))
    assert len(vendors.devices()) == 1


def test_a_half_copied_driver_is_not_run(shop, vendors):
    driver = vendors.driver("drivers/libshort.so").truncate()
    vendors.register("short", driver)
    vendors.real()
    assert "crashed" not in shop.run("opencl").stderr
    assert f"{driver} is cut short" in shop.gantry("doctor").stdout


def test_neither_driver_nor_loader_comes_from_the_current_directory(shop, vendors):
    decoys = [vendors.driver("libhere.so"), shop.library("libOpenCL.so.1")]
    vendors.register("here", "libhere.so")
    vendors.register("relative", "./libhere.so")
    vendors.real()
    shop.run("opencl", env=library_path("", "/nowhere"))
    assert [decoy.loads for decoy in decoys] == [0, 0]


def test_the_fix_for_nvidias_unregistered_library_works(shop, vendors):
    env = library_path(vendors.driver("nvidia/libnvidia-opencl.so.1").path.parent)
    page = shop.gantry("doctor", env=env).stdout
    assert "installed but not registered" in page
    subprocess.run(re.search(r"mkdir -p .*", page)[0], shell=True, check=True)
    assert [each["name"] for each in vendors.devices(**env)] == ["Fake GPU"]


def test_a_driver_that_is_registered_twice_is_listed_once(vendors):
    vendors.real()
    vendors.real(as_name="copy")
    assert len(vendors.devices()) == 1


@pytest.mark.parametrize("extension", ["cl_khr_device_uuid", "cl_khr_pci_bus_info"])
def test_one_gpu_behind_two_drivers_is_listed_once(vendors, extension):
    for name, identity in [("a", 1), ("b", 1), ("c", 2)]:
        vendors.fake(name, EXTENSIONS=f'"{extension}"', IDENTITY=identity)
    assert len(vendors.devices()) == 2


def test_two_devices_of_one_name_stay_two(vendors):
    vendors.real()
    first, second = vendors.devices(POCL_DEVICES="pthread pthread")
    assert first["name"] == second["name"]


def test_doctor_describes_the_loader_and_each_platform(shop, vendors):
    vendors.real()
    entry = shop.doctor("opencl")
    assert Path(library_of(entry, "opencl")["path"]).name == "libOpenCL.so.1"
    subject = "platform Portable Computing Language"
    facts = {fact["name"]: fact["value"] for fact in entry["facts"] if fact["subject"] == subject}
    assert {"vendor", "version", "profile", "extensions"} <= facts.keys()
    assert facts["ICD support"] == "yes"
    assert entry["devices"][0]["test"] == "passed"


def test_a_device_without_float64_gets_only_float32_jobs(shop, vendors, gantry):
    vendors.real("rusticl")
    keys = {"devices": ["opencl", "cpu"], "env": {"RUSTICL_ENABLE": "llvmpipe"}}
    x = np.arange(8, dtype=np.float32)
    single = gantry.run("y = x * 0.1 + 2", {"x": x}, ["y"], math="fast", **keys)
    assert single.report["device"] == "opencl:0"
    np.testing.assert_allclose(single["y"], x * 0.1 + 2, rtol=1e-6)
    program = "y = (x.astype(np.float64) * 0.1).astype(np.float32)"
    assert "float64" in reasons(gantry.run(program, {"x": x}, ["y"], math="fast", **keys))
    assert "exact" in reasons(gantry.run("y = x / 3", {"x": x}, ["y"], **keys))


def test_an_array_beyond_the_largest_buffer_moves_on_with_both_sizes(vendors, gantry):
    vendors.real()
    program = "a = np.ones(300_000_000, np.uint8)\na[5] = 0\ny = a[idx]"
    keys = {"devices": ["opencl", "cpu"], "env": {"POCL_MEMORY_LIMIT": 1}}
    result = gantry.run(program, {"idx": np.array([4, 5])}, ["y"], **keys)
    assert result["y"].tolist() == [1, 0]
    assert re.search(r"300000000 bytes.*268435456 bytes", reasons(result))


def test_an_empty_array_needs_no_buffer_of_zero_bytes(vendors, gantry):
    vendors.real()
    result = gantry.run("y = x + 1", {"x": np.zeros((0, 3))}, ["y"], devices=["opencl"])
    assert result["y"].shape == (0, 3)


def test_a_sum_of_200_inputs_fits_the_argument_budget(vendors, gantry):
    vendors.real()
    inputs = {f"x{i}": np.full(4, i, np.int32) for i in range(200)}
    result = gantry.run("y = " + " + ".join(inputs), inputs, ["y"], devices=["opencl"])
    assert result["y"].tolist() == [19900] * 4


def test_a_damaged_raced_or_unwritable_cache_changes_no_result(shop, vendors, gantry):
    vendors.real()
    cache = shop.folder / "cache"
    gantry.env["GANTRY_CACHE_DIR"] = str(cache)
    job = gantry.job("y = x + x", {"x": np.arange(8, dtype=np.float32)}, ["y"], devices=["opencl"])
    racers = [gantry.start("run", job, "--out", f"race{i}") for i in range(4)]
    assert [racer.communicate() and racer.returncode for racer in racers] == [0] * 4
    (entry,) = cache.glob("*/*")
    entry.write_bytes(entry.read_bytes()[:-100] + bytes(100))
    damaged = entry.read_bytes()
    shop.run("opencl")
    assert entry.read_bytes() != damaged
    shop.run("opencl", env={"GANTRY_CACHE_DIR": entry / "not a folder"})
