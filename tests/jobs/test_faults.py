"""A full disk, an unwritable folder, a kill and rival runs lose and corrupt nothing."""

import json
import os
import random
import signal
import time
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest
from jobs.confinement import capped, on_a_small_disk, with_mounts

ENDINGS = ["npy", "npz", "csv", "png", "bin"]


def contents(folder):
    """Of hidden files too."""
    return {path.name: path.read_bytes() for path in folder.iterdir()}


def shown(files):
    return {name: data for name, data in files.items() if not name.startswith(".")}


@pytest.mark.parametrize("ending", ENDINGS)
@pytest.mark.parametrize("cause", ["No space left", "too large"])
def test_a_full_disk_is_exit_4_and_changes_nothing(gantry, ending, cause):
    outputs = {"small": "out/small.npy", "large": f"out/large.{ending}"}
    gantry.run("small = 1\nlarge = np.eye(2)", outputs=outputs)
    before = contents(gantry.folder / "out")
    outputs["large"] = [outputs["large"], f"out/new.{ending}"]
    job = gantry.job("small = 2\nlarge = np.random.rand(400, 400)", outputs=outputs)
    if cause == "too large":
        result = gantry("run", job, code=4, preexec_fn=capped(FSIZE=20_000))
    else:
        result = gantry("run", job, code=4, launcher=on_a_small_disk("out", "size=40k"))
    assert f"large.{ending}: " in result.stderr
    assert cause in result.stderr
    assert contents(gantry.folder / "out") == before


def test_a_full_disk_keeps_the_frames_so_far_and_the_earlier_report(gantry):
    program = "for i in range(20):\n    save('u', np.full(1000, i))"
    job = gantry.job(program, frames={"u": "out/{frame}.npy"})
    (gantry.folder / "out").mkdir()
    (gantry.folder / "out/report.json").write_text("earlier")
    disk = on_a_small_disk("out", "size=44k")
    result = gantry("run", job, "--report", "out/report.json", code=4, launcher=disk)
    assert "5.npy: No space left" in result.stderr
    assert [set(result[i]) for i in range(5)] == [{i} for i in range(5)]
    assert (gantry.folder / "out/report.json").read_text() == "earlier"
    assert len(contents(gantry.folder / "out")) == 6


def test_a_sweep_that_filled_the_disk_is_resumed(gantry):
    job = gantry.job("y = np.full(1000, a)", outputs={"y": "{a}.npy"}, sweep={"a": [*range(60)]})
    (gantry.folder / "out").mkdir()
    run = ["run", job, "--out", "out", "--resume", "--report", "report.json"]
    gantry(*run, code=4, launcher=on_a_small_disk("out", "size=300k"))
    written = len(shown(contents(gantry.folder / "out")))
    result = gantry(*run)
    assert 0 < sum("resumed" in item for item in result.report["items"]) <= written < 60
    assert [set(result[a]) for a in range(60)] == [{a} for a in range(60)]


def test_a_full_standard_output_is_exit_4(gantry):
    with open("/dev/full", "w") as full:
        gantry("run", gantry.job("y = 1", outputs={"y": "-"}), stdout=full, code=4)


@pytest.mark.parametrize("out", ["/proc/gantry", "job.json", "taken"])
@pytest.mark.parametrize(
    "keys", [{"outputs": {"y": "0.npy"}}, {"frames": {"y": "{frame}.npy"}}], ids=["output", "frame"]
)
def test_an_unwritable_place_fails_before_the_run(gantry, out, keys):
    (gantry.folder / "taken" / "0.npy").mkdir(parents=True)
    result = gantry.run("print('ran')\ny = 1", flags=["--out", out], code=4, **keys)
    assert ("cannot write" in result.stderr, result.stdout) == (True, "")
    assert "--out" in result.stderr


def test_a_read_only_folder_stops_only_a_job_that_writes_there(gantry):
    (gantry.folder / "out").mkdir()
    read_only = with_mounts("mount -t tmpfs -o ro none out")
    job = gantry.job("y = a", outputs={"y": "{a}.npy"}, sweep={"a": [1, 2]})
    assert "Read-only" in gantry("run", job, "--out", "out", code=4, launcher=read_only).stderr
    job = gantry.job("y = a", outputs={"y": "-"}, sweep={"a": [1, 2]})
    assert "y = 2" in gantry("run", job, "--out", "out", launcher=read_only).stdout


def test_a_file_that_cannot_be_replaced_brings_back_the_others(gantry):
    gantry.run("a = c = 1", outputs=["a", "c"])
    before = contents(gantry.folder / "out")
    job = gantry.job("a = b = c = d = 2", outputs=["a", "b", "c", "d"])
    busy = with_mounts("mount --bind out/c.npy out/c.npy")
    assert "c.npy" in gantry("run", job, code=4, launcher=busy).stderr
    assert contents(gantry.folder / "out") == before


def seconds_of(action):
    start = time.monotonic()
    action()
    return time.monotonic() - start


def stop_after(gantry, delay, stop, *arguments):
    with gantry.start(*arguments, start_new_session=True) as process:
        time.sleep(delay)
        stop(process.pid)
        # The worker holds the pipes too, so this returns only once it has ended.
        process.communicate(timeout=60)
    return process.returncode


