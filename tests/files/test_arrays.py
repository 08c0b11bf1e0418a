""".npy, .npz and raw files, held against what NumPy writes and reads."""

import io
import pickle
import struct

import numpy as np
import pytest

DTYPES = ["bool", "int8", "int16", "int32", "int64", "uint8", "uint16", "uint32", "uint64"]
DTYPES += ["float32", "float64", "complex64", "complex128"]


def sample(dtype, shape=(3, 5)):
    values = np.random.default_rng(1).integers(0, 100, shape)
    if np.dtype(dtype).kind == "c":
        return (values + 0.5j * values).astype(dtype)
    return (values % 2 if dtype == "bool" else values).astype(dtype)


def npy_bytes(array, version=None):
    stream = io.BytesIO()
    np.lib.format.write_array(stream, array, version)
    return stream.getvalue()


def with_header(header, data=b""):
    return b"\x93NUMPY\x01\x00" + struct.pack("<H", len(header)) + header.encode() + data


def read_all(gantry, files):
    """Passes the .npy files with these contents through one job."""
    for name, contents in files.items():
        (gantry.folder / f"{name}.npy").write_bytes(contents)
    return gantry.run("pass", {name: f"{name}.npy" for name in files}, list(files))


def refusal(gantry, name, contents, **keys):
    (gantry.folder / name).write_bytes(contents)
    result = gantry.run("pass", {"x": {"file": name, **keys}}, ["x"], code=2)
    assert name in result.stderr
    assert not (gantry.folder / "out").exists()
    return result.stderr


def assert_same(found, expected):
    np.testing.assert_array_equal(found, expected, strict=True)


def test_every_dtype_and_shape_is_written_as_numpy_writes_it(gantry):
    shapes = [(), (0,), (2, 0, 3), (7,), (3, 5), (1, 2) * 4]
    files = {
        f"{dtype}_{i}": npy_bytes(np.asarray(sample(dtype, shape)))
        for dtype in DTYPES
        for i, shape in enumerate(shapes)
    }
    result = read_all(gantry, files)
    for name, contents in files.items():
        assert_same(result[name], np.load(io.BytesIO(contents)))


@pytest.mark.parametrize("version", [(1, 0), (2, 0), (3, 0)])
def test_versions_byte_orders_and_fortran_order(gantry, version):
    arrays = {
        f"{dtype}_{len(shape)}": sample(dtype, shape)
        for dtype in DTYPES
        for shape in [(4,), (37, 70), (3, 4, 5), (2, 3, 4, 5, 6)]
    }
    stored = {
        name: npy_bytes(np.asfortranarray(a.astype(a.dtype.newbyteorder(">"))), version)
        for name, a in arrays.items()
    }
    result = read_all(gantry, stored)
    for name, array in arrays.items():
        assert_same(result[name], array)


def test_every_float16_is_widened(gantry):
    halves = np.arange(1 << 16).astype(np.uint16).view(np.float16)
    result = read_all(gantry, {"a": npy_bytes(halves), "b": npy_bytes(halves.astype(">f2"))})
    for name in "ab":
        assert_same(result[name], halves.astype(np.float32))
        assert_same(np.signbit(result[name]), np.signbit(halves))


def test_any_nonzero_byte_is_true(gantry):
    flags = np.array([0, 1, 2, 255], np.uint8).view(bool)
    assert gantry.run("n = x.sum()", {"x": flags}, ["n"])["n"] == 3


def test_a_large_file_is_read_in_pieces(gantry):
    x = np.arange(5_000_011)
    assert_same(gantry.run("pass", {"x": x}, ["x"])["x"], x)


HEADER = "{'descr': '<f8', 'fortran_order': False, 'shape': %s}"


