"""Loops stay loops in the plan, and give what running each step would."""

import numpy as np
import pytest

STENCILS = {
    "in place": "u[1:-1, 1:-1] += 0.01 * (u[2:, 1:-1] + u[:-2, 1:-1] - u[1:-1, 2:] * u[1:-1, :-2])",
    "wrapping": "u = 0.5 * np.roll(u, 1, 0) + 0.25 * np.roll(u, (-1, 2), (0, 1))",
    "two fields": "v = v + 0.1 * (np.roll(u, 1, 1) - u)\nu = u - 0.1 * (v - np.roll(v, -1, 1))",
    "swapping": "v[1:-1] = 0.5 * (u[2:] + u[:-2])\nu, v = v, u",
    "edges": "u[1:-1] = 0.5 * (u[2:] + u[:-2])\nu[:, 0] = u[:, 1]\nu[0] = u[-2]\nu[-1] = 1",
    "fluxes": "flux = (u[1:] - u[:-1]) * v[1:]\nu[1:-1] += 0.1 * (flux[1:] - flux[:-1])",
    "coefficients": "u[:, 2:-2] = c * u[:, 4:] + (1 - c) * u[:, :-4]",
}


def loop(count, body, before="", after=""):
    indented = "\n".join("    " + line for line in body.split("\n"))
    return f"{before}\nfor t in range({count}):\n{indented}\n{after}"


@pytest.mark.parametrize("name", STENCILS)
def test_a_stencil_loop_is_one_kernel(planned, noise, name):
    inputs = {"u": noise(300, 517), "v": noise(300, 517), "c": noise(300, 513)}
    report = planned(loop(24, STENCILS[name], after="out = u"), inputs)
    assert "stencil" in report.kinds
    assert report.launches <= 26


@pytest.mark.parametrize("name", STENCILS)
def test_a_stencil_loop_gives_the_same_bits_on_every_device(planned, noise, device, name):
    inputs = {"u": noise(45, 71), "v": noise(45, 71), "c": noise(45, 67)}
    planned(loop(13, STENCILS[name], after="out = u"), inputs, devices=[device])


def test_a_stencil_takes_one_copy_of_its_field(planned, noise):
    u = noise(1024, 1024)
    report = planned(loop(20, STENCILS["in place"], after="out = u"), {"u": u})
    assert report.peak_bytes < 2.1 * u.nbytes


def test_a_pointwise_loop_moves_inside_a_kernel(planned, noise, device):
    body = "x = 3.7 * x * (1 - x)\nout = np.where(x > 0.9, t, out)"
    report = planned(
        loop(50, body, "out = np.zeros(999, dtype=int)"), {"x": noise(999)}, devices=[device]
    )
    assert report.launches == 1


def test_scalars_from_reductions_stay_on_the_device(planned, noise):
    body = "y = 4 * x - np.roll(x, 1, 0) - np.roll(x, 1, 1)\nx = y / np.sqrt(np.sum(y * y))"
    report = planned(loop(40, body, after="out = x"), {"x": noise(200, 200)}, exact=False)
    assert len(report.kernels) <= 2
    assert report.launches <= 80


