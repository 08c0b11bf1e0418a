"""A sweep runs one prepared program on several inputs, replaying its plan where it can."""

import re

import numpy as np
import pytest

PROGRAMS = {
    "replayed": "out = np.array([1.0, 2, 3])\nout += x\nfor t in range(40):\n    out = out / 2 + t",
    "passed through": "out = x",
    "steered by data": "out = x + 1 if x[0] > 0 else x * 3",
    "shaped by data": "out = x[x > 0]",
    "indexed by data": "out = x[(x > 0).astype(int)]",
}


def sweep_over(gantry, program, inputs, **options):
    (gantry.folder / "in").mkdir()
    for number, x in enumerate(inputs):
        np.save(gantry.folder / "in" / f"{number}.npy", x)
    files = {"inputs": {"x": "in/0.npy"}, "outputs": {"out": "out/{x}.npy"}}
    return gantry.run(program, sweep={"x": "in/*.npy"}, **files, **options)


@pytest.mark.parametrize("name", PROGRAMS)
def test_each_run_follows_its_own_input(gantry, name):
    inputs = [np.array(values) for values in ([1.0, 2, 3], [-1.0, 5, 7], [4.0, -2, -9], [1, 2, 3])]
    sweep_over(gantry, PROGRAMS[name], inputs)
    for number, x in enumerate(inputs):
        scope = {"np": np, "x": x}
        exec(PROGRAMS[name], scope)
        actual = np.load(gantry.folder / "out" / f"{number}.npy")
        np.testing.assert_array_equal(actual, scope["out"], strict=True)


def test_a_new_seed_needs_no_new_kernel(gantry):
    program = "out = np.random.default_rng(seed).random(100)"
    result = gantry.run(program, outputs={"out": "out/{seed}.npy"}, sweep={"seed": [1, 2, 3]})
    assert len(result.report["kernels"]) == 1
    assert len({result[seed][0] for seed in (1, 2, 3)}) == 3


def test_a_replayed_run_finds_a_bad_index(gantry, device):
    program = "table = np.arange(9) * 2\nout = table[x]\nout += table[:5][x]"
    result = sweep_over(
        gantry, program, [[0, 1], [2, 3], [4, 6], [-1, 4]], devices=[device], code=4
    )
    assert re.search(r":3:\d+: an index is out of range .* a length of 5", result.stdout)
    assert not (gantry.folder / "out/2.npy").exists()
    assert [result[item].tolist() for item in (0, 1, 3)] == [[0, 4], [8, 12], [24, 16]]


@pytest.mark.parametrize(
    "draw",
    [
        "out = x + np.random.rand(2000)",
        "out = x + [np.random.rand()]",
        "x = 0\nout = np.random.rand(9)",
        "out = x + [float(np.random.rand(2000)[5])]",
        "out = x + np.random.rand(2) * [1, 0]",
        "out = x + np.zeros(9)\nfor t in range(40):\n    out += np.random.rand(9)",
    ],
)
@pytest.mark.parametrize(("start", "distinct"), [("np.random.seed(1)", 1), ("pass", 4)])
def test_only_seeded_draws_repeat(gantry, draw, start, distinct):
    result = sweep_over(gantry, f"{start}\n{draw}", [0.0] * 4)
    assert len({result[item][0] for item in range(4)}) == distinct
