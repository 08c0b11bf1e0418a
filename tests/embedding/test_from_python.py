"""libgantry through ctypes, with other libraries' DLPack tensors and with fake devices."""

import ctypes
import json
import os

import numpy as np
import pytest
from conftest import BUILD
from faking import Workshop, device

pytestmark = pytest.mark.unsanitized("Python is not built with them")

IN, OUT, INOUT = 1, 2, 3
ISOLATED = 1


class Error(ctypes.Structure):
    _fields_ = [("message", ctypes.c_char_p), ("capacity", ctypes.c_uint64)]


class Settings(ctypes.Structure):
    """Its first members, as a program built for an older version would pass it."""

    _fields_ = [("size", ctypes.c_uint32), ("flags", ctypes.c_uint32)]


class Tensor(ctypes.Structure):
    _fields_ = [
        ("data", ctypes.c_void_p),
        ("device", ctypes.c_int32 * 2),
        ("rest", ctypes.c_uint64 * 4),
    ]


class Job:
    def __init__(self, program, devices, outputs=(), flags=0):
        self.library = ctypes.CDLL(BUILD / "lib" / "libgantry.so")
        self.handle, self.capsules, context = ctypes.c_void_p(), [], ctypes.c_void_p()
        job = {"program": program, "devices": devices, "outputs": dict.fromkeys(outputs, [])}
        self.call("open", ctypes.byref(Settings(8, flags)), ctypes.byref(context))
        self.call(
            "prepare_text", context, json.dumps(job).encode(), None, ctypes.byref(self.handle)
        )
        self.library.gantry_close(context)

    def __enter__(self):
        return self

    def __exit__(self, *_):
        self.library.gantry_release(self.handle)

    def call(self, name, *arguments):
        message = ctypes.create_string_buffer(4096)
        error = Error(ctypes.cast(message, ctypes.c_char_p), len(message))
        if code := getattr(self.library, f"gantry_{name}")(*arguments, ctypes.byref(error)):
            raise RuntimeError(f"{code}: {message.value.decode()}")

    def bind(self, name, array, access):
        self.capsules.append(array.__dlpack__())
        unwrap = ctypes.PYFUNCTYPE(ctypes.c_void_p, ctypes.py_object, ctypes.c_char_p)
        address = unwrap(("PyCapsule_GetPointer", ctypes.pythonapi))(self.capsules[-1], b"dltensor")
        self.call("bind", self.handle, name.encode(), ctypes.c_void_p(address), access)

    def run(self):
        self.call("run", self.handle)

    def in_place(self, name):
        tensor = Tensor()
        self.call("get_output", self.handle, name.encode(), 1, ctypes.byref(tensor))
        return tensor


@pytest.fixture(autouse=True)
def environment(gantry, monkeypatch):
    for name in [name for name in os.environ if name.startswith("GANTRY_")]:
        monkeypatch.delenv(name)
    for name in ["GANTRY_CACHE_DIR", "XDG_CONFIG_HOME"]:
        monkeypatch.setenv(name, gantry.env[name])


STEP = ["for t in range(3):", "    u[1:-1] += (u[2:] - u[:-2]) * w[1:-1]", "v = u * 2", "same = w"]


def check_bindings(xp, job):
    u, w = np.random.default_rng(0).random((2, 5000), np.float32)
    expected = {"u": u.copy(), "w": w}
    bound = {"u": xp.array(u), "w": xp.array(w), "v": xp.zeros(5000, np.float32)}
    for name, access in {"u": INOUT, "w": IN, "v": OUT}.items():
        job.bind(name, bound[name], access)
    for _ in range(2):
        job.run()
        exec("\n".join(STEP), expected)
        for name, array in bound.items():
            assert array.tolist() == expected[name].tolist(), name
    return bound


@pytest.mark.parametrize("selector", ["cpu", "opencl:cpu", "cuda"])
def test_numpy_arrays(selector, usable_devices):
    if selector not in usable_devices:
        pytest.skip(f"this machine has no usable {selector} device")
    with Job(STEP, [selector]) as job:
        check_bindings(np, job)


def test_cuda_memory_is_used_where_it_lies(usable_devices):
    if "cuda" not in usable_devices:
        pytest.skip("this machine has no usable cuda device")
    cupy = pytest.importorskip("cupy")
    with Job(STEP, ["cuda"], ["same"]) as job:
        bound = check_bindings(cupy, job)
        same = job.in_place("same")
        assert (same.data, list(same.device)) == (bound["w"].data.ptr, [2, 0])


def test_the_isolated_mode_ignores_the_environment(monkeypatch, capfd):
    monkeypatch.setenv("GANTRY_DEVICE", "absent")
    with Job(["print(1)"], ["cpu"]) as job, pytest.raises(RuntimeError, match="^3: .*"):
        job.run()
    with Job(["print(1)"], ["cpu"], flags=ISOLATED) as job:
        job.run()
    assert capfd.readouterr() == ("", "")


SHARES_MEMORY = """
#include "gantry/ext/interop.h"
static gantry_status wrap(gantry_device* d, void* at, uint64_t n, gantry_buffer** b, void* e) {
    *b = at;
    return GANTRY_OK;
}
static const gantry_ext_interop interop = {sizeof interop, wrap};
static const void* extension(gantry_device* d, const char* name) {
    return __builtin_strcmp(name, GANTRY_EXT_INTEROP) ? NULL : &interop;
}
#define free(memory)
"""


@pytest.mark.parametrize("launches", [False, True])
def test_there_is_no_fallback_once_an_inout_array_may_be_written(gantry, monkeypatch, launches):
    shop = Workshop(gantry)
    features = "GANTRY_FEATURE_FLOAT64 | GANTRY_FEATURE_EXACT_MATH | GANTRY_FEATURE_HOST_MEMORY"
    shop.plugin(
        devices=[device(features=features)],
        code=SHARES_MEMORY,
        ON_ENTRY="plugin.table.get_extension = extension",
        ON_COMPILE="return GANTRY_OK" if launches else "",
        ON_WAIT='return gantry_fail(error, GANTRY_DEVICE_LOST, "lost")',
    )
    monkeypatch.setenv("GANTRY_PLUGIN_PATH", str(shop.plugins))
    x = np.zeros(64)
    with Job(["x += 1"], ["fake", "cpu"]) as job:
        job.bind("x", x, INOUT)
        if launches:
            with pytest.raises(RuntimeError, match="(?s)^4: .*inout"):
                job.run()
        else:
            job.run()
    assert x[0] == (0 if launches else 1)
