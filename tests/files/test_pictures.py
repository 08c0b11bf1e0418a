"""PNG files, held against Pillow and against a plain encoder for what Pillow cannot write."""

import struct
import zlib

import numpy as np
import pytest
from PIL import Image

COLOUR_TYPES = {1: 0, 2: 4, 3: 2, 4: 6}  # By the number of channels.
ADAM7 = [(0, 0, 8, 8), (0, 4, 8, 8), (4, 0, 8, 4), (0, 2, 4, 4), (2, 0, 4, 2), (0, 1, 2, 2)]
ADAM7 += [(1, 0, 2, 1)]


def chunk(kind, data=b""):
    return struct.pack(">I", len(data)) + kind + data + struct.pack(">I", zlib.crc32(kind + data))


def encode(pixels, bits, interlaced=False, size=None):
    def packed(row):
        if bits >= 8:
            return row.astype(f">u{bits // 8}").tobytes()
        return np.packbits(np.unpackbits(row[:, None], axis=1)[:, -bits:]).tobytes()

    passes = [pixels[y::dy, x::dx] for y, x, dy, dx in ADAM7] if interlaced else [pixels]
    rows = b"".join(b"\0" + packed(row) for part in passes for row in part)
    height, width, channels = np.atleast_3d(pixels).shape
    form = (bits, COLOUR_TYPES[channels], 0, 0, interlaced)
    header = chunk(b"IHDR", struct.pack(">IIBBBBB", *(size or (width, height)), *form))
    gamma = chunk(b"gAMA", struct.pack(">I", 100000))
    return (
        b"\x89PNG\r\n\x1a\n" + header + gamma + chunk(b"IDAT", zlib.compress(rows)) + chunk(b"IEND")
    )


def noise(bits, *channels):
    dtype = np.uint16 if bits == 16 else np.uint8
    return np.random.default_rng(bits).integers(0, 1 << bits, (11, 13, *channels), dtype)


def read(gantry, path="x.png", code=0):
    result = gantry.run("pass", {"x": path}, ["x"], code=code)
    return result.stderr if code else result["x"]


def written(gantry, array, **style):
    gantry.run("pass", {"x": array}, {"x": {"file": "y.png", **style}})
    with Image.open(gantry.folder / "y.png") as image:
        return np.asarray(image)


FORMS = [(bits, ()) for bits in (1, 2, 4, 8, 16)] + [(b, (n,)) for b in (8, 16) for n in (2, 3, 4)]


@pytest.mark.parametrize("interlaced", [False, True])
@pytest.mark.parametrize(("bits", "channels"), FORMS)
def test_reads_the_stored_integers(gantry, bits, channels, interlaced):
    pixels = noise(bits, *channels)
    (gantry.folder / "x.png").write_bytes(encode(pixels, bits, interlaced))
    np.testing.assert_array_equal(read(gantry), pixels, strict=True)


@pytest.mark.parametrize(("mode", "options"), [("RGB", {}), ("RGBA", {"transparency": 1})])
def test_a_palette_gives_its_colours(gantry, mode, options):
    Image.fromarray(noise(8, 3)).quantize(7).save(gantry.folder / "x.png", **options)
    with Image.open(gantry.folder / "x.png") as image:
        np.testing.assert_array_equal(read(gantry), np.asarray(image.convert(mode)), strict=True)


def test_a_bad_file_is_refused(gantry):
    whole = encode(noise(8, 3), 8)
    for contents, cause in [
        (whole[:200], "cut short"),
        (whole[:-12], "cut short"),
        (whole[:200] + bytes([whole[200] ^ 1]) + whole[201:], "not a sound PNG"),
        (b"\xff\xd8\xff\xe0 a JPEG under another name", "not a sound PNG"),
        (encode(noise(8, 3), 8, size=(13, 12)), "not a sound PNG"),
        (encode(noise(8, 3), 8, size=(500_000, 500_000)), "too short"),
    ]:
        (gantry.folder / "x.png").write_bytes(contents)
        assert cause in read(gantry, code=2)


@pytest.mark.parametrize(("bits", "channels"), [form for form in FORMS if form[0] >= 8])
def test_unsigned_pixels_are_written_as_they_are(gantry, bits, channels):
    pixels = noise(bits, *channels)
    seen = written(gantry, pixels)
    # Pillow keeps 16 bits only for grey.
    if bits == 8 or not channels:
        np.testing.assert_array_equal(seen, pixels)
    np.testing.assert_array_equal(read(gantry, "y.png"), pixels, strict=True)


@pytest.mark.parametrize(
    ("values", "style", "expected"),
    [
        ([-1, 0.2, 3.0], {}, [0, 76, 255]),
        ([-1, 0.2, 3.0], {"range": [0, 1]}, [0, 51, 255]),
        ([-1, 0.2, 3.0], {"range": [1, 0]}, [255, 204, 0]),
        ([0, 0.2, 1.0], {"bits": 16}, [0, 13107, 65535]),
        ([np.nan, 1, 2, np.inf, -np.inf], {}, [0, 0, 255, 255, 0]),
        ([7.0, 7.0], {}, [0, 0]),
        ([True, True], {}, [255, 255]),
        ([100, 200, 600], {}, [0, 51, 255]),
        ([0.0, 1.0], {"colormap": "viridis"}, [[68, 1, 84], [253, 231, 37]]),
        ([0.0, 1.0], {"colormap": "gray_r"}, [[255] * 3, [0] * 3]),
    ],
)
def test_other_arrays_are_scaled(gantry, values, style, expected):
    assert written(gantry, np.array([values]), **style).tolist() == [expected]


@pytest.mark.parametrize(
    ("value", "cause"),
    [("np.ones(4)", "(4,)"), ("np.ones((3, 8, 8))", "(3, 8, 8)"), ("np.ones((0, 2))", "(0, 2)")]
    + [("np.ones((2, 2)) * 1j", "np.abs")],
)
def test_an_array_that_is_no_picture_is_refused(gantry, value, cause):
    assert cause in gantry.run(f"y = {value}", outputs={"y": "y.png"}, code=2).stderr
