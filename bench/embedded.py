"""Times jobs as `gantry bench` does, but through libgantry, so that a driver starts only once."""

import ctypes
import json
import statistics
from pathlib import Path
from typing import Any

READ_ONLY = 1
capsule_pointer = ctypes.PYFUNCTYPE(ctypes.c_void_p, ctypes.py_object, ctypes.c_char_p)(
    ("PyCapsule_GetPointer", ctypes.pythonapi)
)


class Error(ctypes.Structure):
    _fields_ = [("message", ctypes.c_char_p), ("capacity", ctypes.c_uint64)]


class Host:
    def __init__(self, executable: Path) -> None:
        """Loads the library that was built or installed with `executable`."""
        self.library = ctypes.CDLL(str(executable.resolve().parents[1] / "lib/libgantry.so"))
        self.context = ctypes.c_void_p()
        self.call("open", None, ctypes.byref(self.context))

    def call(self, name: str, *arguments: Any) -> None:
        message = ctypes.create_string_buffer(4096)
        error = Error(ctypes.cast(message, ctypes.c_char_p), len(message))
        if getattr(self.library, f"gantry_{name}")(*arguments, ctypes.byref(error)):
            raise RuntimeError(message.value.decode())

    def median_ms(
        self, job: dict[str, Any], folder: Path, bound: dict[str, Any], runs: int
    ) -> float:
        """`bound` are further inputs, which speak DLPack."""
        capsules = {name: array.__dlpack__() for name, array in bound.items()}
        handle, report = ctypes.c_void_p(), ctypes.c_char_p()
        text = json.dumps(job).encode()
        self.call("prepare_text", self.context, text, bytes(folder), ctypes.byref(handle))
        try:
            for name, capsule in capsules.items():
                tensor = ctypes.c_void_p(capsule_pointer(capsule, b"dltensor"))
                self.call("bind", handle, name.encode(), tensor, READ_ONLY)
            self.call("set_option", handle, b"timed_runs", b"%d" % runs)
            self.call("run", handle)
            self.call("get_report", handle, ctypes.byref(report))
            return float(statistics.median(json.loads(report.value or b"")["timed_runs_ms"]))
        finally:
            self.library.gantry_free_text(report)
            self.library.gantry_release(handle)
