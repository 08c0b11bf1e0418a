import textwrap
from collections import Counter

import numpy as np
import pytest


@pytest.fixture
def planned(gantry):
    """Runs a program, holds `out` against NumPy, and gives the run's report."""

    def run(program, inputs=None, *, exact=True, **keys):
        result = gantry.run(program, inputs, ["out"], **keys)
        scope = {name: array.copy() for name, array in (inputs or {}).items()} | {"np": np}
        exec(textwrap.dedent(program), scope)
        expected = np.asarray(scope["out"])
        if exact:
            np.testing.assert_array_equal(result["out"], expected, strict=True)
        else:
            tolerance = 1e-4 if expected.dtype == np.float32 else 1e-10
            scale = np.max(np.abs(expected))
            np.testing.assert_allclose(
                result["out"], expected, rtol=0, atol=tolerance * scale, strict=True
            )
        return Report(result.report)

    return run


class Report:
    def __init__(self, report):
        self.kernels = report["kernels"]
        self.kinds = dict(Counter(kernel["kind"] for kernel in self.kernels))
        self.launches = sum(kernel["launches"] for kernel in self.kernels)
        self.peak_bytes = report["peak_bytes"]


@pytest.fixture
def noise():
    generator = np.random.default_rng(1)
    return lambda *shape, dtype=np.float32: generator.random(shape).astype(dtype)
