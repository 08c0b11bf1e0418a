"""A table of cases for each function. The inputs are those of cases.py."""

import pytest
from differential.cases import DTYPES, check, lines_of
from differential.oracle import reordered, same_values

EXACT = {
    "keywords of ufuncs": """
        x = m.copy(); np.add(m, 1, out=x); x
        x = f.copy(); np.multiply(f, v[:5], x)[0] = 0; x
        x = m.copy(); np.sqrt(v[:6], out=(x,)); x
        x = m.copy(); np.divide(1, m, out=x, where=mask); x
        x = m.copy(); np.add(x[1:], x[:-1], out=x[:-1]); x
        np.add(ints, 1, dtype=np.float32), np.multiply(m, m, dtype="f4")
        np.subtract.outer(v, m), np.maximum.outer(k, 1), np.less.outer(k, k)
        np.add.reduce(ints), np.maximum.reduce([m, -m]), np.minimum.accumulate(gaps, axis=1)
        np.logical_or.reduce(mask, axis=None), np.add.accumulate(ints), np.maximum.accumulate(long)
        x = np.zeros(4, int); np.add.at(x, k, 2); x
        np.add(1, 2), np.sqrt(2), np.negative(one), np.abs(none), np.add([1, 2], (0.5, 1))
        (1j * np.float64(2) * w).dtype == np.complex64, (2.0 * np.float64(2) * w).dtype == "f8"
    """,
    "where, clip and round": """
        np.where(mask, m, 0), np.where(ints, f.T[:4], 2.5)
        np.where(mask, 1, 0.5), np.where(1, 2, 3)
        np.where(z, z, ints), np.where(mask, True, False), np.where(none, 1, 2)
        np.where(mask)
        np.clip(gaps, -1, 1), np.clip(m, v[:6], None), m.clip(max=0), np.clip(m, 1, -1)
        np.clip(ints, 0.5, 7), np.clip(uint8s, -5, 300), np.clip(one, 0, 1), np.clip(m, 0, np.nan)
        x = f.copy(); np.clip(x, 0, 1, out=x); x
        np.round(m * 100, 1), f.round(2), np.round(ints, -1), np.around(z, 3), np.round(m * 99, -1)
        np.nan_to_num(gaps), np.nan_to_num(float32s, nan=1, posinf=2), np.nan_to_num(ints)
        np.isclose(float64s[:, None], float64s), np.isclose(gaps, gaps + 1e-7, equal_nan=True)
        np.allclose(m, m + 1e-9), np.allclose(m, 0, atol=0.1), np.array_equal(m, m.T)
        x = z.copy(); x.real = 1; x.imag[0] *= 2; x.imag += m; x, m.imag, np.real(2j)
    """,
    "creation": """
        np.zeros(3), np.ones((2, 0), int), np.zeros((), "float32"), np.ones([2, 3], dtype=complex)
        np.full((2, 3), 7), np.full(3, 2.5, np.int8), np.full((2, 7), v), np.full(2, 1j)
        np.empty((2, 3)).shape + np.empty_like(f).shape + np.ndarray((4,), dtype=bool).shape
        np.zeros_like(f), np.ones_like(ints, float)
        np.full_like(ints, 2.7), np.ones_like(z, shape=2)
        np.array([[1, 2], [3, 4.5]]), np.array([v, -v], np.float32), np.array(3), np.array([])
        np.array([w[0], 1]), np.array(range(4), ndmin=3), np.array([True, 2]), np.array((1, 2j))
        x = m.copy(); y = np.asarray(x); y += 1; np.array(x)[0] = 0; np.copy(x)[1] = 0; x
        x = m.copy(); np.asarray(x, np.float32)[0] = 0; np.array(x, copy=None)[1] = 0; x
        x = m[0, 0]; y = np.asarray(x); y += 1; x, y
        x = m.copy(); np.ascontiguousarray(x.T)[0] = 0; np.ascontiguousarray(x[1])[0] = 0; x
        x = m.copy(); x.astype(float)[0] = 0; x.astype(float, copy=False)[1] = 0; x[2].fill(3); x
        np.arange(5), np.arange(2, 11, 3), np.arange(5, 0, -2), np.arange(0), np.arange(3, 1)
        np.arange(0.1, 1, 0.1), np.arange(4.0), np.arange(-1, 1, 0.3, dtype=np.float32)
        np.arange(250, 260, dtype=np.uint8), np.arange(0, 3, 0.5, dtype=int), np.arange(stop=3)
        np.arange(k[0], 9), np.arange(np.float32(0.1), 2), np.arange(1, 2), np.arange(0, -1, -0.3)
        np.linspace(0, 1), np.linspace(-2, 1, 7, dtype=np.float32), np.linspace(0, 1, 3, False)
        np.linspace(0, 1, 1), np.linspace(0, 1, 0), np.linspace(-3, 3, 5, dtype=int)
        np.linspace(w[0], w[1], 9), np.linspace(v, 1, 4)
        np.linspace(2, 2, 3), np.linspace(0, 4j, 5)
        np.linspace(0, 1, 8, retstep=True)
        np.eye(3), np.eye(2, 4, 1, int), np.eye(3, k=-1, dtype=complex), np.eye(0), np.identity(2)
        np.meshgrid(v, k) + np.meshgrid(v, k, w, indexing="ij")
        np.meshgrid(v, [1, 2], sparse=True)
        x, y = np.meshgrid(v, v); x[0] = 0; x
        np.mgrid[0:3, 1:5], np.mgrid[-1:1:5j, 0:2], np.mgrid[:4]
        np.mgrid[0:1:0.3], np.mgrid[0:1:4j]
        np.ogrid[0:3, -1:1:0.5]
        np.float32(0.1), np.int8(2.9), np.bool_(3), np.complex64(1), np.uint8(k), np.float64()
        np.finfo(np.float32).eps, np.finfo(float).max, np.iinfo(np.int16).min, np.iinfo("u8").max
    """,
    "views": """
        m.reshape(-1), m.reshape(2, -1, 3), np.reshape(m.T, (3, 8)), one.reshape(1, 1)
        m.reshape((8, 3), order="F"), none.reshape(3, 0, 2), z[:, ::2].reshape(-1, 2)
        x = m.copy(); x.reshape(3, 8)[1] = 0; x.T.reshape(-1)[:] = 1; x
        x = m.copy(); x[:, ::2].reshape(-1)[0] = 2; x
        x = m.copy(); x.ravel()[0] = 0; x.flatten()[1] = 0; x[:, ::2].ravel()[1] = 0; x
        cube.ravel(), cube.T.ravel(), cube.flatten("F"), np.ravel(one), np.ravel(cube[::-1], "F")
        cube.T, cube.transpose(1, 0, 2), np.transpose(cube, (-1, 0, 1)), cube.transpose(), cube.mT
        cube.swapaxes(0, -1), np.moveaxis(cube, 0, -1), np.moveaxis(cube, [0, 1], [2, 0]), v.T
        cube[:1, :, :1].squeeze(), np.squeeze(cube[:1, :, :1], -1), np.squeeze(v[:1])
        np.expand_dims(m, 0), np.expand_dims(m, (-1, 1)), np.expand_dims(3, 0), np.atleast_2d(v)
        np.broadcast_to(v, (2, 3, 7)), np.broadcast_to(2.5, 3), np.broadcast_to(v[:1], (0,))
        np.flip(cube), np.flip(cube, 1), np.flip(cube, (0, -1)), np.flip(none), np.fliplr(m)
        x = m.copy(); np.flipud(x)[0] = 0; np.moveaxis(x, 0, 1)[0] = 1; x
        np.diag(v), np.diag(k, 2), np.diag(z[0], -1), np.diag(m), np.diag(m, 3), np.diag(m.T, -4)
        np.diag(m, 9), np.diag(v[:0], 1), cube.diagonal(1), np.trace(ints), ints.trace(-1)
        x = m.copy(); y = np.diag(x); x += 1; y
        np.triu(m), np.tril(m, -1), np.triu(cube, 2), np.tril(v), np.triu(mask), np.tril(gaps, 1)
        cube.shape + (cube.size, cube.ndim, z.itemsize, f.nbytes, len(m), np.ndim(3), np.size(m))
    """,
    "joining": """
        np.roll(v, 2), np.roll(m, -7), np.roll(cube, (1, -2), (0, 2)), np.roll(m, 1, axis=(0, 1))
        np.roll(z, (1, 2), 1), np.roll(none, 1, 0), np.roll(one, 1), np.roll(m.T, 25, -1)
        np.tile(v, 2), np.tile(m, (2, 1, 3)), np.tile(cube, 2), np.tile(3, (2, 2)), np.tile(m, 0)
        np.repeat(v, 3), m.repeat(2, axis=0), np.repeat(3, 4), np.repeat(m, 0, 1), np.repeat(m, [2])
        np.repeat(m, [1, 0, 3, 2], axis=0), np.repeat(k, abs(k)), np.repeat(v[:2], [0, 0])
        np.concatenate([m, ints]), np.concatenate((m, z, mask), -1), np.concatenate([m, v], None)
        np.concatenate(cube), np.concatenate([none, f[:, :3]]), np.concatenate([v, [1]], dtype="f4")
        np.stack([m, ints]), np.stack([z, m], -1), np.stack([1, 2.5]), np.stack([v] * 20, 1)
        np.hstack([v, 1, k]), np.hstack((m, ints)), np.vstack([v, v]), np.vstack([m, v[:6]])
        np.column_stack([v[:4], m]), np.append(m, 1), np.append(m, ints, axis=1)
        np.take(v, k), np.take(cube, [[0, -1]], axis=1), m.take(5), z.take(k, 1), np.take(v, [])
        np.take(v, k * 5, mode="wrap"), np.take(m, k * 5, 0, mode="clip"), np.take(m.T, [1, 9])
        np.take_along_axis(m, np.argsort(m, 0), 0), np.take_along_axis(cube, k[None, None, :2], 2)
    """,
    "padding": """
        np.pad(v, 2), np.pad(m, ((1, 0), (2, 3))), np.pad(ints, (1, 2), constant_values=7)
        np.pad(m, 1, constant_values=((1, 2), (3, 4))), np.pad(z, 1, constant_values=(1j, v[0]))
        np.pad(none, 1), np.pad(mask, [(1,), (2,)])
        np.pad(m, 0, "edge"), np.pad(m[:1], 2, "reflect")
        np.pad(cube, 1, "edge"), np.pad(z, (2, 1), "wrap"), np.pad(m, 3, "reflect")
        np.pad(m, ((4, 1), (0, 6)), "symmetric"), np.pad(v, (17, 9), "wrap")
        np.pad(m, (13, 6), "reflect"), np.pad(m, (5, 14), mode="symmetric")
    """,
    "extremes and truths": """
        gaps.max(), gaps.min(0), np.max(gaps, axis=1), cube.max((0, 2), keepdims=True), one.max(0)
        np.amin(ints, initial=-99), none.max(0, initial=2), m.max(1, where=mask, initial=-9)
        none.max(1), z.max(), z.min(0), np.max(z, 1), np.ptp(m, 0), np.max([[1, 5], [7, 2]], 0)
        gaps.argmax(), gaps.argmin(1), cube.T.argmax(), cube.argmin(1, keepdims=True), one.argmax()
        mask.argmax(1), mask.argmin(), z.argmax(), z.argmin(0), np.argmax(m, keepdims=True)
        mask.any(), mask.all(0), np.any(gaps, 1), none.all(), none.any(0), np.all(z, where=mask)
        np.count_nonzero(ints), np.count_nonzero(mask, axis=1, keepdims=True), np.count_nonzero(z)
        max(long), min(gaps.ravel()), max(gaps.ravel()[3:])
        any(long > 9), all(long), sum(ints.ravel())
        ints.sum(), ints.sum(0, dtype=np.int8), ints.prod(1), mask.sum(), mask.sum(0, bool)
        none.sum(0), none.prod(), ints.sum(()), ints.sum(initial=5, where=mask), np.sum([])
        x = np.zeros(6, int); ints.sum(0, out=x); x
    """,
    "sorting": """
        np.sort(v), np.sort(m, 0), np.sort(cube, axis=None), np.sort(gaps), np.sort(none, 0)
        np.sort(long), np.sort(big, 0), np.sort(mask), np.sort(float32s), np.sort(z.round(), 1)
        np.argsort(np.round(long), kind="stable"), np.argsort(gaps, 0, stable=True), one.argsort()
        np.argsort(np.round(big), stable=True), np.argsort(float64s, stable=True)
        np.argsort(complex128_edges, stable=True), np.sort(uint64s), np.sort(int8s)
        x = m.copy(); x[::2].sort(); x.T[0].sort(axis=0); x
        np.searchsorted(np.sort(v), m), np.sort(k).searchsorted(k, "right"), np.searchsorted([], 1)
        x = np.sort(float64s); np.searchsorted(x, float64s), np.searchsorted(x, x, side="right")
        np.searchsorted(v, 0.1, sorter=np.argsort(v)), np.searchsorted(np.sort(z[0]), z)
        np.median(v), np.median(ints, 1), np.median(gaps, axis=0, keepdims=True), np.median(f)
    """,
    "counting": """
        np.nonzero(mask) + k.nonzero() + np.nonzero(cube > 9) + np.nonzero(none) + np.nonzero(z)
        np.flatnonzero(long > 1), np.argwhere(cube > 1)
        x = np.tile(long, 7); np.flatnonzero(x > 1), x[x < 9], x[x > 9], np.argwhere(x[:32768] > 0)
        np.unravel_index(cube.argmax(), cube.shape)
        np.bincount(abs(k)), np.bincount(abs(k), k / 4), np.bincount(mask[0], minlength=5)
        np.bincount(k[:0], minlength=2), np.bincount([0, 7, 7])
        np.histogram(long) + np.histogram(w, 3) + np.histogram(ints, bins=7, range=(-20, 15))
        np.histogram(m, [-1, 0, 0.5, 3]) + np.histogram(k, np.arange(-3, 4), weights=k)
        np.histogram(gaps, 4, (-1, 1), density=True) + np.histogram(none) + np.histogram(one)
        np.histogram(np.linspace(0, 1, 101), 10) + np.histogram(w, 4, (-1, 1), weights=w.round())
        np.interp(m, np.sort(v), v), np.interp(0.5, [0, 1], [2, 4]), np.interp(k, [-1, 2], [1, 0])
        np.interp(gaps, [-1, 0, 1], [1, np.inf, 2], left=5, right=6), np.interp(gaps, [0], [3])
        np.diff(v), np.diff(cube, 2, 1), np.diff(mask), np.diff(k, prepend=0, append=[1, 2])
        np.diff(v, 0), np.diff(v, 9), np.diff(uint8s), np.diff(z, axis=0)
        ints.cumsum(), np.cumsum(mask, 0), ints.cumprod(1), np.cumsum(ints, dtype=np.int8)
        np.cumsum((long * 9).astype(int)), np.cumsum(big > 0, 0), np.cumsum(none, 0), one.cumsum()
        np.fft.fftfreq(8), np.fft.fftfreq(5, 0.1), np.fft.rfftfreq(9, d=2), np.fft.fftfreq(1)
        np.fft.fftshift(cube), np.fft.ifftshift(cube), np.fft.fftshift(z, 1), np.fft.ifftshift(v)
    """,
}

