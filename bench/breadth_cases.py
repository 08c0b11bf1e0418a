"""What breadth.py times: each function of the language at least once.

x and y are float matrices, v and w float vectors of as many elements, k and q int32 matrices, i a
vector of positions in v, m and p masks, z a complex matrix, and r a short sorted vector. A case is
statements joined by semicolons, of which the last is its result.

NumPy does no work for a view or for untouched zeros, and Gantry none for a plain copy, so those
cases go on to use the array.
"""

UNARY = """abs fabs negative sign square sqrt cbrt reciprocal floor ceil trunc rint round
    exp exp2 expm1 log log1p log2 log10 sin cos tan arcsin arccos arctan sinh cosh tanh arcsinh
    arctanh radians degrees isnan isinf isfinite signbit nan_to_num ones_like"""
BINARY = """add subtract multiply divide floor_divide remainder fmod power minimum maximum fmin fmax
    hypot arctan2 copysign logaddexp nextafter equal not_equal less less_equal greater
    greater_equal isclose allclose array_equal"""
OF_INTEGERS = """add multiply floor_divide remainder maximum bitwise_and bitwise_or bitwise_xor
    left_shift right_shift"""
OF_MASKS = "logical_and logical_or logical_xor"
OF_COMPLEX = "abs angle conj sign sqrt exp log sin tanh sum mean cumsum"
ALONG_AXES = """sum prod min max ptp mean median var std argmin argmax count_nonzero linalg.norm
    cumsum cumprod maximum.accumulate diff sort argsort"""
OF_MASKS_ALONG_AXES = "any all sum"
PAD_MODES = "constant edge wrap reflect symmetric"
TRANSFORMS = "fft ifft irfft fft2 ifft2 irfft2 fftn ifftn irfftn"
REAL_TRANSFORMS = "rfft rfft2 rfftn fftshift ifftshift"

OTHERS = """
np.arccosh(y + 1)
erf(x)
erfc(x)
np.where(m, x, y)
np.clip(x, 0.2, 0.8)
np.round(x, 2)
x ** 3
np.positive(x) + 1
np.logical_not(m)
np.any(x > 2)
np.all(x < 2)
np.invert(k)
k // 7
k ** 2
i % 1000
x.astype(np.int32)
x.astype(np.uint8)
np.astype(k, np.float64)
z * z
z / (z + 1)
np.real(z) + np.imag(z)
np.add.outer(x[0], y[0])
a = np.empty_like(x); np.multiply(x, y, out=a); a
np.add.reduce(x)

np.zeros(x.shape, x.dtype) + x
np.zeros_like(x) + x
a = np.empty(x.shape, x.dtype); a[:] = x[0]; a
a = np.ndarray(x.shape, x.dtype); a.fill(2); a
np.ones(x.shape)
np.full(x.shape, 2.5)
np.full_like(x, 2.5)
np.array(x) + 1
np.copy(x) + 1
np.asarray(k, x.dtype)
np.ascontiguousarray(x.T)
np.arange(x.size)
np.linspace(0, 1, x.size)
np.logspace(0, 1, x.size)
np.eye(len(x))
np.identity(len(x))
np.meshgrid(x[0], y[0])[1]
np.mgrid[: len(x), : len(x)]
a, b = np.ogrid[: len(x), : len(x)]; a + b

np.reshape(x, (-1, 10)) + 1
np.ravel(x.T)
x.flatten() + 1
np.transpose(x.reshape(10, -1, 10), (2, 0, 1)).copy()
np.matrix_transpose(x).copy()
np.swapaxes(x.reshape(10, -1, 10), 0, 1).copy()
np.moveaxis(x.reshape(-1, 10, 3), 2, 0).copy()
np.squeeze(np.expand_dims(x, 1)) + 1
np.atleast_2d(np.atleast_1d(v)) + 1
np.broadcast_to(x[0], x.shape).copy()
np.flip(x).copy()
np.flipud(x).copy()
np.fliplr(x).copy()
np.diagonal(x).copy()
np.roll(v, 3)
np.roll(x, 3, 0)
np.roll(x, 3, 1)
np.tile(x, (2, 1))
np.tile(x, 2)
np.repeat(x, 2, axis=0)
np.repeat(x, 2, axis=1)
np.repeat(v, i & 3)
np.concatenate([x, y])
np.concatenate([x, y], axis=1)
np.stack([x, y])
np.stack([x, y], axis=-1)
np.hstack([x, y])
np.vstack([x, y])
np.column_stack([v, w, v])
np.append(v, w)
np.diag(r) + x
np.triu(x)
np.tril(x)

v[i]
x[m]
x[i[: len(x)] % len(x)]
x[:, i[: len(x)] % len(x)]
np.take(v, i)
np.take_along_axis(x, k % len(x), 1)
a = x.copy(); a[m] = 0; a
a = x.copy(); a[m] = y[m]; a
a = v.copy(); a[i] = w; a
a = x.copy(); a[1::2, ::3] = 1; a
a = z.copy(); a.real = x; a

np.average(x, axis=1, weights=y)
np.trace(x)
np.cov(x)
np.matmul(x, y)
x.T @ y
x @ r
r @ x
x.reshape(-1, 3) @ y[:3, :3]
x.reshape(-1, 10, 10) @ y.reshape(-1, 10, 10)
z @ z
k[:300, :300] @ k[:300, :300]
np.dot(v, w)
np.vdot(v, w)
np.outer(x[0], y[0])
np.convolve(v, r[:9])
np.convolve(v[:50000], r)

np.sort(i)
np.sort(k, axis=1)
np.argsort(i)
np.searchsorted(r, v)
np.nonzero(m)[1]
np.flatnonzero(m)
np.argwhere(m)
np.unravel_index(i, x.shape)[1]
np.bincount(i % 100)
np.bincount(i, weights=v)
np.histogram(v, 50)[0]
np.histogram(v, r)[0]
np.interp(v, r, r)
a = np.zeros_like(v); np.add.at(a, i, w); a

np.fft.fft(z, axis=0)
np.fft.fft(z[:, 1:])
np.fft.fft(z.ravel())
np.fft.rfft(v)
np.fft.fftfreq(x.size)
np.fft.rfftfreq(x.size)

np.random.seed(1); np.random.rand(x.size)
np.random.randn(x.size)
np.random.randint(0, 100, x.size)
np.random.random(x.size)
np.random.uniform(2, 3, x.size)
np.random.normal(2, 3, x.size)
np.random.standard_normal(x.size)
np.random.default_rng(1).random(x.size)
np.random.default_rng(1).uniform(2, 3, x.size)
np.random.default_rng(1).standard_normal(x.size)
np.random.default_rng(1).normal(2, 3, x.size)
np.random.default_rng(1).integers(0, 100, x.size)
"""


def calls(names: str, *arguments: str, module: str = "np") -> list[str]:
    return [f"{module}.{name}({each})" for name in names.split() for each in arguments]


CASES = [
    *calls(UNARY, "x"),
    *calls(BINARY, "x, y"),
    *calls(OF_INTEGERS, "k, q"),
    *calls(OF_MASKS, "m, p"),
    *calls(OF_COMPLEX, "z"),
    *calls(ALONG_AXES, "v", "x, axis=0", "x, axis=1"),
    *calls(OF_MASKS_ALONG_AXES, "m", "m, axis=0", "m, axis=1"),
    *calls("pad", *(f"x, 2, mode='{mode}'" for mode in PAD_MODES.split())),
    *calls(TRANSFORMS, "z", module="np.fft"),
    *calls(REAL_TRANSFORMS, "x", module="np.fft"),
    *filter(None, OTHERS.splitlines()),
]