FOLDED = {
    "index": loop(200, "out[t] = x[t] + x[t - 1].sum()", "out = np.zeros((200, 5))"),
    "row from row": loop(199, "x[t + 1] += x[t, ::-1]", after="out = x"),
    "clock": loop(200, "time += 0.25\nx = x + time * t", "time = 0.0", "out = x + time"),
    "branch on the step": loop(200, "x += 1\nif t % 50 == 49:\n    x *= 2", after="out = x"),
    "every other step": loop(200, "if t % 2:\n    x += 1\nelse:\n    x -= x[0]", after="out = x"),
    "alias outside": loop(
        201, "y[1:] = x[:-1] + 1\nx, y = y, x", "y = x * 2\nfirst = x", "out = first + 3 * y"
    ),
    "three in turn": loop(
        200, "x, y, z = y, z, x + z[::-1] % 7", "y = x + 1\nz = x + 2", "out = x"
    ),
    "same value twice": loop(200, "x = y = (x + y) % 11", "y = x + 1", "x += 1\nout = y"),
    "nested": loop(200, "for k in range(20):\n    x[k] += x[k + 1] % 3 + t", after="out = x"),
    "set in the loop": loop(200, "last = x.max()\nx[:, 0] += 1", after="out = last + t"),
    "while": "n = 1\nwhile n < 1000:\n    n += 3\n    x += n\nout = x",
    "break": loop(10**9, "x += t\nif t == 300:\n    break", after="out = x"),
    "over rows": "out = np.zeros(5)\nfor k, row in enumerate(x):\n    out += k * row",
    "computed index": loop(200, "k = x[:, 0].argmax()\nx[k] -= x[k, 0] + 1", after="out = x"),
    "moving slice": loop(190, "out[t : t + 3] += x[t + 9 : t : -3]", "out = x * 0"),
    "in a function": "def run(a, b):\n    for t in range(201):\n        b[1:] = a[:-1] + 1\n"
    "        a, b = b, a\n    return a\nout = run(x, x * 2) + x",
}


@pytest.mark.parametrize("name", FOLDED)
def test_a_loop_compiles_few_kernels_and_is_right(planned, name):
    x = np.arange(1000.0).reshape(200, 5) % 13
    assert len(planned(FOLDED[name], {"x": x}).kernels) < 20


STAYS_A_LOOP = {
    "moving slice": "out[t] = x[t : t + 7].sum(axis=0)",
    "row that the device picks": "out[t] = x[out[t - 1].argmax() + t // 2][::-1]",
    "appended arrays": "x = (x + t) % 17\nkept.append(x[3] * 2)",
    "appended complex scalars": "x = (x + t) % 17\nkept.append(np.sum(x[3] * (1 + 2j)))",
    "appended scalars": "x = (x + t) % 17\nkept.append(x.max())\nkept.append(0.5 * t)",
}


@pytest.mark.parametrize("name", STAYS_A_LOOP)
def test_a_loop_folds_whole(planned, device, name):
    """Kernels for steps that are planned one by one would differ in their numbers."""
    before, after = "out, kept = x * 0, []", "out = np.append(out, np.array(kept))"
    x = np.arange(1000.0).reshape(200, 5) % 13
    report = planned(loop(190, STAYS_A_LOOP[name], before, after), {"x": x}, devices=[device])
    assert all(kernel["launches"] in (1, 2, 190, 380) for kernel in report.kernels)


def test_a_row_out_of_range_is_an_error_in_a_folded_loop(gantry, device):
    program = loop(
        30, "x[k][1:] += 1\nk = k + x.argmax() + 1", "x, k = np.zeros((9, 3)), np.int64(0)"
    )
    result = gantry.run(program, outputs=["x"], devices=[device], code=2)
    assert "out of range" in result.stderr
    assert ":3:" in result.stderr


def test_a_table_that_a_loop_picks_from_is_made_once(planned):
    before = "table = np.arange(9000).reshape(90, 100) % 7\nout = table[0] * 0"
    report = planned(loop(90, "out += table[t]", before))
    assert sum(kernel["launches"] for kernel in report.kernels if kernel["bytes"] >= 72000) == 1


def test_a_short_loop_whose_length_changes_is_not_unrolled_for_each(planned, noise):
    body = "for k in range(t):\n    x[t] -= (x[k] @ x[t]) * x[k]"
    report = planned(loop(17, body, after="out = x"), {"x": noise(17, 900) / 30}, exact=False)
    assert len(report.kernels) < 18


def test_changing_sizes_reuse_kernels(planned):
    body = "x[:300 - t] = x[1:301 - t] + x[:300 - t] % 5"
    report = planned(loop(300, body, after="out = x"), {"x": np.arange(301)})
    assert len(report.kernels) < 30


