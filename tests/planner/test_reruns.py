"""A sweep runs one prepared program on several inputs, replaying its plan where it can."""

import numpy as np
import pytest

PROGRAMS = {
    "replayed": "out = np.array([1.0, 2, 3])\nout += x\nfor t in range(40):\n    out = out / 2 + t",
    "passed through": "out = x",
    "steered by data": "out = x + 1 if x[0] > 0 else x * 3",
    "shaped by data": "out = x[x > 0]",
    "indexed by data": "out = x[(x > 0).astype(int)]",
}


@pytest.mark.parametrize("name", PROGRAMS)
def test_each_run_follows_its_own_input(gantry, name):
    inputs = [np.array(values) for values in ([1.0, 2, 3], [-1.0, 5, 7], [4.0, -2, -9], [1, 2, 3])]
    (gantry.folder / "in").mkdir()
    for number, x in enumerate(inputs):
        np.save(gantry.folder / "in" / f"{number}.npy", x)
    gantry.run(
        PROGRAMS[name],
        inputs={"x": "in/0.npy"},
        outputs={"out": "out/{x}.npy"},
        sweep={"x": "in/*.npy"},
    )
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
