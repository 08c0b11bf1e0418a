#include "lang/library/advice.hpp"

#include <algorithm>

#include "lang/library/registry.hpp"

namespace gantry::lang::library {
namespace {

constexpr std::pair<std::string_view, std::string_view> advice[] = {
    {"math", "write `import math` first"},
    {"numpy", "write np, or `import numpy` first"},
    {"erf erfc scipy", "write `from scipy.special import erf, erfc` first"},
    {"plt", "for pictures, name a .png in the job's \"outputs\", or use \"frames\" and save()"},
    {"open input np.load np.loadtxt np.genfromtxt np.fromfile np.memmap",
     "name the file in the job's \"inputs\""},
    {"np.save np.savez np.savez_compressed np.savetxt array.tofile",
     "name the array in the job's \"outputs\", or use \"frames\" and save()"},
    {"exit quit", "use assert to fail, or return from a function to stop early"},
    {"dict set", "use separate names, a tuple or a list"},
    {"map filter iter next np.vectorize np.apply_along_axis np.fromfunction np.frompyfunc",
     "write the expression over whole arrays, or use a for loop"},
    {"sorted list.sort", "use np.sort"},
    {"isinstance type hasattr", "test .dtype or .ndim, or convert with np.asarray"},
    {"np.seterr np.errstate", "Gantry never warns about numbers, so remove it"},
    {"np.set_printoptions", "round with np.round, or format numbers in an f-string"},
    {"np.float16 np.half np.longdouble np.float128 np.float np.float_",
     "use np.float32 or np.float64"},
    {"np.int", "use int or np.int64"},
    {"np.complex", "use complex or np.complex128"},
    {"np.einsum np.tensordot np.inner np.kron np.cross",
     "use @, or broadcast a product and np.sum it"},
    {"np.linalg.solve np.linalg.inv np.linalg.lstsq np.linalg.pinv np.linalg.cholesky",
     "solve by iteration, such as conjugate gradients, or bring the factor in as an input"},
    {"np.linalg.eig np.linalg.eigh np.linalg.eigvals np.linalg.svd np.linalg.qr np.linalg.det",
     "use power iteration, or bring the result in as an input"},
    {"np.unique", "sort, then keep the elements that differ from the one before"},
    {"np.percentile np.quantile np.partition", "index into np.sort(a)"},
    {"np.nansum np.nanmean np.nanmax np.nanmin np.nanstd np.nanvar",
     "replace NaN first, as in np.where(np.isnan(a), 0, a)"},
    {"np.gradient", "subtract slices, as in (a[2:] - a[:-2]) / 2"},
    {"np.trapezoid np.trapz", "write np.sum((y[1:] + y[:-1]) * np.diff(x)) / 2"},
    {"np.insert np.delete np.r_ np.c_ np.block", "use np.concatenate on slices"},
    {"np.split np.array_split np.hsplit np.vsplit", "take slices"},
    {"np.ix_", "index with i[:, None] and j"},
    {"np.indices", "use np.mgrid"},
    {"np.digitize", "use np.searchsorted"},
    {"np.select np.piecewise np.choose", "nest np.where"},
    {"np.copyto np.put np.putmask np.place np.fill_diagonal", "assign to an index or a mask"},
    {"np.matrix", "use np.array, and @ for products"},
    {"np.random.choice Generator.choice", "index with random integers"},
    {"np.random.shuffle np.random.permutation Generator.shuffle Generator.permutation",
     "index with np.argsort(rng.random(n))"},
    {"np.random.exponential Generator.exponential", "write -scale * np.log1p(-rng.random(size))"},
    {"np.random.lognormal Generator.lognormal", "write np.exp(rng.normal(mean, sigma, size))"},
    {"np.random.RandomState", "use np.random.default_rng(seed)"},
    {"scipy.ndimage scipy.signal scipy.sparse", "add shifted slices, or use np.convolve or np.fft"},
    {"scipy.fft scipy.fftpack", "use np.fft"},
    {"scipy.stats", "the normal distribution function is 0.5 * erfc(-x / 2**0.5)"},
    {"array.flat", "use .ravel() to read, and an index to write"},
    {"array.view", "use .astype to convert, or a[...] for a view"},
    {"array.strides array.flags array.data array.base", "the device chooses the memory layout"},
};

}  // namespace

std::string_view known_advice(std::string_view path) {
    for (const auto& [paths, instead] : advice) {
        if (std::ranges::count(words_of(paths), path) > 0) {
            return instead;
        }
    }
    return {};
}

}  // namespace gantry::lang::library
