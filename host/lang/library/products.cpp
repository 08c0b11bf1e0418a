// Matrix products and convolution.
#include "lang/library/products.hpp"

#include <algorithm>

#include "gantry/ext/matmul.h"
#include "lang/library/extension.hpp"
#include "lang/library/real_math.hpp"
#include "lang/library/reductions.hpp"
#include "lang/library/ufunc.hpp"
#include "lang/library/views.hpp"

namespace gantry::lang::library {
namespace {

// A product with a side this short moves more than it computes, and gains more from fusing with
// its neighbours than from a library.
constexpr std::int64_t longest_fused_side = 4;
constexpr double most_fused_multiplications = 8192;

// Along the last axis of two arrays that broadcast together.
Term sum_of_products(const Term& a, const Term& b) {
    const Term products = product_of(a, b);
    const bool is_logical = products.type() == DType::boolean;
    return products.reduce(is_logical ? GANTRY_COMBINE_MAX : GANTRY_COMBINE_SUM,
                           products.rank() - 1);
}

struct Stored {
    graph::NodePtr source;
    gantry_matrix matrix;
};

// Nothing if a library could not read these matrices where they lie.
std::optional<gantry_matrix> as_matrix(const graph::Layout& window, const Shape& shape) {
    const auto layout = window.reshaped(shape);
    if (!layout) {
        return std::nullopt;
    }
    const gantry_matrix m{layout->offset, shape[0] > 1 ? layout->strides[0] : 0, layout->strides[1],
                          layout->strides[2]};
    const bool has_lines = (m.column_stride == 1 && m.row_stride >= shape[2]) ||
                           (m.row_stride == 1 && m.column_stride >= shape[1]);
    return has_lines && m.batch_stride >= 0 ? std::optional(m) : std::nullopt;
}

// `shape` is [batch, rows, columns].
Stored stored(const Term& matrices, const Shape& shape) {
    const graph::Node& node = *matrices.node();
    if (node.kind == graph::Kind::view && node.operands.size() == 1) {
        if (const auto matrix = as_matrix(node.window, shape)) {
            return {node.operands[0], *matrix};
        }
    }
    return {matrices, *as_matrix(matrices.layout(), shape)};
}

// Both have the same batch axes. Null if a library does not pay or is not there.
graph::NodePtr library_product(const Term& a, const Term& b, const Shape& result) {
    const std::size_t batch_rank = result.size() - 2;
    const std::int64_t batch = extent_product(result, 0, batch_rank);
    const std::int64_t rows = result[batch_rank];
    const std::int64_t depth = a.shape().back();
    const std::int64_t columns = result.back();
    if (!is_float(a.type()) || batch == 0 ||
        std::min({rows, depth, columns}) <= longest_fused_side ||
        static_cast<double>(a.size()) * static_cast<double>(columns) <=
            most_fused_multiplications) {
        return nullptr;
    }
    const Stored left = stored(a, {batch, rows, depth});
    const Stored right = stored(b, {batch, depth, columns});
    const gantry_matmul description{
        sizeof description, abi_type(a.type()), batch, rows, depth, columns,
        left.matrix,        right.matrix};
    const ProgramPtr program = library_program<gantry_ext_matmul>(GANTRY_EXT_MATMUL, description);
    if (!program) {
        return nullptr;
    }
    return graph::external("matmul", program,
                           {graph::Port::read(left.source), graph::Port::read(right.source),
                            graph::Port::write(a.type(), result)})[0];
}

Shape batch_of(const Term& matrices) {
    return {matrices.shape().begin(), matrices.shape().end() - 2};
}

Shape with_matrix(Shape batch, std::int64_t rows, std::int64_t columns) {
    batch.insert(batch.end(), {rows, columns});
    return batch;
}

// Of stacks of matrices. Null if a library does not pay or is not there.
graph::NodePtr product_by_library(const Term& a, const Term& b) {
    const Shape batch = graph::broadcast_shapes(batch_of(a), batch_of(b));
    const std::int64_t rows = a.shape()[a.rank() - 2];
    const std::int64_t depth = a.shape().back();
    const std::int64_t columns = b.shape().back();
    const Shape result = with_matrix(batch, rows, columns);
    const std::int64_t all_rows = element_count(batch) * rows;
    const graph::NodePtr product =
        b.rank() == 2 ? library_product(a.reshape({all_rows, depth}), b, {all_rows, columns})
                      : library_product(a.broadcast(with_matrix(batch, rows, depth)),
                                        b.broadcast(with_matrix(batch, depth, columns)), result);
    return product ? graph::reshape(product, result) : nullptr;
}

Term real_product(const Term& a, const Term& b) {
    if (const graph::NodePtr product = product_by_library(a, b)) {
        return product;
    }
    return sum_of_products(a.with_axis(a.rank() - 1),
                           b.moved(b.rank() - 1, b.rank() - 2).with_axis(b.rank() - 2));
}

// One real product in place of four. Each element of `b` becomes the 2 x 2 matrix that multiplies
// by it, so `a` and the result keep their parts side by side, as complex arrays are stored.
std::optional<Parts> interleaved_product(const Parts& a, const Parts& b) {
    const std::int64_t rows = a.shape()[a.re.rank() - 2];
    const std::int64_t depth = a.shape().back();
    const std::int64_t columns = b.shape().back();
    if (std::min({rows, depth, columns}) <= longest_fused_side) {
        return std::nullopt;
    }
    const auto paired = [](const Term& re, const Term& im) {
        return Term(graph::stack({re, im}, re.rank()));
    };
    const Term blocks = graph::stack({paired(b.re, b.im), paired(-b.im, b.re)}, b.re.rank() - 1);
    const graph::NodePtr product =
        product_by_library(paired(a.re, a.im).reshape(with_matrix(batch_of(a.re), rows, 2 * depth)),
                           blocks.reshape(with_matrix(batch_of(b.re), 2 * depth, 2 * columns)));
    if (!product) {
        return std::nullopt;
    }
    Shape shape = with_matrix(batch_of(product), rows, columns);
    shape.push_back(2);
    const Term pairs = Term(product).reshape(shape);
    return Parts{pairs.at(pairs.rank() - 1, 0), pairs.at(pairs.rank() - 1, 1)};
}

// Extends a product of real arrays to complex ones.
template <typename Product>
Parts bilinear(const Array& left, const Array& right, const Product& product) {
    const DType type = promote(left.dtype(), right.dtype());
    const auto parts_of = [&](const Array& array) {
        return Parts::of(array, is_complex(array.dtype()) ? type : real_type(type));
    };
    const Parts a = parts_of(left);
    const Parts b = parts_of(right);
    if (!a.is_complex()) {
        return b.map([&](const Term& part) { return product(a.re, part); });
    }
    const auto times = [&](const Term& factor) {
        return a.map([&](const Term& part) { return product(part, factor); });
    };
    Parts first = times(b.re);
    if (!b.is_complex()) {
        return first;
    }
    const Parts second = times(b.im);
    return {first.re - second.im, first.im + second.re};
}

void require_same_depth(const Array& a, const Array& b) {
    if (a.shape().back() != b.shape()[std::max(b.rank() - 2, 0)]) {
        refuse("arrays of shapes ", shape_text(a.shape()), " and ", shape_text(b.shape()),
               " have no matrix product; transpose one, or use * for an elementwise product");
    }
}

Value dot(const Call& call) {
    const Array a = call.array("a");
    const Array b = call.array("b");
    if (a.rank() == 0 || b.rank() == 0) {
        return ufunc("np.multiply", a, b);
    }
    if (b.rank() <= 2) {
        return matmul(a, b);
    }
    require_same_depth(a, b);
    const Array columns = b.viewed(b.layout().permuted(order_moving(b.rank(), b.rank() - 2, 0)));
    Shape shape(a.shape().begin(), a.shape().end() - 1);
    shape.insert(shape.end(), columns.shape().begin() + 1, columns.shape().end());
    const Shape matrix{columns.shape()[0], extent_product(columns.shape(), 1, b.rank())};
    return reshaped(matmul(a, reshaped(columns, matrix)), shape);
}

Value outer(const Call& call) {
    const Array a = call.array("a");
    return ufunc("np.multiply", reshaped(a, {a.size(), 1}), flattened(call.array("b")));
}

Value conjugate_dot(const Call& call) {
    return matmul(conjugate(Parts::of(flattened(call.array("a")))).array(),
                  flattened(call.array("b")));
}

Value trace(const Call& call) {
    const Array line = diagonal(call.array("a"), call.integer("offset"));
    const Axes last(line.shape(), {line.rank() - 1}, false);
    return last.finish(
        last.reduce(GANTRY_COMBINE_SUM, Parts::of(line, accumulator_type(line.dtype()))));
}

// Each run of as many elements as there are weights, as a row.
Term windows_of(const Term& signal, std::int64_t taps) {
    return signal.view({{signal.size() - taps + 1, taps}, {1, 1}});
}

// The results for which the weights hang over an end of the signal by up to `before` or `after`.
// The padding is left out of the sums, or an infinite weight would turn it into NaN.
Term overhanging(const Term& end, const Term& reversed, std::int64_t before, std::int64_t after) {
    const std::int64_t size = before + end.size() + after;
    const Term zeros = constant(end.type(), 0, {size});
    const Term padded = graph::update(zeros, zeros.layout().sliced(0, before, end.size()), end);
    const Term is_signal =
        windows_of(graph::inside(size, before, before + end.size()), reversed.size());
    return sum_of_products(windows_of(padded, reversed.size()), where(is_signal, reversed, 0));
}

Term convolution(const Term& signal, const Term& weights, std::int64_t before, std::int64_t after) {
    const std::int64_t taps = weights.size();
    const Term reversed = weights.slice(0, taps - 1, taps, -1);
    Term middle = sum_of_products(windows_of(signal, taps), reversed);
    if (before == 0) {
        return middle;
    }
    const Term head = signal.slice(0, 0, taps - 1);
    const Term tail = signal.slice(0, signal.size() - (taps - 1), taps - 1);
    return graph::concatenate(
        {overhanging(head, reversed, before, 0), middle, overhanging(tail, reversed, 0, after)}, 0);
}

Value convolve(const Call& call) {
    Array signal = with_rank(call.array("a"), 1);
    Array weights = with_rank(call.array("v"), 1);
    if (signal.rank() != 1 || weights.rank() != 1 || signal.size() == 0 || weights.size() == 0) {
        refuse(
            "np.convolve takes two vectors that are not empty; for more dimensions, add shifted "
            "slices or use np.fft");
    }
    if (weights.size() > signal.size()) {
        std::swap(signal, weights);
    }
    const std::int64_t overhang = weights.size() - 1;
    const std::string_view mode = call.choice("mode", {"full", "same", "valid"});
    const std::int64_t after = mode == "full" ? overhang : mode == "same" ? overhang / 2 : 0;
    const std::int64_t before = mode == "same" ? overhang - after : after;
    return bilinear(signal, weights,
                    [&](const Term& a, const Term& v) { return convolution(a, v, before, after); })
        .array();
}

}  // namespace

Array matmul(const Array& a, const Array& b) {
    if (a.rank() == 0 || b.rank() == 0) {
        refuse("a matrix product needs arrays, not single numbers; use *");
    }
    require_same_depth(a, b);
    if (is_complex(a.dtype()) && is_complex(b.dtype()) && a.rank() > 1 && b.rank() > 1) {
        const DType type = promote(a.dtype(), b.dtype());
        if (const auto whole = interleaved_product(Parts::of(a, type), Parts::of(b, type))) {
            return whole->array();
        }
    }
    const auto product = [](const Term& left, const Term& right) {
        if (right.rank() == 1) {
            return sum_of_products(left, right);
        }
        if (left.rank() == 1) {
            return real_product(left.with_axis(0), right).at(right.rank() - 2, 0);
        }
        return real_product(left, right);
    };
    return bilinear(a, b, product).array_or_scalar();
}

void define_products(Registry& r) {
    r.function("np.matmul", "x1 x2 out?",
               [](const Call& call) { return matmul(call.array("x1"), call.array("x2")); });
    r.function("np.dot array.dot", "a b out?", dot);
    r.function("np.vdot", "a b", conjugate_dot);
    r.function("np.outer", "a b out?", outer);
    r.function("np.trace array.trace", "a offset?", trace);
    r.function("np.convolve", "a v mode?", convolve);
}

}  // namespace gantry::lang::library
