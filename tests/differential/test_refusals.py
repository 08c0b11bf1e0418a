"""What is outside the subset, or wrong, is refused with its place and what to write instead."""

import pytest
from differential.cases import inputs_of, lines_of
from differential.oracle import TARGETS, run_gantry
from differential.random_calls import functions_in_the_manual, outcome, random_calls

# Each line is a program, and a part of the message that it must get.
REFUSALS = """
    np.load("a.npy") -> "inputs"
    np.savetxt("a.txt", m) -> "outputs"
    plt.imshow(m) -> "frames"
    np.linalg.solve(m, v) -> by iteration
    np.cumsun(v) -> did you mean 'cumsum'
    v.cumsun() -> did you mean 'cumsum'
    sqrt(v) -> np.sqrt
    np.zeros(3, np.float16) -> np.float32
    np.zeros(3, "U8") -> not a supported dtype
    np.zeros(3, order="F") -> supports only
    np.zeros(3, 4) -> not a supported dtype
    np.zeros(2.0) -> must be an integer
    np.zeros(-1) -> negative
    np.zeros((2**40, 2**40)) -> large
    np.sum(m, axes=0) -> the keyword 'axes'
    np.sum(m, 0, axis=0) -> twice
    np.sum() -> needs its argument 'a'
    np.sum(m, axis=2) -> out of range
    np.sum(m, True) -> not a bool
    np.sum(m, axis=(0, -2)) -> twice
    np.sum(m, 0, out=w[:6]) -> out[...] =
    np.add(m, 1, where=mask) -> needs 'out'
    np.add(m, 1, casting="unsafe") -> the keyword 'casting'
    np.add(m, 1, out=ints) -> would turn float64 into int32
    np.interp(v, v, v, period=1) -> the keyword 'period'
    np.pad(v, 1, "mean") -> "reflect"
    np.pad(v, 1, "edge", constant_values=1) -> goes only with
    np.pad(v, -1) -> negative
    np.histogram(v, "auto") -> positive count
    np.histogram(gaps) -> not finite
    np.linalg.norm(m, 2) -> "fro"
    np.max(none) -> empty axis
    np.argmin(none, 0) -> empty axis
    np.concatenate([m, f]) -> cannot be joined
    np.stack([v, w]) -> one shape
    np.take(v, k * 9) -> out of
    np.bincount(k) -> negative
    np.repeat(k, k) -> negative
    np.fft.rfft(z) -> takes real numbers
    np.fft.fft(v, 0) -> at least 1
    np.arange(0, 1, 0) -> cannot be 0
    m.reshape(5, -1) -> cannot be reshaped
    m.shape = (24,) -> reshape
    m.imag = 1 -> no imaginary part
    m @ m -> no matrix product
    m + v -> broadcast
    v[:6] += m -> does not fit
    ints += 0.5 -> would turn float64 into int32
    ints /= 2 -> would turn float64 into int32
    uint8s + 256 -> does not fit in uint8
    k ** k -> negative power
    mask - mask -> ~ or ^
    m > 0 & m < 1 -> brackets
    z // 2 -> complex
    np.broadcast_to(v, (2, 7))[0] = 1 -> read-only
    np.diag(m)[0] = 1 -> read-only
    m == None -> is None
    max(v, 0) -> np.maximum
    math.sin(v) -> NumPy's function
    math.sqrt(-1) -> no finite result
    int(v) -> one number
    round(v) -> np.round
    1 / 0 -> division by zero
    2 ** 64 -> outside
    [1] * 10**9 -> at most
    np.zeros((10**5, 10**5, 0)).tolist() -> at most
    x = []; x.append(x); x == x -> hold themselves
    list.append(3, 1) -> method of a list
    [1, 2] / 2 -> np.array
    f"{v:.2f}" -> np.round
    f"{1.5:d}" -> not supported for a float
    "%d %d" % 1 -> one % for each
    v(0) -> cannot be called
    np.random.default_rng(-1) -> negative
    np.random.default_rng(0).integers(3, 3) -> above 'low'
    np.random.default_rng(0).integers(300, dtype=np.uint8) -> does not fit
    np.random.default_rng(0).normal(v, 1, 3) -> broadcast
    np.random.default_rng(0).shuffle(v) -> np.argsort
    x = zip(v, v); list(x); list(x) -> only once
"""


@pytest.mark.parametrize("line", lines_of(REFUSALS))
def test_refusal(line):
    text, advice = line.split(" -> ")
    process, _ = run_gantry(text, inputs_of(text), [], TARGETS["cpu"])
    assert process.returncode == 2
    message, shown, caret = process.stderr.strip().split("\n")[-3:]
    assert "program.py:3:" in message
    assert advice in message
    assert (shown.strip(), caret.strip()) == (text, "^")


def test_an_unknown_function_is_refused_before_anything_runs():
    process, _ = run_gantry("print('ran')\nif False:\n  np.einsum('i', 1)", {}, [], TARGETS["cpu"])
    assert (process.returncode, process.stdout) == (2, "")


def test_every_function_in_the_manual_is_accepted():
    names = functions_in_the_manual()
    process, _ = run_gantry("\n".join(f"f = {name}" for name in names), {}, [], TARGETS["cpu"])
    assert (len(names) > 200, process.returncode) == (True, 0), process.stderr


def test_any_call_agrees_with_numpy_or_is_refused():
    outcomes = {call: outcome(call) for call in random_calls(range(300))}
    wrong = {c: o for c, o in outcomes.items() if o not in ("agrees", "refused", "lenient")}
    assert wrong == {}
    assert list(outcomes.values()).count("agrees") > 30
