"""Outputs appear whole or not at all, and never where they should not."""

import os

import numpy as np
import pytest

X = {"x": np.arange(4.0)}


def files_in(folder):
    return sorted(str(path.relative_to(folder)) for path in folder.rglob("*") if path.is_file())


def test_one_output_goes_to_several_places(gantry):
    outputs = {"y": ["out/y.npy", "y.csv", "-"], "n": "-", "m": "-"}
    result = gantry.run("y = x * 2\nn = 3\nm = np.eye(2)", X, outputs)
    assert result.stdout == f"y = [0. 2. 4. 6.]\nn = 3\nm =\n{np.eye(2)}\n"
    assert result["y"].tolist() == np.loadtxt(gantry.folder / "y.csv").tolist() == [0, 2, 4, 6]


@pytest.mark.parametrize(
    ("path", "cause"),
    [
        ("x.npy", "would replace"),
        ("./sub/../x.npy", "would replace"),
        ("alias.npy", "would replace"),
        ("../y.npy", "outside"),
        ("/tmp/y.npy", "outside"),
        ("up/y.npy", "outside"),
        ("missing/../up/y.npy", "outside"),
        (["y.npy", "./y.npy"], "also written"),
    ],
)
def test_a_forbidden_path_is_refused_before_the_run(gantry, path, cause):
    (gantry.folder / "alias.npy").symlink_to("x.npy")
    (gantry.folder / "up").symlink_to("..")
    result = gantry.run("print('ran')\ny = x + 1", X, {"y": path}, code=2)
    assert (cause in result.stderr, result.stdout) == (True, "")
    assert np.load(gantry.folder / "x.npy").tolist() == [0, 1, 2, 3]


@pytest.mark.parametrize("flag", ["--report", "--trace"])
@pytest.mark.parametrize("path", ["job.json", "x.npy"])
def test_a_record_never_replaces_what_the_job_reads(gantry, flag, path):
    job = gantry.job("y = x", X, ["y"])
    before = (gantry.folder / path).read_bytes()
    gantry("run", job, flag, path, code=2)
    assert (gantry.folder / path).read_bytes() == before


@pytest.mark.parametrize(
    ("program", "code"),
    [("a = x + 1\nb = np.eye(2)\nassert x[0] == 1", 1), ("a = x + 1\nb = x", 2)],
)
def test_a_failed_run_leaves_earlier_outputs(gantry, program, code):
    outputs = {"a": "out/a.npy", "b": "out/b.png"}
    gantry.run("a = x\nb = np.eye(2)", X, outputs)
    result = gantry.run(program, X, outputs, code=code)
    assert result["a"].tolist() == [0, 1, 2, 3]
    assert files_in(gantry.folder / "out") == ["a.npy", "b.png"]
    assert result.report["error"]["code"] == code


def test_a_closed_pipe_does_not_lose_the_outputs(gantry):
    reader, writer = os.pipe()
    os.close(reader)
    result = gantry("run", gantry.job("print(1)\ny = x", X, ["y"]), stdout=writer)
    os.close(writer)
    assert result["y"].tolist() == [0, 1, 2, 3]


def test_a_replaced_file_keeps_its_permissions(gantry):
    gantry.run("y = 1", outputs=["y"])
    (gantry.folder / "out/y.npy").chmod(0o600)
    assert gantry.run("y = 2", outputs=["y"])["y"] == 2
    assert (gantry.folder / "out/y.npy").stat().st_mode & 0o777 == 0o600


def test_frames_are_numbered_and_are_snapshots(gantry, device):
    program = """
        u = np.zeros((600, 600))
        for t in range(12):
            u += 1
            if t % 4 == 3:
                save("u", u)
    """
    frames = {"u": ["out/{frame}.npy", {"file": "out/u{frame:03}.png", "range": [0, 12]}]}
    result = gantry.run(program, frames=frames, devices=[device])
    assert [np.unique(result[frame]).tolist() for frame in range(3)] == [[4], [8], [12]]
    assert files_in(gantry.folder / "out")[3:] == ["u000.png", "u001.png", "u002.png"]
    assert result.report["frames"] == 3


def test_frames_survive_a_failure(gantry):
    program = "for t in range(9):\n    save('u', x + t)\n    assert t < 2\ny = x"
    gantry.run(program, X, ["y"], frames={"u": "out/{frame}.npy"}, code=1)
    assert files_in(gantry.folder / "out") == ["0.npy", "1.npy", "2.npy"]


def test_a_later_frame_never_replaces_an_input(gantry):
    np.save(gantry.folder / "u2.npy", [7])
    program = "for t in range(5):\n    save('u', x + 1)"
    result = gantry.run(program, {"x": "u2.npy"}, frames={"u": "u{frame}.npy"}, code=2)
    assert "would replace" in result.stderr
    assert np.load(gantry.folder / "u2.npy").tolist() == [7]