REORDERED = {
    "sums": """
        m.sum(), cube.sum((0, -1)), f.sum(0, keepdims=True), z.sum(1), gaps.sum(1), long.sum()
        m.prod(0), z.prod(), z.prod(0)
        np.prod(z[:0], 0), f.sum(dtype=np.float64), m.prod(where=mask)
        m.mean(), ints.mean(0), z.mean(1), f.mean(), mask.mean(), none.mean(0), f.mean(dtype=float)
        m.var(), ints.std(0), z.var(1, ddof=1), f.std(keepdims=True), v.var(ddof=7), one.std()
        m.mean(where=mask), z.var(1, where=mask), f.std(0, ddof=1, where=f > -1)
        sum(big), sum(long > 0)
        np.average(m), np.average(m, 1, abs(v[:6])), np.average(ints, weights=abs(m))
        np.linalg.norm(cube), np.linalg.norm(z, axis=1), np.linalg.norm(k, 1), np.linalg.norm(w, 3)
        np.linalg.norm(v, np.inf), np.linalg.norm(k, 0), np.linalg.norm(m, -np.inf, 0, True)
        np.linalg.norm(m, "fro"), np.linalg.norm(m, 1), np.linalg.norm(cube, np.inf, (2, 0))
        np.cov(m), np.cov(v), np.cov(v, v**2, ddof=0), np.cov(f, rowvar=False, bias=True), np.cov(z)
        long.cumsum(), big.cumsum(0), z.cumsum(1), cube.cumprod(1), z.cumprod(), gaps.cumsum(1)
        np.cumprod(1 + long / 99), np.logspace(0, 2, 5), np.interp(v, [-1, 1], [1j, 2])
    """,
    "products": """
        m @ f, v @ v, m @ v[:6], v[:4] @ m, z @ z.T, z @ f, f.T @ z.T, ints @ ints.T, mask @ mask.T
        big @ big.T, big.T @ big, big[::2, 5:] @ big.T[5:, ::-1], big[:, :70] @ big[:, 20:]
        x = big.astype(np.float32); x @ x.T, x.reshape(7, 10, 90) @ x.T, (x + 1j) @ (x.T * 1j)
        x = big[:, :45] + 1j * big[:, 45:]; x @ x.T, x.T[::2] @ x, x.reshape(2, 35, 45) @ x.T
        x = (big + 1j / (big + 9)).reshape(2, 35, 90); x @ x.mT, x[0] @ x[:, None].mT.conj()
        x = big.reshape(63, 10, 10); x @ x, x[:, :7] @ x.mT[:, :, :9], x[0] @ x
        x = big.reshape(2, 35, 90); x @ x.mT, x[0] @ x.mT, x[:, None] @ x.mT, big[0] @ x.mT
        cube @ cube.mT, cube @ v[:5], none @ m[:3], none.T @ none, np.matmul([[1, 2]], [3, 4])
        np.dot(m, f), np.dot(2, m), m.dot(v[:6]), np.dot(cube, cube.mT), np.dot(v[:4], cube)
        np.outer(v, k), np.outer(m, z), np.vdot(z, z), np.dot(z[0], z[1]), np.dot(w, 2.0)
        np.convolve(v, w), np.convolve(k, k[:4], "same"), np.convolve(v[:3], z[0], "valid")
        np.convolve(v, v[:2], "same"), np.convolve(v, v, "same"), np.convolve(mask[0], mask[1])
        np.convolve(long, v, "same"), np.convolve(2, v), np.convolve(v, [np.inf, 1])
    """,
    "fourier": """
        np.fft.fft(z), np.fft.ifft(z, axis=0), np.fft.fft(v, 12), np.fft.ifft(w, 5), np.fft.fft(k)
        np.fft.rfft(v), np.fft.rfft(f, axis=0), np.fft.rfft(m, 3)
        np.fft.rfft(v[:1]), np.fft.rfft(v[:2])
        np.fft.irfft(z), np.fft.irfft(z, 7), np.fft.irfft(z, 14, 0)
        np.fft.irfft(w), np.fft.irfft(z, 1)
        np.fft.fft2(cube), np.fft.ifft2(z, (3, 8)), np.fft.rfft2(f), np.fft.irfft2(z, (5, 9))
        np.fft.fftn(cube), np.fft.ifftn(cube, axes=(2, 0)), np.fft.rfftn(cube, (2, 6), (2, 0))
        np.fft.irfftn(cube + 1j), np.fft.irfft2(z), np.fft.fft(none), np.fft.fft(z, norm="ortho")
        np.fft.irfft(z, norm="forward"), np.fft.rfft2(m, norm="forward")
        np.fft.ifft2(z, norm="ortho")
        x = cube.reshape(3, 2, 2, 5); np.fft.fftn(x), np.fft.rfftn(x), np.fft.irfftn(x * 1j + 1)
        np.fft.fft(long), np.fft.rfft(long[:4096]), np.fft.ifft(long[:1001]), np.fft.rfft2(big)
        x = long.astype(np.float32); np.fft.fft(x[:34]), np.fft.irfft(x[:513]), np.fft.rfft(x)
    """,
}

