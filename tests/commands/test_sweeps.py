"""Sweeps: one job over many values and files, on several devices and ranks."""

import csv
import json
import shutil
import subprocess
import time

import numpy as np
import pytest
from conftest import EXECUTABLE
from faking import Workshop
from faking import device as fake_device

SCALE = "y = np.arange(3) * a"
BY_VALUE = {"y": "out/{a}.npy"}


def items_of(result):
    return result.report["items"]


def ran(result):
    return [item["index"] for item in items_of(result) if not item.get("resumed")]


def test_every_combination_runs(gantry):
    (gantry.folder / "plates").mkdir()
    for name in ["2", "10", ".hidden"]:
        np.save(gantry.folder / "plates" / f"{name}.npy", [len(name), 0])
    result = gantry.run(
        "y = u * a\ntotal = y.sum()\nprint('hi')",
        {"u": {"dtype": "float32"}},
        {"y": "out/{index:02}_{u}_{a}.npy", "total": "-"},
        sweep={"a": [0.5, 3], "u": "plates/*.npy"},
        flags=["--table", "table.csv"],
    )
    expected = {"00_2_0.5": 0.5, "01_10_0.5": 1, "02_2_3": 3, "03_10_3": 6}
    assert {path.stem: np.load(path)[0] for path in gantry.folder.glob("out/*")} == expected
    assert result["00_2_0.5"].dtype == np.float32
    rows = list(csv.DictReader((gantry.folder / "table.csv").read_text().splitlines()))
    assert [row["printed"] for row in rows] == [f"hi; total = {v:.1f}" for v in expected.values()]
    assert (rows[1]["u"], rows[1]["device"]) == ("plates/10.npy", "cpu:0")
    assert "hi; total = 6.0" in result.stdout.splitlines()[4]


def test_items_share_their_compiled_kernels(gantry, device):
    values = [0.25 + i for i in range(30)]
    result = gantry.run(SCALE, outputs=BY_VALUE, sweep={"a": values}, devices=[device])
    assert len(result.report["kernels"]) <= 3
    assert [result[a][1] for a in values] == values


def test_large_items_are_read_and_written_alongside(gantry, device):
    for i in range(6):
        np.save(gantry.folder / f"in{i}.npy", np.full(200_000, i))
    job = {"outputs": {"u": "out/{index}.npy"}, "sweep": {"u": "in*.npy"}, "devices": [device]}
    result = gantry.run("u += 1", **job)
    assert [np.unique(result[i]).tolist() for i in range(6)] == [[i + 1] for i in range(6)]


def test_colliding_paths_are_refused_before_anything_runs(gantry):
    result = gantry.run(SCALE, outputs=BY_VALUE, sweep={"a": [1, 2], "b": [1, 2]}, code=2)
    assert "items 0 and 1 would both write" in result.stderr
    assert not (gantry.folder / "out").exists()


def test_an_output_may_not_replace_another_items_input(gantry):
    for name in ["a", "a_out"]:
        np.save(gantry.folder / f"{name}.npy", [1])
    result = gantry.run("y = u", outputs={"y": "{u}_out.npy"}, sweep={"u": "a*.npy"}, code=2)
    assert "would replace" in result.stderr


def test_failed_items_do_not_stop_the_rest_and_are_resumed(gantry):
    for i in range(4):
        np.save(gantry.folder / f"in{i}.npy", [i])
    (gantry.folder / "in1.npy").write_bytes(b"junk")
    job = {"outputs": {"y": "out/{u}.npy"}, "sweep": {"u": "in*.npy"}}
    program = "assert u[0] != 2, 'two'\ny = u + 1"
    result = gantry.run(program, code=4, **job)
    assert [item.get("error", {}).get("code") for item in items_of(result)] == [None, 2, 1, None]
    assert "2 of 4 items failed" in result.stderr
    assert "two" in result.stdout

    np.save(gantry.folder / "in1.npy", [5])
    np.save(gantry.folder / "in2.npy", [6])
    result = gantry.run(program, flags=["--resume"], **job)
    assert ran(result) == [1, 2]
    assert [result[f"in{i}"][0] for i in range(4)] == [1, 6, 7, 4]


def test_resume_runs_again_whatever_has_changed(gantry):
    job = {"outputs": BY_VALUE, "sweep": {"a": [1, 2, 3]}, "params": {"b": 0}}
    program = SCALE + " + b\nprint(a)"
    gantry.run(program, **job)
    resumed = gantry.run(program, flags=["--resume"], **job)
    assert (ran(resumed), items_of(resumed)[2]["printed"]) == ([], "3\n")
    (gantry.folder / "out/2.npy").unlink()
    assert ran(gantry.run(program, flags=["--resume"], **job)) == [1]
    assert ran(gantry.run(program, flags=["--resume", "--set", "b=1"], **job)) == [0, 1, 2]
    assert gantry.run(program, flags=["--resume"], **job)[1].tolist() == [0, 1, 2]
    assert ran(gantry.run(program + " ", flags=["--resume"], **job)) == [0, 1, 2]
    assert ran(gantry.run(program + " ", **job)) == [0, 1, 2]