@pytest.mark.parametrize(
    ("contents", "cause"),
    [
        (b"", "empty"),
        (b"1,2,3\n4,5,6\n", "not a .npy"),
        (pickle.dumps([1, 2, 3]), "pickle"),
        (npy_bytes(np.ones(9))[:-1], "cut short"),
        (npy_bytes(np.ones(9))[:40], "cut short"),
        (npy_bytes(np.array([1, "a"], object)), "pickled"),
        (npy_bytes(np.zeros(2, [("a", "f4")])), "structured"),
        (npy_bytes(np.array(["a"])), "text"),
        (npy_bytes(np.zeros(2, "datetime64[s]")), "dates"),
        (npy_bytes(np.zeros((1,) * 9)), "limit is 8"),
        (b"\x93NUMPY\x04\x00" + bytes(99), "version 4"),
        (b"\x93NUMPY\x02\x00\xff\xff\xff\xff", "limit"),
        (with_header(HEADER % "(1000000, 1000000)"), "cut short"),
        (with_header(HEADER % "(4294967296, 4294967296)"), "too large"),
        (with_header(HEADER % "(-1,)"), "damaged"),
        (with_header("{'descr': '<f8'}", bytes(8)), "damaged"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_a_bad_npy_file_is_refused_by_its_cause(gantry, contents, cause):
    assert cause in refusal(gantry, "x.npy", contents)


@pytest.mark.parametrize("save", [np.savez, np.savez_compressed])
def test_npz_members_are_found_by_key_or_by_name(gantry, save):
    a, b = sample("float32", (300, 200)), np.asfortranarray(sample("int16"))
    save(gantry.folder / "both.npz", a=a, b=b)
    save(gantry.folder / "one.npz", a)
    inputs = {"a": "both.npz", "other": {"file": "both.npz", "key": "b"}, "only": "one.npz"}
    result = gantry.run("pass", inputs, list(inputs))
    for name, expected in {"a": a, "other": b, "only": a}.items():
        assert_same(result[name], expected)


def npz_bytes(save=np.savez, **arrays):
    stream = io.BytesIO()
    save(stream, **arrays)
    return stream.getvalue()


@pytest.mark.parametrize("save", [np.savez, np.savez_compressed])
def test_a_damaged_npz_is_refused(gantry, save):
    whole = npz_bytes(save, x=np.random.default_rng(0).random(1000))
    flipped = whole[:4000] + bytes([whole[4000] ^ 1]) + whole[4001:]
    assert "damaged" in refusal(gantry, "x.npz", flipped)
    assert "cut short" in refusal(gantry, "x.npz", whole[:-30])


def test_a_missing_npz_member_lists_the_others(gantry):
    message = refusal(gantry, "x.npz", npz_bytes(first=1, second=2))
    assert '"key"' in message
    assert "first, second" in message


def test_a_large_npz_is_checked_in_pieces(gantry):
    x = np.arange(1_300_000)
    whole = npz_bytes(x=x)
    assert "damaged" in refusal(gantry, "x.npz", whole[:5_000_000] + b"!" + whole[5_000_001:])
    (gantry.folder / "x.npz").write_bytes(whole)
    assert_same(gantry.run("pass", {"x": "x.npz"}, ["x"])["x"], x)


def test_each_of_many_npz_members_is_found(gantry):
    arrays = {f"a{i}": np.arange(i) for i in range(150)}
    np.savez(gantry.folder / "all.npz", **arrays)
    result = gantry.run("pass", dict.fromkeys(arrays, "all.npz"), list(arrays))
    for name, expected in arrays.items():
        assert_same(result[name], expected)


def test_outputs_share_an_npz_with_zip64_records(gantry):
    gantry.run("b = a * 2", {"a": sample("int32")}, {"a": "all.npz", "b": "all.npz"})
    with np.load(gantry.folder / "all.npz") as archive:
        assert_same(archive["a"], sample("int32"))
        assert_same(archive["b"], sample("int32") * 2)
    assert b"a.npy\x01\x00\x10\x00" in (gantry.folder / "all.npz").read_bytes()


def test_raw_files(gantry):
    x = sample("float32", (4, 6))
    x.tofile(gantry.folder / "x.bin")
    flat = {"file": "x.bin", "dtype": "float32"}
    inputs = {"flat": flat, "x": flat | {"shape": [-1, 6]}}
    result = gantry.run("pass", inputs, {"flat": "out/flat.npy", "x": ["out/x.npy", "y.bin"]})
    assert_same(result["flat"], x.ravel())
    assert_same(result["x"], x)
    assert (gantry.folder / "y.bin").read_bytes() == x.tobytes()


@pytest.mark.parametrize(
    ("keys", "cause"),
    [
        ({}, '"dtype"'),
        ({"dtype": "float64"}, "12 bytes"),
        ({"dtype": "float32", "shape": [2, 2]}, "(2, 2)"),
        ({"dtype": "uint8", "shape": [5, -1]}, "(5, -1)"),
    ],
)
def test_a_raw_file_must_fit_its_description(gantry, keys, cause):
    assert cause in refusal(gantry, "x.bin", bytes(12), **keys)


def test_dtype_and_shape_convert(gantry):
    np.save(gantry.folder / "x.npy", np.array([0.1, 2, 3, 4]))
    np.save(gantry.folder / "n.npy", np.array([0.0, 255]))
    inputs = {
        "x": {"file": "x.npy", "dtype": "float32", "shape": [2, 2]},
        "n": {"file": "n.npy", "dtype": "uint8"},
    }
    result = gantry.run("pass", inputs, ["x", "n"])
    assert_same(result["x"], np.float32([[0.1, 2], [3, 4]]))
    assert_same(result["n"], np.uint8([0, 255]))


@pytest.mark.parametrize(
    ("value", "dtype"),
    [(1.5, "int32"), (np.nan, "int64"), (256, "uint8"), (-1, "uint64"), (2.0**63, "int64")]
    + [(2, "bool"), (1j, "float64")],
)
def test_a_conversion_never_changes_a_value(gantry, value, dtype):
    assert dtype in refusal(gantry, "x.npy", npy_bytes(np.array([0, value])), dtype=dtype)
