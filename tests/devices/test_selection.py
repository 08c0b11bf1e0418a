"""Selectors, the configuration, and the order in which devices are tried."""

import json
import re

import numpy as np
import pytest
from faking import WINDOWS, device, native, reasons

DISCRETE = "GANTRY_FEATURE_FLOAT64 | GANTRY_FEATURE_EXACT_MATH | GANTRY_FEATURE_DISCRETE"
UUID = "0a1b2c3d-0000-1111-2222-333344445555"


@pytest.fixture
def machine(shop):
    shop.plugin(
        "fast",
        {"priority": 2000},
        [
            device("Card Integrated", memory=64 << 30),
            device("Card Small", memory=2 << 30, features=DISCRETE),
            device("Card Large", memory=8 << 30, features=DISCRETE, uuid=json.dumps(UUID)),
        ],
    )
    shop.plugin(
        "slow",
        {"device_types": ["gpu", "cpu"]},
        [device("Card Processor", "CPU"), device("Card Huge", memory=80 << 30, features=DISCRETE)],
    )
    return shop


def tried(result):
    """A fake device refuses every job with its own name."""
    return re.findall(r"Card (\w+)", reasons(result))


@pytest.mark.parametrize(
    ("selectors", "order"),
    [
        (["gpu"], "Large Small Integrated Huge"),
        (["slow"], "Huge Processor"),
        (["fast:1"], "Small"),
        (["slow:cpu"], "Processor"),
        (["fast:0", "fast"], "Integrated Large Small"),
        ([{"plugin": "slow", "type": "gpu"}], "Huge"),
        ([{"plugin": "fast", "name": "small"}], "Small"),
        ([{"plugin": "fast", "uuid": "GPU-" + UUID.upper()}], "Large"),
        ([{"type": "gpu", "min_memory": "10 GB"}], "Integrated Huge"),
        ([{"plugin": "fast", "min_memory": 8 << 30}], "Large Integrated"),
    ],
    ids=str,
)
def test_matches_are_tried_in_order(machine, selectors, order):
    result = machine.run(*selectors, "cpu")
    assert tried(result) == order.split()
    assert result.report["device"] == "cpu:0"


@pytest.mark.parametrize(
    ("selector", "reason"),
    [
        ("fast:7", "no such device, only fast:0 (gpu, Card Integrated)"),
        ("fast:cpu", "fast offers no cpu device"),
        ("fsat", "no plugin named fsat is installed"),
    ],
)
def test_only_listed_devices_are_used(machine, selector, reason):
    assert reason in machine.run(selector, code=3).stderr


def test_flag_then_variable_then_job_then_configuration(machine, gantry):
    machine.configure(devices=["fast:0", "cpu"])
    variable = {"GANTRY_DEVICE": "fast:2, cpu"}
    flag = ["--device", '{"plugin": "slow", "name": "Huge"},cpu']
    assert tried(machine.run("fast:1", "cpu", env=variable, flags=flag)) == ["Huge"]
    assert tried(machine.run("fast:1", "cpu", env=variable)) == ["Large"]
    assert tried(machine.run("fast:1", "cpu")) == ["Small"]
    job = json.loads((gantry.folder / "job.json").read_text())
    del job["devices"]
    (gantry.folder / "job.json").write_text(json.dumps(job))
    assert tried(gantry("run", "job.json", "--report", "report.json")) == ["Integrated"]


def test_options_reach_the_plugin(shop):
    shop.plugin(ON_OPEN="return gantry_fail(error, GANTRY_INVALID, options[0].value)")
    result = shop.run({"plugin": "fake", "options": {"depth": [1, 2]}}, "cpu", code=2)
    assert re.search(r"options for fake:0: \[\s*1,\s*2\s*\]", result.stderr)


@pytest.mark.parametrize("selector", ["cuda:", "cuda:-1", "gpu:0", "cuda:fast", "cpu,", "../cpu"])
def test_a_bad_selector_is_refused(shop, selector):
    assert "not a device selector" in shop.run(flags=["--device", selector], code=2).stderr


@pytest.mark.parametrize(
    ("content", "complaint"),
    [
        ('{"plugin_dir": []}', 'did you mean "plugin_dirs"'),
        ('{"plugins": {"cuda": {"enabled": "no"}}}', "plugins.cuda.enabled"),
        ('{"devices": [{"min_memory": "lots"}]}', "8 GB"),
        ('{"devices": ', "bad.json:1"),
    ],
)
def test_a_bad_configuration_names_its_place(gantry, content, complaint):
    (gantry.folder / "bad.json").write_text(content)
    assert complaint in gantry("devices", "--config", "bad.json", code=2).stderr


@pytest.mark.skipif(WINDOWS, reason="Wine sets APPDATA itself")
def test_the_configuration_in_the_users_folder(shop, gantry):
    folder = gantry.folder / "config" / "gantry"
    folder.mkdir(parents=True)
    (folder / "config.json").write_text('\ufeff// Mine\r\n{"plugins": {"cpu": {"enabled": false}}}')
    shop.run("cpu")
    del gantry.env["GANTRY_CONFIG"]
    assert native(folder / "config.json") in shop.run("cpu", code=3).stderr


def test_a_named_configuration_must_exist(gantry):
    assert "gone.json" in gantry("devices", env={"GANTRY_CONFIG": "gone.json"}, code=2).stderr


def test_devices_lists_unusable_ones_with_the_reason(shop, gantry):
    shop.plugin(devices=[device("Card\x1b[2J"), device("Old", unusable_reason='"too old"')])
    listed = {each["id"]: each for each in gantry("devices", "--json").json["devices"]}
    assert (listed["cpu:0"]["plugin"], listed["cpu:0"]["type"]) == ("cpu", "cpu")
    assert (listed["fake:1"]["usable"], listed["fake:1"]["reason"]) == (False, "too old")
    page = gantry("devices").stdout
    assert re.search(r"fake:1 +gpu +1.0 GiB +Old +unusable: too old", page)
    assert "\x1b" not in page


def test_doctor_runs_a_kernel_and_checks_its_result(shop, gantry):
    shop.plugin(ON_COMPILE="return GANTRY_OK")
    assert shop.doctor()["devices"][0]["test"] == "failed: it computes 2 * 2 as 2"
    assert shop.doctor("cpu")["devices"][0]["test"] == "passed"
    assert "fake:0: a tiny kernel failed" in gantry("doctor").stdout.split("Problems")[1]


@pytest.mark.parametrize(
    ("feature", "program", "lack"),
    [
        ("EXACT_MATH", "y = (x.astype(np.float64) * 0.1).astype(np.float32)", "float64"),
        ("FLOAT64", "y = x / 3", "exact"),
    ],
)
def test_a_device_is_given_no_kernel_that_it_would_get_wrong(shop, gantry, feature, program, lack):
    shop.plugin(devices=[device(features=f"GANTRY_FEATURE_{feature}")], ON_COMPILE="CRASH")
    result = gantry.run(program, {"x": np.ones(4, np.float32)}, ["y"], devices=["fake", "cpu"])
    assert lack in reasons(result)
    assert "crashed" not in reasons(result)