STOPS = {
    "interrupt": lambda pid: os.killpg(pid, signal.SIGINT),
    "kill": lambda pid: os.kill(pid, signal.SIGKILL),
    "kill-with-worker": lambda pid: os.killpg(pid, signal.SIGKILL),
}


class Versions:
    """A job that writes every format, with the files that it gives for each value of `k`."""

    def __init__(self, gantry, count, **keys):
        program = """
            y = (np.arange(10_000).reshape(100, 100) * (k + 1) % 251).astype(np.uint8)
            for i in range(4):
                save("y", y + i)
        """
        outputs = {"y": [f"y.{ending}" for ending in ENDINGS]}
        frames = {"y": "frame{frame}.npy"}
        self.job = gantry.job(program, outputs=outputs, frames=frames, params={"k": 0}, **keys)
        self.seconds = min(
            seconds_of(lambda k=k: gantry(*self.command(k, f"version{k}"))) for k in range(count)
        )
        self.files = [contents(gantry.folder / f"version{k}") for k in range(count)]

    def command(self, k, out):
        return ["run", self.job, "--set", f"k={k}", "--out", out, "--report", "report.json"]

    def of(self, folder):
        """The version of each file in the folder, which must be wholly of one."""
        found = shown(contents(folder))
        assert found.keys() == self.files[0].keys()
        return {name: [each[name] for each in self.files].index(found[name]) for name in found}


@pytest.mark.parametrize("stop", STOPS)
def test_a_kill_at_any_moment_leaves_whole_outputs_frames_and_reports(gantry, stop):
    versions = Versions(gantry, 2)
    out = gantry.folder / "out"
    gantry(*versions.command(0, out))
    moments = random.Random(0)
    for _ in range(60):
        other = 1 - versions.of(out)["y.npy"]
        delay = moments.uniform(0, 1.2 * versions.seconds)
        code = stop_after(gantry, delay, STOPS[stop], *versions.command(other, out))
        found = versions.of(out)
        assert "device" in json.loads((gantry.folder / "report.json").read_text())
        assert code != 0 or set(found.values()) == {other}
        if stop != "kill-with-worker":
            assert len({found[f"y.{ending}"] for ending in ENDINGS}) == 1
            assert contents(out).keys() == found.keys()


@pytest.mark.parametrize("stop", STOPS)
def test_a_sweep_that_is_killed_again_and_again_ends_as_an_unbroken_one(gantry, stop):
    job = gantry.job(
        "y = np.arange(5000) * a\nsave('y', y[:9])\nprint(y.sum())",
        outputs={"y": ["{a}.npy", "{a}.bin"]},
        frames={"y": "{a}_{frame}.csv"},
        sweep={"a": [*range(100)]},
    )
    run = ["run", job, "--resume", "--report", "report.json", "--out"]
    seconds = seconds_of(lambda: gantry(*run, "whole"))
    whole = shown(contents(gantry.folder / "whole"))
    (gantry.folder / "out").mkdir()
    moments = random.Random(0)
    for _ in range(25):
        stop_after(gantry, moments.uniform(0, seconds / 4), STOPS[stop], *run, "out")
        assert shown(contents(gantry.folder / "out")).items() <= whole.items()
    items = gantry(*run, "out").report["items"]
    assert [item["printed"] for item in items] == [f"{a * 12_497_500}\n" for a in range(100)]
    assert shown(contents(gantry.folder / "out")) == whole


def test_resume_notices_an_input_that_changed_while_its_item_ran(gantry):
    np.save(gantry.folder / "in.npy", [1])
    job = gantry.job(
        "for i in range(300):\n    save('u', u)",
        outputs=["u"],
        frames={"u": "frames/{frame}.npy"},
        sweep={"u": "in.npy"},
    )
    with gantry.start("run", job) as process:
        while not (gantry.folder / "frames/0.npy").exists():
            assert process.poll() in (None, 0)
        np.save(gantry.folder / "in.npy", [2, 3])
        process.communicate(timeout=60)
    assert gantry("run", job, "--resume")["u"].tolist() == [2, 3]


def test_eight_runs_share_a_cache_and_a_folder(gantry, device):
    gantry.env["GANTRY_CACHE_DIR"] = str(gantry.folder / "cache")
    versions = Versions(gantry, 2, devices=[device])
    gantry("cache", "clear")
    commands = [versions.command(run % 2, out) for run, out in enumerate([*"abcd", *"ssss"])]
    with ThreadPoolExecutor(8) as pool:
        list(pool.map(lambda command: gantry(*command), commands))
    # This one takes its kernels from the cache that they filled.
    gantry(*versions.command(0, "e"))
    for run, out in enumerate("abcde"):
        assert contents(gantry.folder / out) == versions.files[run % 2]
    assert versions.of(gantry.folder / "s").keys() == contents(gantry.folder / "s").keys()


def test_a_full_cache_is_no_error(gantry, device):
    gantry.env["GANTRY_CACHE_DIR"] = str(gantry.folder / "cache")
    (gantry.folder / "cache").mkdir()
    (gantry.folder / "cache/filler").write_bytes(bytes(4096))
    job = gantry.job("y = x * 7", {"x": np.arange(4.0)}, ["y"], devices=[device])
    result = gantry("run", job, launcher=on_a_small_disk("cache", "size=4k"))
    assert result["y"].tolist() == [0, 7, 14, 21]
    assert ": 0 entries" in gantry("cache").stdout
