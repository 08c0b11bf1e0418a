"""A job's own .cu and .cl kernels."""

import numpy as np
import pytest

SOURCES = {
    "cuda": """
        __global__ void saxpy(long long n, float a, const float* x, float* y) {
            long long i = blockIdx.x * blockDim.x + threadIdx.x;
            if (i < n) BODY;
        }""",
    "opencl": """
        __kernel void saxpy(long n, float a, __global const float* x, __global float* y) {
            long i = get_global_id(0);
            if (i < n) BODY;
        }""",
}
ARGS = ["n: int64", "a: float32", "x: in float32[]", "y: inout float32[]"]
DEF = "def saxpy(n, a, x, y):\n    y += a * x\n"
CALL = "saxpy(x.size, 0.3, x, y)"
X, Y = np.random.default_rng(0).random((2, 1000), np.float32)


@pytest.fixture
def accelerator(device):
    if device == "cpu":
        pytest.skip("the CPU plugin compiles no source")
    return device


def saxpy(gantry, body="y[i] += a * x[i]", **keys):
    """Writes both sources and returns a job's "kernels"."""
    for language, suffix in (("cuda", "cu"), ("opencl", "cl")):
        (gantry.folder / f"mine.{suffix}").write_text(SOURCES[language].replace("BODY", body))
    return {"saxpy": {"cuda": "mine.cu", "opencl": "mine.cl", "grid": "n", "args": ARGS} | keys}


def run(gantry, program, kernels, *devices, code=0):
    inputs = {"x": X, "y": Y}
    return gantry.run(
        program, inputs, ["y"], kernels=kernels, devices=devices or ["cpu"], code=code
    )


def test_every_device_gives_the_same_bits(gantry, device):
    result = run(gantry, DEF + CALL, saxpy(gantry), device)
    np.testing.assert_array_equal(result["y"], Y + np.float32(0.3) * X)


def test_the_source_wins_over_the_def(gantry, accelerator):
    kernels = saxpy(gantry, "y[i] = VALUE + ON", defines={"VALUE": 6.5, "ON": True})
    assert (run(gantry, DEF + CALL, kernels, accelerator)["y"] == 7.5).all()


def test_views_loops_keywords_and_empty_arrays(gantry, accelerator):
    program = """
for t in range(5):
    saxpy(500, t, y[::-2], y[::2])
for t in range(20):
    saxpy(x.size, y=y, x=x, a=np.float32(0.5))
    y *= 0.5
saxpy(0, 1.0, x[:0], y[:0])
saxpy(x.size, x[3], y, y)
"""
    expected = {"np": np, "x": X, "y": Y.copy()}
    exec(DEF + program, expected)
    result = run(gantry, program, saxpy(gantry, grid="max(y.shape[0], 1)"), accelerator)
    np.testing.assert_array_equal(result["y"], expected["y"])


def test_an_out_array_keeps_what_the_kernel_skips(gantry, accelerator):
    kernels = saxpy(gantry, "y[i] = a", args=[*ARGS[:3], "y: out float32[]"])
    result = run(gantry, "saxpy(10, 2, x, y)", kernels, accelerator)
    np.testing.assert_array_equal(result["y"], np.r_[[2] * 10, Y[10:]])


def test_blocks_share_memory(gantry, accelerator):
    (gantry.folder / "flip.cu").write_text("""
        #include <cstdint>
        template <typename T> __global__ void flip_rows(T* y, int8_t sign) {
            extern __shared__ float row[];
            y += blockIdx.y * blockDim.x;
            row[threadIdx.x] = y[threadIdx.x];
            __syncthreads();
            y[threadIdx.x] = sign * row[blockDim.x - 1 - threadIdx.x];
        }""")
    (gantry.folder / "flip.cl").write_text("""
        __kernel void flip_rows(__global float* y, char sign, __local float* row) {
            row[get_local_id(0)] = y[get_global_id(1) * 50 + get_local_id(0)];
            barrier(CLK_LOCAL_MEM_FENCE);
            y[get_global_id(1) * 50 + get_local_id(0)] = sign * row[49 - get_local_id(0)];
        }""")
    flip = {
        "cuda": "flip.cu",
        "opencl": "flip.cl",
        "entry": "flip_rows<float>" if accelerator == "cuda" else "flip_rows",
        "args": ["y: inout float32[]", "sign: int8"],
        "grid": ["y.shape[1]", "len(y)"],
        "block": 50,
        "shared_bytes": "4 * y.shape[1]",
    }
    result = run(gantry, "flip(y.reshape(20, 50), -1)", {"flip": flip}, accelerator)
    np.testing.assert_array_equal(result["y"], -Y.reshape(20, 50)[:, ::-1].ravel())


