"""No plugin takes the command line down, and none outlives it."""

import signal
import time
from pathlib import Path

import numpy as np
import pytest
from faking import device, linux_only, reasons

QUICK = {"GANTRY_PROBE_TIMEOUT": 1.5}
RUNS = {"ON_COMPILE": "return GANTRY_OK"}


@pytest.mark.parametrize("moment", ["ON_LOAD", "ON_ENUMERATE"])
@pytest.mark.parametrize("script", ["CRASH", "abort()", "exit(0)"])
def test_a_crash_at_the_start_names_the_plugin(shop, moment, script):
    plugin = shop.plugin(**{moment: script})
    result = shop.run("fake", "cpu")
    assert str(plugin) in reasons(result)
    assert (result.report["device"], plugin.loads) == ("cpu:0", 1)


@pytest.mark.parametrize("moment", ["ON_ENUMERATE", "ON_OPEN"])
def test_a_hang_at_the_start_moves_on(shop, moment):
    shop.plugin(**{moment: "HANG"})
    assert "1.5 s" in reasons(shop.run("fake", "cpu", env=QUICK))


def test_a_crash_in_the_run_moves_on_to_the_plugins_next_device(shop):
    shop.plugin(
        devices=[device("first", memory=2 << 30), device("second")],
        ON_COMPILE="if (device == (void*)devices) CRASH",
    )
    result = shop.run("fake", "cpu")
    first, second = reasons(result).splitlines()
    assert "fake:0" in first
    assert "crashed" in first
    assert "second" in second
    assert result.stderr.count("crashed") == 1


def test_a_crash_on_the_last_device_is_exit_4(shop):
    shop.plugin(**RUNS, ON_LAUNCH="CRASH")
    assert "crashed" in shop.run("fake", code=4).report["error"]["message"]
    assert not list(shop.folder.glob("out/*"))


def test_a_lost_device_moves_on(shop):
    lost = 'return gantry_fail(error, GANTRY_DEVICE_LOST, "device lost: illegal address")'
    shop.plugin(**RUNS, ON_LAUNCH=lost)
    assert "illegal address" in reasons(shop.run("fake", "cpu"))


def test_the_driver_is_started_once(shop):
    plugin = shop.plugin()
    shop.run("fake", "cpu")
    assert plugin.loads == 1


def test_a_crash_at_exit_does_not_spoil_a_finished_job(shop):
    shop.plugin(code="__attribute__((destructor)) static void last(void) { CRASH; }")
    assert "crashed" not in shop.run("fake", "cpu").stderr


def test_timeout_ends_an_endless_kernel_without_fallback(shop):
    shop.plugin(**RUNS, ON_LAUNCH="HANG")
    result = shop.run("fake", "cpu", timeout=1, code=4)
    assert "time" in result.report["error"]["message"]
    assert not list(shop.folder.glob("out/*"))


def test_doctor_and_devices_outlive_a_crash(shop, gantry):
    plugin = shop.plugin(ON_ENUMERATE="CRASH")
    shop.plugin("other", **RUNS, ON_LAUNCH="CRASH")
    assert f"{plugin} crashed" in shop.doctor()["reason"]
    assert "crashed" in shop.doctor("other")["devices"][0]["test"]
    assert "cpu:0" in gantry("devices").stdout


def wait_until(condition):
    deadline = time.monotonic() + 30
    while not condition():
        assert time.monotonic() < deadline
        time.sleep(0.01)


def is_running(pid):
    try:
        return Path(f"/proc/{pid}/stat").read_text().rpartition(") ")[2][0] != "Z"
    except OSError:
        return False


@linux_only
@pytest.mark.parametrize("ending", [signal.SIGINT, signal.SIGTERM, signal.SIGKILL])
def test_ending_the_parent_leaves_no_process_and_no_file(shop, gantry, ending):
    note = shop.folder / "pid"
    script = f'FILE* f = fopen("{note}", "w"); fprintf(f, "%d", getpid()); fclose(f); HANG'
    shop.plugin(**RUNS, ON_LAUNCH=script)
    job = gantry.job("y = x + x", {"x": np.ones(8)}, ["y"], devices=["fake", "cpu"])
    with gantry.start("run", job) as parent:
        wait_until(lambda: note.exists() and note.read_text())
        parent.send_signal(ending)
        assert parent.wait(30) != 0
    wait_until(lambda: not is_running(note.read_text()))
    assert not list(shop.folder.glob("out/*"))
