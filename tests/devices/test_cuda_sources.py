"""The CUDA plugin's hand-written source through the real NVRTC, with a driver that runs nothing."""

import numpy as np
import pytest
from devices import test_cuda_libraries as cuda

pytestmark = cuda.pytestmark
shop, toolkit = cuda.shop, cuda.toolkit

ARGS = ["n: int64", "a: float32", "y: inout float32[]"]


@pytest.fixture
def run(shop, gantry, toolkit):
    for library in toolkit.glob("*cublas*"):
        library.unlink()
    cuda.fake_cudart(shop, "toolkit")
    cuda.fake_driver(shop)
    inputs = {"y": np.ones((100, 100), np.float32)}
    env = cuda.on_path(shop, "driver")
    return lambda program, **keys: gantry.run(
        program, inputs, ["y"], devices=["cuda"], env=env, **keys
    )


def test_sort_scan_and_the_product_without_cublas_compile(run):
    report = run("y = np.sort(y @ y).cumsum(axis=0).cumsum(axis=1)").report
    assert [kernel["kind"] for kernel in report["kernels"]] == ["matmul", "sort", "scan", "scan"]


@pytest.mark.parametrize(
    ("parameters", "body", "message"),
    [
        ("int64_t n, const float a, float2* __restrict__ y", "y->x = a * T;", None),
        ("int n, float a, float* y", "", "gives n the type long long"),
        ("long n, float a, int* y", "", "gives y the type float*"),
        ("long n, float* y", "", "must take the 3 arguments"),
        ("long n, float a, float* y", "oops;", "mine.cu(2): error"),
    ],
)
def test_a_jobs_kernel_is_held_to_its_args(run, gantry, parameters, body, message):
    source = f"#include <stdint.h>\n__global__ void f({parameters}) {{ {body} }}"
    (gantry.folder / "mine.cu").write_text(source)
    kernels = {"f": {"cuda": "mine.cu", "args": ARGS, "grid": "n", "defines": {"T": 2}}}
    result = run("f(1, 2, y)", kernels=kernels, code=2 if message else 0)
    assert (message or "ran on cuda:0") in result.stderr
