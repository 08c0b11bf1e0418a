"""What docs/limits.md allows works, and what it does not is refused with little time and memory."""

import io
import json
import struct
import zipfile
import zlib

import numpy as np
import pytest
from jobs.confinement import GIB, capped, in_a_container

MIB = 1 << 20


def refusal(gantry, job, code=2, command="run", **options):
    caps = capped(CPU=20, DATA=2 * GIB)
    result = gantry(command, job, code=code, preexec_fn=caps, **options)
    assert len(result.stderr) < 2000
    assert not (gantry.folder / "out").exists()
    return result.stderr


def nested(depth):
    return json.loads("[" * depth + "1" + "]" * depth)


def blocks(depth):
    return "".join(" " * i + "if True:\n" for i in range(depth)) + " " * depth + "y = 1"


WITHIN = {
    "job nesting": {"program": "y = len(p)", "params": {"p": nested(30)}},
    "brackets": {"program": "y = " + "(" * 190 + "1" + ")" * 190},
    "blocks": {"program": blocks(190)},
    "chain": {"program": "y = 1" + " * 1" * 990},
    "dimensions": {"program": "y = np.ones((1,) * 8).sum()"},
    "size": {"program": "y = 1  #" + "." * (16 * MIB - 1000)},
}


@pytest.mark.parametrize("case", WITHIN)
def test_a_job_just_within_a_limit_runs(gantry, case):
    assert gantry.run(outputs=["y"], **WITHIN[case])["y"] == 1


PAST = {
    "16777216": {"program": "y = 1  #" + "." * 16 * MIB},
    "nested more than 32": {"program": "y = 1", "params": {"p": nested(31)}},
    "nested over 200 deep; name": {"program": "y = " + "(" * 100_000 + "1" + ")" * 100_000},
    "nested over 200": {"program": blocks(2000)},
    "over 200 deep": {"program": "y = " + "-" * 100_000 + "1"},
    "chains over 1000": {"program": "y = 1" + " + 1" * 100_000},
    "more than the 8 dimensions": {"program": "y = np.ones((1,) * 9)"},
    "8 dimensions": {"program": "y = np.ones((1,) * 8)[None]"},
    "at most 10,000,000 items": {"program": "y = [0] * 10**12"},
    "too large for any device": {"program": "y = np.ones((10**10, 10**10))"},
    "more than 1000000 items": {"program": "y = 1", "sweep": dict.fromkeys("abcd", [*range(999)])},
}


@pytest.mark.parametrize("cause", PAST)
def test_a_job_past_a_limit_is_refused(gantry, cause):
    assert cause in refusal(gantry, gantry.job(outputs=["y"], **PAST[cause]))


def test_a_job_of_nothing_but_brackets_is_refused(gantry):
    (gantry.folder / "job.json").write_text("[" * 10 * MIB)
    assert "nested more than 32" in refusal(gantry, "job.json")


def write_sparse(path, start, zeros):
    with open(path, "wb") as file:
        file.write(start)
        file.truncate(len(start) + zeros)


@pytest.mark.parametrize("name", ["job.json", "p.py", "k.cl"])
def test_a_huge_text_file_is_refused_unread(gantry, name):
    kernels = {"k": {"opencl": "k.cl", "grid": 1, "args": ["y: out int8[]"]}}
    (gantry.folder / "job.json").write_text(json.dumps({"program": "p.py", "kernels": kernels}))
    (gantry.folder / "p.py").write_text("k()")
    write_sparse(gantry.folder / name, b"", 100 * GIB)
    assert f"{name}: has {100 * GIB} bytes, and the limit" in refusal(gantry, "job.json")


def npy_header(count):
    stream = io.BytesIO()
    header = {"descr": "|u1", "fortran_order": False, "shape": (count,)}
    np.lib.format.write_array_header_1_0(stream, header)
    return stream.getvalue()


def npz(member, packing=zipfile.ZIP_DEFLATED, claimed=None):
    stream = io.BytesIO()
    with zipfile.ZipFile(stream, "w", packing, compresslevel=1) as archive:
        archive.writestr("x.npy", member)
        archive.filelist[0].file_size = claimed or len(member)
    return stream.getvalue()


def png(width, height, rows):
    def chunk(body):
        return struct.pack(">I", len(body) - 4) + body + struct.pack(">I", zlib.crc32(body))

    header = chunk(b"IHDR" + struct.pack(">IIBBBBB", width, height, 8, 0, 0, 0, 0))
    return b"\x89PNG\r\n\x1a\n" + header + chunk(b"IDAT" + zlib.compress(rows, 1)) + chunk(b"IEND")