def test_a_loop_that_branches_on_data_reuses_kernels(planned, noise):
    program = "out = 0\nwhile x.max() > 1e-3:\n    out += 1\n    x = x * 0.9 / (1 + 1e-6 * out)"
    assert len(planned(program, {"x": noise(100, dtype=np.float64)}).kernels) < 8


def test_a_million_steps_take_constant_memory(gantry):
    program = loop(10**6, "out[t % 3] += t", "out = np.zeros(3, dtype=int)")
    result = gantry.run(program, outputs=["out"])
    assert result["out"].tolist() == [sum(range(start, 10**6, 3)) for start in range(3)]
    assert result.report["peak_bytes"] < 4 << 20


def test_an_error_in_a_later_step_is_raised_at_its_line(gantry):
    result = gantry.run(loop(100, "x[t] = 1", "x = np.zeros(60)"), outputs=["x"], code=2)
    assert "index 60 is out of range" in result.stderr
    assert ":3:" in result.stderr


RECAST = {
    "padding": (
        "p = np.pad(u, 1, mode='edge')\nu = u + 0.1 * (p[2:, 1:-1] + p[1:-1, :-2] - 2 * u)",
        {"u": (90, 131)},
    ),
    "staggered": (
        "h -= 0.5 * (u[:, 1:] - u[:, :-1])\n"
        "u[:, 1:-1] -= 0.5 * (h[:, 1:] - h[:, :-1])\nu[40, 7] += t",
        {"u": (90, 131), "h": (90, 130)},
    ),
    "components": (
        "mean = u.sum(axis=0) / 3\n"
        "for k in range(3):\n    u[k] = np.roll(0.5 * (u[k] + mean), k - 1, 1)",
        {"u": (3, 90, 131)},
    ),
    "ends of a line": (
        "u[1:-1] = 0.5 * (u[2:] + u[:-2])\nu[0] = u[1]\nu[-1] = u[-2]",
        {"u": (9001,)},
    ),
    "vectors": (
        "u = u + 0.01 * np.stack([u[:, 1] - u[:, 0], u[:, 0] * u[:, 2], -u[:, 1]], axis=1)",
        {"u": (999, 3)},
    ),
    "masks": (
        "m = u < 2\nu[m] = np.sqrt(u[m]) + c[m]\nc[m] *= 1.1",
        {"u": (90, 31), "c": (90, 31)},
    ),
}


@pytest.mark.parametrize("name", RECAST)
def test_a_loop_is_recast_to_run_inside_a_kernel(planned, noise, device, name):
    body, shapes = RECAST[name]
    inputs = {key: noise(*shape) for key, shape in shapes.items()}
    report = planned(loop(20, body, after="out = u"), inputs, devices=[device])
    if device == "cpu":
        assert {"stencil", "loop"} & set(report.kinds)


def test_a_masked_assignment_checks_only_what_the_mask_picks(planned):
    planned("m = e >= 0\nout = e * 0\nout[m] = 2 ** e[m]", {"e": np.arange(-3, 4)})


def test_a_loop_over_a_fixed_mask_is_folded(planned, noise):
    report = planned(
        loop(300, "x[m] = x[m][::-1] + 1", "m = x > 0.5", "out = x"), {"x": noise(500)}
    )
    assert len(report.kernels) < 30


def test_elements_that_steer_a_loop_move_to_the_host(planned, noise):
    body = """\
if b[t] > a[t - 1]:
    a[t] += b[t] * 2
    total = total + a[t]
else:
    a[t] = min(a[t - 1], 0.3) / 2
if t == 2500:
    a *= 0.5"""
    inputs = {"a": noise(5000), "b": noise(5000)}
    report = planned(loop(5000, body, "total = 0", "out = a + total"), inputs)
    assert report.launches < 600