def test_a_compiler_error_names_the_file_and_line(gantry, accelerator):
    kernels = saxpy(gantry, "y[i] = oops", defines={"A": 1, "B": 2})
    result = run(gantry, DEF + CALL, kernels, accelerator, "cpu", code=2)
    assert ("mine.cu(4)" if accelerator == "cuda" else "mine.cl:4") in result.stderr
    assert "oops" in result.stderr


@pytest.mark.parametrize(
    ("keys", "call", "message"),
    [
        ({"args": ["n: int64", "a: float64", *ARGS[2:]]}, CALL, "gives a the type double"),
        ({"args": ARGS[:2] + ARGS[3:]}, "saxpy(9, 1, y)", " arguments"),
        ({"entry": "other"}, CALL, "other"),
        ({"block": 65536}, CALL, '"block" has 65536 threads'),
    ],
)
def test_a_description_that_does_not_fit_the_source(gantry, accelerator, keys, call, message):
    assert message in run(gantry, call, saxpy(gantry, **keys), accelerator, code=2).stderr


def test_a_faulting_kernel_is_no_reason_to_move(gantry, accelerator):
    kernels = saxpy(gantry, "y[i + (n << 34)] = a")
    result = run(gantry, DEF + CALL, kernels, accelerator, "cpu", code=4)
    assert "the job's kernel saxpy on" in result.stderr
    assert not (gantry.folder / "out" / "y.npy").exists()


def test_verify_holds_the_source_against_the_def(gantry, accelerator):
    for body, code in (("y[i] += a * x[i]", 0), ("y[i] -= a * x[i]", 1)):
        job = gantry.job(DEF + CALL, {"x": X, "y": Y}, ["y"], kernels=saxpy(gantry, body))
        gantry("verify", job, "--device", accelerator, code=code)


def test_a_device_with_neither_source_nor_def_is_passed_over(gantry):
    assert "`def saxpy`" in run(gantry, CALL, saxpy(gantry), code=3).stderr


def test_check_needs_no_device(gantry):
    job = gantry.job(CALL, {"x": X, "y": Y}, ["y"], kernels=saxpy(gantry))
    assert "saxpy" in gantry("check", job).stdout


@pytest.mark.parametrize(
    ("call", "message"),
    [
        ("saxpy(1, x, y)", "saxpy(n, a, x, y) takes 4 arguments, not 3"),
        ("saxpy(1, 2, x, z=y)", "no argument named z"),
        ("saxpy(1, 2, x, x=y)", "two values for x"),
        ("saxpy(1.5, 2, x, y)", "n of saxpy must be a number of type int64"),
        ("saxpy(1 << 63, 2, x, y)", "n of saxpy must be a number of type int64"),
        ("saxpy(1, x, x, y)", "a of saxpy must be a number"),
        ("saxpy(1, 2, np.zeros(3), y)", "x of saxpy must be an array of float32"),
        ("saxpy(1, 2, x, np.broadcast_to(y, (2, 1000)))", "read-only"),
        ("saxpy(-1, 2, x, y)", "grid: it comes to -1"),
        ("def saxpy(n, a, x, y):\n    return x\n" + CALL, "returns a value"),
    ],
)
def test_a_bad_call_is_refused_on_the_cpu_too(gantry, call, message):
    assert message in run(gantry, DEF + call, saxpy(gantry), code=2).stderr


@pytest.mark.parametrize(
    ("keys", "message"),
    [
        ({"args": ["y: float32[]"]}, "with in, out or inout"),
        ({"args": ["y: out flaot32[]"]}, 'did you mean "float32"'),
        ({"args": ["n: int64", "n: out int64[]"]}, "two arguments are named n"),
        ({"args": ARGS[:3]}, "no effect"),
        ({"grid": "m + 1"}, "no argument named m"),
        ({"grid": [1, 2, 3, 4]}, "one to three sizes"),
        ({"blok": 1}, 'did you mean "block"'),
        ({"cuda": "missing.cu"}, "missing.cu"),
        ({"entry": "f); evil("}, "the name of a kernel"),
        ({"defines": {"A": "1\n#error escaped"}}, "no line break"),
        ({"defines": {"A B": 1}}, "the name of a macro"),
    ],
)
def test_a_bad_description_is_refused_with_its_place(gantry, keys, message):
    result = run(gantry, DEF + CALL, saxpy(gantry, **keys), code=2)
    assert "kernels.saxpy" in result.stderr
    assert message in result.stderr
