"""Random streams are Gantry's own, so they are held against their definition and their laws."""

import numpy as np
import pytest

COUNT = 200_000


def philox(counter, key):
    """Philox4x32-10 on Python integers."""
    for _ in range(10):
        first, second = 0xD2511F53 * counter[0], 0xCD9E8D57 * counter[2]
        counter = [
            second >> 32 ^ counter[1] ^ key[0],
            second,
            first >> 32 ^ counter[3] ^ key[1],
            first,
        ]
        counter = [word % 2**32 for word in counter]
        key = [(key[0] + 0x9E3779B9) % 2**32, (key[1] + 0xBB67AE85) % 2**32]
    return counter


def test_uniform_and_integer_draws_are_the_same_bits_on_every_device(gantry, device):
    assert philox([0] * 4, [0] * 2) == [0x6627E8D5, 0xE169C58D, 0xBC57AC4C, 0x9B00DBD8]
    program = """
        rng = np.random.default_rng(2**40 + 5)
        a, b = rng.random(9), rng.random(9, np.float32)
        c, d = rng.integers(-3, 1000, 9), rng.integers(2**62 + 12345, size=9)
    """
    result = gantry.run(program, outputs=list("abcd"), devices=[device])
    a, b, c, d = ([philox([k, 0, call, 0], [5, 256]) for k in range(9)] for call in range(4))
    assert result["a"].tolist() == [((w[0] >> 5 << 26) + (w[1] >> 6)) / 2**53 for w in a]
    assert result["b"].tolist() == [(w[0] >> 8) / 2**24 for w in b]
    assert result["c"].tolist() == [((w[0] << 32 | w[1]) * 1003 >> 64) - 3 for w in c]
    fractions = [w[0] << 96 | w[1] << 64 | w[2] << 32 | w[3] for w in d]
    assert result["d"].tolist() == [fraction * (2**62 + 12345) >> 128 for fraction in fractions]


@pytest.mark.parametrize(
    ("draw", "law"),
    [
        ("rng.random(n)", "uniform"),
        ("rng.random(n, dtype=np.float32)", "uniform"),
        ("(rng.uniform(-2, 6, n) + 2) / 8", "uniform"),
        ("rng.integers(-2**63, 2**63, n) / 2.0**64 + 0.5", "uniform"),
        ("(np.random.randint(7, size=n) + np.random.rand(n)) / 7", "uniform"),
        ("(rng.integers(1, 6, n, np.uint8, endpoint=True) - rng.random(n)) / 6", "uniform"),
        ("rng.standard_normal(n, np.float32)", "norm"),
        ("(rng.normal(np.full(n, 3), 2) - 3) / 2", "norm"),
        ("np.random.randn(n // 4, 4).ravel()", "norm"),
    ],
)
def test_draws_follow_their_law_and_are_independent(gantry, draw, law):
    stats = pytest.importorskip("scipy.stats")
    program = f"rng = np.random.default_rng(1)\nnp.random.seed(2)\nx = {draw}\ny = {draw}"
    result = gantry.run(program, outputs=["x", "y"], params={"n": COUNT})
    x, y = result["x"], result["y"]
    assert stats.kstest(x, law).pvalue > 1e-3
    for other in (y, np.roll(x, 1)):
        assert abs(np.corrcoef(x, other)[0, 1]) < 4 / COUNT**0.5


def test_shapes_and_types_are_numpys(gantry):
    draws = """rng.random((2,3)) rng.random(()) rng.normal([1,2],[[1],[2],[3]]) rng.uniform(size=0)
        rng.integers(5) rng.integers([1,2],9,(3,2),np.int8) rng.integers(2,size=3,dtype=bool)
        rng.random(out=np.zeros(3)) np.random.rand(2,1) np.random.randint(1,4,2)
        np.float32(1)*rng.random() np.float32(1)*np.random.randn() np.int8(1)*np.random.randint(3)
        np.int8(1)*rng.integers(3)""".split()
    text = "rng = np.random.default_rng(0)\n" + "".join(
        f"x{k} = {d}\n" for k, d in enumerate(draws)
    )
    expected = {"np": np}
    exec(text, expected)
    names = [f"x{k}" for k in range(len(draws))]
    result = gantry.run(text, outputs=names)
    for name in names:
        assert (result[name].dtype, result[name].shape) == (
            expected[name].dtype,
            expected[name].shape,
        )


@pytest.mark.parametrize("draw", ["rng.random(50)", "np.random.rand(50)", "rng.random()"])
def test_a_folded_loop_draws_what_an_unfolded_one_does(gantry, draw):
    program = f"""
        np.random.seed(3)
        rng, x = np.random.default_rng(3), np.zeros(50)
        for t in range(30):
            x += {draw}
        x += {draw}
    """
    folded = gantry.run(program, outputs=["x"])["x"]
    assert np.array_equal(folded, gantry.run(program, outputs=["x"], flags=["--no-fusion"])["x"])
    assert 9 < folded.min() <= folded.max() < 22


def test_without_a_seed_each_run_and_step_differs(gantry):
    program = "x = np.zeros((40, 2))\nfor t in range(40):\n    x[t] = np.random.rand(2)"
    first, second = (gantry.run(program, outputs=["x"])["x"] for _ in range(2))
    assert len(np.unique([first, second])) == 160
