"""Counts kernels and memory, so that lost fusion fails."""

import numpy as np
import pytest


def test_a_chain_with_views_is_one_kernel(planned, noise):
    report = planned(
        """
        t = (a[::2, 1:] + b.T[:50, :-1]) * c[None, 1:]
        out = np.where(t > 0.5, np.sqrt(t), np.roll(a, 3, 1)[1::2, 1:][:, :1])
        """,
        {"a": noise(100, 70), "b": noise(70, 60), "c": noise(70)},
    )
    assert report.kinds == {"elementwise": 1}


def test_outputs_that_share_work_share_a_kernel(gantry, noise):
    result = gantry.run("e = np.exp(x)\np = e + x\nq = e - x", {"x": noise(5000)}, ["p", "q"])
    assert len(result.report["kernels"]) == 1


def test_row_reductions_fuse_with_their_consumers(planned, noise):
    report = planned(
        """
        z = (x - x.mean(axis=1, keepdims=True)) / x.std(axis=1, keepdims=True)
        e = np.exp(z - z.max(axis=1, keepdims=True))
        out = e / e.sum(axis=1, keepdims=True)
        """,
        {"x": noise(300, 257)},
        exact=False,
    )
    assert report.kinds == {"reduction": 1}


def test_sibling_reductions_share_a_pass(planned, noise):
    report = planned(
        "out = x.max(axis=0) - x.min(axis=0) + x.sum(axis=0) * x.argmax(axis=0)",
        {"x": noise(40000, 24, dtype=np.float64)},
        exact=False,
    )
    assert report.kinds == {"reduction": 1}


def test_a_broadcast_between_all_pairs_is_never_stored(planned, noise):
    count = 1500
    report = planned(
        """
        d = p[None, :, :] - p[:, None, :]
        w = (np.sum(d * d, axis=2) + 0.1) ** -1.5
        print("weights are ready")
        out = np.sum(d * w[:, :, None], axis=1)
        """,
        {"p": noise(count, 3)},
        exact=False,
    )
    assert report.kinds == {"reduction": 1}
    assert report.peak_bytes < count * count


def test_a_broadcast_that_lives_across_a_read_is_not_stored(planned, noise):
    count = 1500
    report = planned(
        """
        d = np.abs(p[None, :] - p[:, None])
        if d.max() > 0:
            out = d.sum(axis=1)
        """,
        {"p": noise(count)},
        exact=False,
    )
    assert report.peak_bytes < count * count


def test_a_matrix_times_a_vector_fuses(planned, noise):
    report = planned(
        "out = np.tanh(a @ x + 1)", {"a": noise(200, 300), "x": noise(300)}, exact=False
    )
    assert report.kinds == {"reduction": 1}


def test_a_short_stack_is_one_kernel(planned, noise):
    report = planned("out = np.stack([x + 1, x * x, -x], axis=-1)", {"x": noise(33, 65)})
    assert report.kinds == {"elementwise": 1}


def test_a_chain_overwrites_its_input(planned, noise):
    x = noise(1 << 20)
    report = planned("x *= 2\nx[5:9] = 0\nout = x + 1", {"x": x})
    assert report.peak_bytes < 1.1 * x.nbytes


def test_swapping_two_rows_does_not_copy_the_array(planned, noise):
    x = noise(1000, 1000)
    report = planned("row = x[3].copy()\nx[3] = x[7]\nx[7] = row\nout = x", {"x": x})
    assert report.peak_bytes < 1.1 * x.nbytes


def test_many_inputs_are_split_by_the_budget_of_arguments(planned, noise, device):
    inputs = {f"x{number}": noise(17) for number in range(200)}
    report = planned("out = " + " + ".join(inputs), inputs, devices=[device])
    assert 1 < report.launches < 20


def test_a_long_program_stays_in_few_kernels(planned, noise):
    report = planned("x = x * 0.5 + 1\n" * 5000 + "out = x", {"x": noise(100)})
    assert report.launches < 100


@pytest.mark.parametrize("index", ["i", "i, 1", ":, i"])
def test_a_bad_index_is_an_error_even_if_its_value_is_unused(gantry, device, index):
    result = gantry.run(
        f"unused = x[{index}]\nout = x + 1",
        {"x": np.ones((4, 4)), "i": np.array([0, 4, 1])},
        ["out"],
        devices=[device],
        code=2,
    )
    assert "out of range" in result.stderr
    assert ":1:" in result.stderr