def test_resume_after_a_kill(gantry):
    # The third item waits for an input that is changed before the second run.
    for i, value in enumerate([0, 0, 1, 0]):
        np.save(gantry.folder / f"in{i}.npy", [value])
    program = "while u[0] == 1:\n    u = np.sort(u)\ny = u"
    job = gantry.job(program, outputs={"y": "out/{u}.npy"}, sweep={"u": "in*.npy"})
    with gantry.start("run", job) as process:
        deadline = time.monotonic() + 30
        while sum(len(j.read_text().split("\n")) for j in gantry.folder.glob(".gantry-sweep*")) < 4:
            assert time.monotonic() < deadline
            time.sleep(0.01)
        process.kill()
        process.communicate()
    np.save(gantry.folder / "in2.npy", [2])
    assert ran(gantry("run", job, "--resume", "--report", "report.json")) == [2, 3]


def test_flags_pin_a_name_or_pick_an_item(gantry):
    job = {"outputs": {"y": "out/{a}_{b}.npy"}, "sweep": {"a": [1, 2], "b": [3, 4]}}
    gantry.run(SCALE + " + b", flags=["--set", "a=9"], **job)
    gantry.run(SCALE + " + b", flags=["--item", 2], **job)
    assert sorted(path.stem for path in gantry.folder.glob("out/*")) == ["2_3", "9_3", "9_4"]
    assert "4 items" in gantry("check", "job.json").stdout


def test_a_sweep_with_no_device_is_exit_3(gantry):
    gantry.run(SCALE, outputs=BY_VALUE, sweep={"a": [1, 2]}, devices=["absent"], code=3)


def test_the_timeout_covers_the_whole_sweep(gantry):
    program = "y = np.ones(9)\nwhile a == 2:\n    y = np.sort(y)"
    result = gantry.run(program, outputs=BY_VALUE, sweep={"a": [1, 2, 3]}, timeout=0.5, code=4)
    assert "timeout" in result.report["error"]["message"]
    assert [path.stem for path in gantry.folder.glob("out/*")] == ["1"]


@pytest.mark.parametrize(("devices", "code"), [(["fake", "cpu"], 0), (["fake"], 4)])
def test_a_crash_costs_only_its_own_item(gantry, devices, code):
    # Only the second item has array work, which is what crashes the fake.
    Workshop(gantry).plugin(ON_COMPILE="CRASH")
    program = "if a == 2:\n    print(np.arange(a * 100).sum())"
    result = gantry.run(program, sweep={"a": [1, 2, 3]}, devices=devices, code=code)
    assert [item["device"] for item in items_of(result)] == [
        "fake:0",
        None if code else "cpu:0",
        "fake:0",
    ]
    assert "crashed" in result.stdout + result.stderr


def two_gpus_seen_twice(gantry):
    shop = Workshop(gantry)
    gpus = [
        fake_device(f"gpu{i}", uuid=f'"0000000{i}-0000-0000-0000-000000000000"') for i in (0, 1)
    ]
    shop.plugin("first", devices=gpus)
    shop.plugin("second", devices=gpus)
    return ["first", "second"]


BUSY = "n = 0\nwhile n * n < 400_000_000:\n    n += len([n])"


def test_all_devices_counts_each_piece_of_hardware_once(gantry):
    devices = two_gpus_seen_twice(gantry)
    result = gantry.run(
        BUSY, sweep={"a": list(range(60))}, devices=devices, flags=["--all-devices"]
    )
    assert {item["device"] for item in items_of(result)} == {"first:0", "first:1"}


def test_all_devices_gives_the_same_results(gantry, usable_devices):
    job = {"outputs": BY_VALUE, "sweep": {"a": list(range(40))}, "devices": sorted(usable_devices)}
    result = gantry.run(SCALE, flags=["--all-devices"], **job)
    assert [result[a][2] for a in range(40)] == list(range(0, 80, 2))


def shares(gantry, ranks):
    """For each rank, the items that it took and their devices."""
    reports = [json.loads((gantry.folder / f"r.{n}.json").read_text()) for n in range(ranks)]
    return [{item["index"]: item["device"] for item in report["items"]} for report in reports]


def test_mpi_ranks_split_the_items_and_take_their_own_gpus(gantry):
    if not shutil.which("mpirun"):
        pytest.skip("mpirun is not installed")
    job = gantry.job("print(a)", sweep={"a": list(range(5))}, devices=two_gpus_seen_twice(gantry))
    command = ["mpirun", "--allow-run-as-root", "--oversubscribe", "-n", "3"]
    command += [EXECUTABLE, "run", job, "--report", "r.json"]
    subprocess.run(command, cwd=gantry.folder, env=gantry.env, check=True, timeout=120)
    assert shares(gantry, 3) == [
        {0: "first:0", 3: "first:0"},
        {1: "first:1", 4: "first:1"},
        {2: "first:0"},
    ]


def test_slurm_ranks_split_the_items_but_a_batch_script_does_not(gantry):
    job = gantry.job(SCALE, outputs=BY_VALUE, sweep={"a": [1, 2, 3]})
    for rank in range(2):
        step = {"SLURM_PROCID": rank, "SLURM_STEP_NUM_TASKS": 2, "SLURM_LOCALID": rank}
        gantry("run", job, "--report", "r.json", env=step)
    assert [list(share) for share in shares(gantry, 2)] == [[0, 2], [1]]
    batch = {"SLURM_PROCID": 0, "SLURM_NTASKS": 2}
    result = gantry("run", job, "--resume", "--report", "report.json", env=batch)
    assert (len(items_of(result)), ran(result)) == (3, [])