def reading(gantry, *files):
    inputs = {f"x{i}": {"file": file, "dtype": "uint8"} for i, file in enumerate(files)}
    return gantry.job("y = x0[0]", inputs, ["y"])


NOISE = np.random.default_rng(0).bytes(MIB)
LIES = {
    "array.npy": (npy_header(1 << 40) + NOISE, "cut short"),
    "array.npz": (npz(npy_header(1 << 40) + NOISE), "cut short"),
    "stored.npz": (npz(npy_header(1 << 40), zipfile.ZIP_STORED, 1 << 41), "damaged"),
    "deflated.npz": (npz(npy_header(1 << 40), claimed=1 << 41), "damaged"),
    "plausible.npz": (npz(npy_header(GIB // 2) + NOISE, claimed=GIB), "damaged"),
    "huge.png": (png(2**31 - 1, 2**31 - 1, NOISE), "too short"),
    "plausible.png": (png(20_000, 20_000, bytes(1) + NOISE), "not a sound PNG"),
}


@pytest.mark.parametrize("command", ["run", "check"])
@pytest.mark.parametrize("name", LIES)
def test_a_header_that_lies_about_its_size_is_refused(gantry, name, command):
    data, cause = LIES[name]
    (gantry.folder / name).write_bytes(data)
    message = refusal(gantry, reading(gantry, name), command=command)
    assert name in message
    assert cause in message


@pytest.mark.parametrize("name", ["x.npy", "x.bin", "x.csv"])
@pytest.mark.parametrize(
    "size", [8192 * GIB, pytest.param(3 * GIB, marks=pytest.mark.unsanitized("it needs the cap"))]
)
def test_an_input_larger_than_memory_is_refused(gantry, name, size):
    write_sparse(gantry.folder / name, npy_header(size), size)
    message = refusal(gantry, reading(gantry, name))
    assert name in message
    assert "more memory than there is" in message


@pytest.mark.parametrize("name", ["x.npz", "x.png", "x.csv"])
def test_what_unpacks_to_more_than_a_containers_memory_is_refused(gantry, name):
    make = {
        "x.npz": lambda: npz(npy_header(33 * MIB) + bytes(33 * MIB)),
        "x.png": lambda: png(6000, 6000, bytes(6001 * 6000)),
        "x.csv": lambda: b"0\n" * 4 * MIB,
    }
    (gantry.folder / name).write_bytes(make[name]())
    message = refusal(gantry, reading(gantry, name), launcher=in_a_container(32 * MIB))
    assert "more memory than there is" in message


def test_inputs_must_fit_in_memory_together_but_not_over_a_sweep(gantry):
    write_sparse(gantry.folder / "x.bin", b"", 20 * MIB)
    container = in_a_container(70 * MIB)
    assert "already read" in refusal(gantry, reading(gantry, *["x.bin"] * 4), launcher=container)
    inputs = {"x": {"file": "x.bin", "dtype": "uint8"}}
    job = gantry.job("print(x[a])", inputs, sweep={"a": [*range(8)]})
    gantry("run", job, launcher=container)


@pytest.mark.parametrize(
    "count", [10**13, pytest.param(3 * 10**8, marks=pytest.mark.unsanitized("it needs the cap"))]
)
def test_an_array_of_the_programs_that_is_larger_than_memory_is_exit_3(gantry, count):
    message = refusal(gantry, gantry.job(f"y = np.ones({count})", outputs=["y"]), code=3)
    assert f"needs {8 * count} bytes" in message or "out of memory" in message


def test_a_row_of_too_many_cells_is_refused(gantry):
    (gantry.folder / "x.csv").write_bytes(b"1,2\n" + b"\t" * 10_000_000 + b"1")
    assert "x.csv:2: has more cells than the limit" in refusal(gantry, reading(gantry, "x.csv"))


def test_a_job_may_have_more_files_than_descriptors(gantry):
    inputs = {f"x{i}": np.full(2, i) for i in range(400)}
    result = gantry("run", gantry.job("pass", inputs, list(inputs)), preexec_fn=capped(NOFILE=100))
    assert [result[name][1] for name in inputs] == [*range(400)]
    assert len(list((gantry.folder / "out").iterdir())) == 400
