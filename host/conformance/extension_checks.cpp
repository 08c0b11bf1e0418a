#include <algorithm>
#include <complex>
#include <numbers>
#include <numeric>

#include "conformance/checks.hpp"
#include "gantry/evaluate.h"
#include "gantry/ext/fft.h"
#include "gantry/ext/matmul.h"
#include "gantry/ext/nonzero.h"
#include "gantry/ext/put.h"
#include "gantry/ext/scan.h"
#include "gantry/ext/sort.h"

namespace gantry::conformance {
namespace {

using Complex = std::complex<double>;

constexpr gantry_type f32 = GANTRY_FLOAT32;
constexpr gantry_type f64 = GANTRY_FLOAT64;

template <typename Table, typename Request>
ProgramPtr prepare(Device& device, const char* extension, Request request) {
    const auto& table = require_extension<Table>(device, extension);
    if (request.type == f64 && !device.traits().has(GANTRY_FEATURE_FLOAT64)) {
        throw DeviceError(GANTRY_UNSUPPORTED, "the device has no float64");
    }
    request.size = sizeof request;
    return make_program(device, table.prepare, request);
}

double real_at(const Elements& elements, std::int64_t at) {
    return gantry_to_double(elements.type, elements.values[at]);
}

// Tight enough to notice TF32.
void require_close(const Elements& got, const std::vector<double>& wanted) {
    const double largest =
        std::abs(std::ranges::max(wanted, {}, [](double x) { return std::abs(x); }));
    const double allowed = largest * (got.type == f32 ? 1e-5 : 1e-12);
    for (std::int64_t at = 0; at < std::ssize(wanted); ++at) {
        require(std::abs(real_at(got, at) - wanted[at]) <= allowed, "element ", at, " is ",
                real_at(got, at), ", not ", wanted[at]);
    }
}

void require_same(const Elements& got, const std::vector<gantry_scalar>& wanted,
                  std::string_view data) {
    for (std::int64_t at = 0; at < std::ssize(wanted); ++at) {
        require(got.values[at].u == wanted[at].u, "with ", data, ", element ", at, " is ",
                real_at(got, at), ", not ", gantry_to_double(got.type, wanted[at]));
    }
}

void check_matmul(Device& device, const gantry_matmul& matmul) {
    const ProgramPtr program = prepare<gantry_ext_matmul>(device, GANTRY_EXT_MATMUL, matmul);
    const auto place = [](const gantry_matrix& matrix, auto batch, auto row, auto column) {
        return matrix.offset + (batch * matrix.batch_stride) + (row * matrix.row_stride) +
               (column * matrix.column_stride);
    };
    const auto& [size, type, batch, rows, depth, columns, left, right] = matmul;
    Case data;
    const Elements a = data.random(type, place(left, batch - 1, rows - 1, depth - 1) + 1, -1, 1);
    const Elements b =
        data.random(type, place(right, batch - 1, depth - 1, columns - 1) + 1, -1, 1);
    std::vector<double> wanted(batch * rows * columns);
    for (std::int64_t at = 0; at < std::ssize(wanted); ++at) {
        const std::int64_t item = at / columns / rows;
        for (std::int64_t k = 0; k < depth; ++k) {
            wanted[at] += real_at(a, place(left, item, at / columns % rows, k)) *
                          real_at(b, place(right, item, k, at % columns));
        }
    }
    require_close(run_twice(device, *program, {a, b}, type, std::ssize(wanted)), wanted);
}

// From the definition, along the middle axis of [any, length, inner].
void transform(std::vector<Complex>& values, std::int64_t length, std::int64_t inner, double sign) {
    std::vector<Complex> roots(length);
    for (std::int64_t k = 0; k < length; ++k) {
        roots[k] = std::polar(1.0, sign * 2 * std::numbers::pi * k / length);
    }
    std::vector<Complex> result(values.size());
    for (std::int64_t at = 0; at < std::ssize(values); ++at) {
        const std::int64_t k = at / inner % length;
        for (std::int64_t j = 0; j < length; ++j) {
            result[at] += values[at + ((j - k) * inner)] * roots[j * k % length];
        }
    }
    values = std::move(result);
}

void check_fft(Device& device, const gantry_fft& fft) {
    const ProgramPtr program = prepare<gantry_ext_fft>(device, GANTRY_EXT_FFT, fft);
    const bool real_input = fft.kind == GANTRY_FFT_REAL_FORWARD;
    const bool real_output = fft.kind == GANTRY_FFT_REAL_INVERSE;
    const std::int64_t last = fft.lengths[fft.rank - 1];
    const std::int64_t kept = real_input || real_output ? (last / 2) + 1 : last;
    const std::int64_t lines =
        std::reduce(fft.lengths, fft.lengths + fft.rank - 1, fft.batch, std::multiplies());
    const Elements input = Case().random(fft.type, lines * (real_input ? last : 2 * kept), -1, 1);

    // A real inverse is the real part of a complex one, in which mirrored frequencies count twice.
    std::vector<Complex> values(lines * last);
    for (std::int64_t at = 0; at < std::ssize(values); ++at) {
        const std::int64_t k = at % last;
        const std::int64_t pair = 2 * ((at / last * kept) + k);
        if (real_input) {
            values[at] = real_at(input, at);
        } else if (k < kept) {
            const double weight = real_output && k > 0 && 2 * k < last ? 2 : 1;
            values[at] = weight * Complex(real_at(input, pair), real_at(input, pair + 1));
        }
    }
    std::int64_t inner = 1;
    for (std::uint32_t axis = fft.rank; axis-- > 0; inner *= fft.lengths[axis]) {
        transform(values, fft.lengths[axis], inner,
                  real_input || fft.kind == GANTRY_FFT_FORWARD ? -1 : 1);
    }
    std::vector<double> wanted;
    for (std::int64_t at = 0; at < std::ssize(values); ++at) {
        if (real_output) {
            wanted.push_back(values[at].real());
        } else if (at % last < kept) {
            wanted.insert(wanted.end(), {values[at].real(), values[at].imag()});
        }
    }
    require_close(run_twice(device, *program, {input}, fft.type, std::ssize(wanted), !real_output),
                  wanted);
}

// Keys that take each of the shortcuts that a sort might have.
std::vector<std::pair<std::string, Elements>> key_sets(gantry_type type, std::int64_t count) {
    Case data;
    const double wide = gantry_type_bytes(type) == 4 ? 2e9 : 9e18;
    Elements ties = data.random(type, count, -3, 3);
    Elements cluster =
        data.random(type, count, 1e6, gantry_type_is_float(type) != 0 ? 1e6 + 1e-3 : 2e6);
    cluster.values[count / 2] = gantry_cast(type, f64, {.f64 = -wide});
    if (gantry_type_is_float(type) != 0) {
        const double specials[] = {0.0, -0.0, NAN, -NAN, INFINITY, -INFINITY, 1, 1};
        for (gantry_scalar& value : ties.values) {
            value = gantry_from_double(type, specials[value.u % 97 % std::size(specials)]);
        }
    }
    return {{"scattered keys", data.random(type, count, -wide, wide)},
            {"small keys", data.random(type, count, 0, 1000)},
            {"equal keys", data.random(type, count, 5, 5)},
            {"ties and special values", ties},
            {"a cluster and an outlier", cluster}};
}

void check_sort(Device& device, const gantry_sort& sort) {
    const ProgramPtr program = prepare<gantry_ext_sort>(device, GANTRY_EXT_SORT, sort);
    const gantry_type type = sort.type;
    const std::int64_t count = sort.rows * sort.length;
    for (const auto& [name, keys] : key_sets(type, count)) {
        const auto precedes = [&, &values = keys.values](std::int64_t i, std::int64_t j) {
            const auto is_nan = [&](gantry_scalar x) { return gantry_equal(type, x, x) == 0; };
            return gantry_less(type, values[i], values[j]) != 0 ||
                   (is_nan(values[j]) && !is_nan(values[i]));
        };
        std::vector<std::int64_t> order(count);
        std::iota(order.begin(), order.end(), 0);
        for (auto row = order.begin(); row != order.end(); row += sort.length) {
            std::stable_sort(row, row + sort.length, precedes);
        }
        std::vector<gantry_scalar> wanted(count);
        for (std::int64_t at = 0; at < count; ++at) {
            wanted[at] = sort.positions != 0 ? gantry_scalar{.i = order[at] % sort.length}
                                             : keys.values[order[at]];
        }
        const gantry_type result = sort.positions != 0 ? gantry_type{GANTRY_INT64} : type;
        require_same(run_twice(device, *program, {keys}, result, count), wanted, name);
    }
}

void check_scan(Device& device, const gantry_scan& scan) {
    const ProgramPtr program = prepare<gantry_ext_scan>(device, GANTRY_EXT_SCAN, scan);
    const bool is_float = gantry_type_is_float(scan.type) != 0;
    constexpr gantry_op ops[] = {GANTRY_OP_ADD, GANTRY_OP_MULTIPLY, GANTRY_OP_MINIMUM,
                                 GANTRY_OP_MAXIMUM};
    const std::int64_t count = scan.outer * scan.length * scan.inner;
    Elements input = Case().random(scan.type, count, is_float ? 0.9 : -2e9, is_float ? 1.1 : 2e9);
    const gantry_type wide = is_float ? f64 : scan.type;
    std::vector<gantry_scalar> wanted(count);
    std::vector<double> reals(count);
    for (std::int64_t at = 0; at < count; ++at) {
        input.values[at].u |= 1;  // Or an integer product would soon be zero.
        wanted[at] = gantry_cast(wide, scan.type, input.values[at]);
        if (at / scan.inner % scan.length > 0) {
            wanted[at] = gantry_evaluate(ops[scan.combine - GANTRY_COMBINE_SUM], wide, wide,
                                         wanted[at - scan.inner], wanted[at], {});
        }
        reals[at] = gantry_to_double(wide, wanted[at]);
    }
    const Elements got = run_twice(device, *program, {input}, scan.type, count);
    if (is_float) {
        require_close(got, reals);
    } else {
        require_same(got, wanted, "integers that wrap");
    }
}

void check_nonzero(Device& device, const gantry_nonzero& nonzero) {
    const ProgramPtr program = prepare<gantry_ext_nonzero>(device, GANTRY_EXT_NONZERO, nonzero);
    Elements mask{GANTRY_BOOL};
    std::vector<gantry_scalar> wanted;
    for (std::int64_t at = 0; at < nonzero.length; ++at) {
        // Long runs of false lie between irregular ones.
        const bool is_true = at * at % 7 < 2 && at / 20000 % 3 != 1;
        mask.values.push_back({.u = is_true ? 1U : 0U});
        if (is_true) {
            wanted.push_back({.i = at});
        }
    }
    require_same(run_twice(device, *program, {mask}, GANTRY_INT64, std::ssize(wanted)), wanted,
                 "a mask");
}

// The positions repeat, and reach every element of the target.
void check_put(Device& device, const gantry_put& put) {
    const ProgramPtr program = prepare<gantry_ext_put>(device, GANTRY_EXT_PUT, put);
    constexpr std::int64_t prime = 1009;
    const Elements values = Case().random(put.type, put.count, 0, 100);
    Elements positions{GANTRY_INT64};
    std::vector<gantry_scalar> wanted(prime);
    for (std::int64_t at = 0; at < put.count; ++at) {
        wanted[positions.values.emplace_back(gantry_scalar{.i = at * 31 % prime}).i] =
            values.values[at];
    }
    require_same(run_twice(device, *program, {positions, values}, put.type, prime), wanted,
                 "repeated positions");
}

template <typename Request>
struct Row {
    const char* name;
    Request request;
};

const Row<gantry_matmul> matmuls[] = {
    {"row-major", {0, f32, 1, 67, 131, 45, {0, 0, 131, 1}, {0, 0, 45, 1}}},
    {"large enough for tensor cores", {0, f32, 1, 256, 256, 256, {0, 0, 256, 1}, {0, 0, 256, 1}}},
    {"transposed, with offsets", {0, f64, 1, 33, 20, 17, {3, 0, 1, 35}, {1, 0, 1, 20}}},
    {"batched", {0, f64, 5, 7, 9, 11, {0, 70, 9, 1}, {2, 120, 1, 10}}},
    {"many, with ragged edges", {0, f32, 40, 130, 19, 131, {5, 7, 1, 133}, {0, 0, 131, 1}}},
    {"batched, with one shared operand", {0, f32, 4, 6, 5, 3, {1, 30, 5, 1}, {0, 0, 3, 1}}},
    {"a row by a column", {0, f32, 1, 1, 100, 1, {0, 0, 1, 3}, {0, 0, 1, 100}}},
    {"a column by a row", {0, f64, 1, 40, 1, 30, {0, 0, 1, 1}, {0, 0, 1, 1}}},
};

const Row<gantry_fft> ffts[] = {
    {"forward, a power of two", {0, f32, GANTRY_FFT_FORWARD, 1, 3, {256}}},
    {"inverse, a prime length", {0, f64, GANTRY_FFT_INVERSE, 1, 2, {251}}},
    {"forward, three axes", {0, f64, GANTRY_FFT_FORWARD, 3, 2, {5, 1, 12}}},
    {"real, an odd length", {0, f64, GANTRY_FFT_REAL_FORWARD, 1, 3, {45}}},
    {"real, two axes", {0, f32, GANTRY_FFT_REAL_FORWARD, 2, 2, {18, 32}}},
    {"real inverse, an even length", {0, f32, GANTRY_FFT_REAL_INVERSE, 1, 3, {64}}},
    {"real inverse, two axes", {0, f64, GANTRY_FFT_REAL_INVERSE, 2, 2, {10, 15}}},
    {"real inverse, three axes", {0, f32, GANTRY_FFT_REAL_INVERSE, 3, 2, {4, 7, 6}}},
};

const Row<gantry_sort> sorts[] = {
    {"one element a row", {0, GANTRY_INT32, 5, 1, 1}},
    {"short rows", {0, f32, 1001, 13, 0}},
    {"positions in several rows", {0, f32, 3, 5003, 1}},
    {"a long row of float64", {0, f64, 1, 150001, 0}},
    {"a long row of uint32", {0, GANTRY_UINT32, 1, 131073, 0}},
    {"positions in long rows of int64", {0, GANTRY_INT64, 2, 262147, 1}},
};

const Row<gantry_scan> scans[] = {
    {"a long sum", {0, f64, GANTRY_COMBINE_SUM, 1, 1000003, 1}},
    {"short rows", {0, f32, GANTRY_COMBINE_SUM, 301, 7, 1}},
    {"products of rows", {0, f32, GANTRY_COMBINE_PRODUCT, 9, 300, 1}},
    {"sums down columns", {0, GANTRY_INT32, GANTRY_COMBINE_SUM, 2, 5001, 3}},
    {"products that wrap", {0, GANTRY_INT64, GANTRY_COMBINE_PRODUCT, 3, 7001, 1}},
    {"minima of signed rows", {0, GANTRY_INT32, GANTRY_COMBINE_MIN, 3, 20011, 1}},
    {"maxima down columns", {0, f32, GANTRY_COMBINE_MAX, 2, 301, 5}},
};

const Row<gantry_nonzero> nonzeros[] = {
    {"one element", {0, GANTRY_BOOL, 1}},
    {"a long mask", {0, GANTRY_BOOL, 200003}},
};

const Row<gantry_put> assignments[] = {
    {"bytes", {0, GANTRY_UINT8, 1500}},
    {"int16", {0, GANTRY_INT16, 2500}},
    {"float32", {0, f32, 5003}},
    {"int64", {0, GANTRY_INT64, 5003}},
};

}  // namespace

std::vector<Check> extension_checks() {
    std::vector<Check> checks;
    const auto add = [&](const char* group, const auto& rows, auto check) {
        for (const auto& row : rows) {
            checks.push_back({text(group, '/', row.name),
                              [&row, check](Device& device) { check(device, row.request); }});
        }
    };
    add("matmul", matmuls, check_matmul);
    add("fft", ffts, check_fft);
    add("sort", sorts, check_sort);
    add("scan", scans, check_scan);
    add("nonzero", nonzeros, check_nonzero);
    add("put", assignments, check_put);
    return checks;
}

}  // namespace gantry::conformance