OF_EVERY_TYPE = """x.sum(0) x.prod(1) x.max(0) x.argmin(1) x.mean() x.var(0) x.any(1) x.cumsum(1)
    x.cumprod(0) np.sort(x) x@x.T np.pad(x,1) np.diff(x) np.triu(x) np.linalg.norm(x) np.fft.fft(x)
    np.convolve(x[0],x[1]) np.count_nonzero(x) np.nonzero(x)[1] np.cov(x)""".split()

# PoCL takes half a second to compile each kernel, so it gets one case of each library call.
LIBRARY_CALLS = """
    np.sort(long[:100]), np.cumsum(long), big @ big.T, np.fft.rfft2(m)
"""

on_quick_devices = pytest.mark.on(
    "cpu", "cpu-unfused", "interpreter", "lowerings", "cuda", "opencl:gpu"
)


@on_quick_devices
@pytest.mark.parametrize("topic", EXACT)
def test_exact(topic, target):
    check(lines_of(EXACT[topic]), same_values, target)


@on_quick_devices
@pytest.mark.parametrize("topic", REORDERED)
def test_reordered(topic, target):
    check(lines_of(REORDERED[topic]), reordered, target)


@pytest.mark.on("cpu", "lowerings", "cuda", "opencl:gpu")
def test_every_type(target):
    check([f"x = {t}_table; {case}" for t in DTYPES for case in OF_EVERY_TYPE], reordered, target)


@pytest.mark.on("opencl:cpu")
def test_library_calls(target):
    check(lines_of(LIBRARY_CALLS), reordered, target)
