#include "lang/library/term.hpp"

#include <numeric>

#include "gantry/evaluate.h"
#include "graph/walk.hpp"

namespace gantry::lang::library {
namespace {

template <typename Join>
Parts joined_parts(const std::vector<Parts>& pieces, const Join& join) {
    graph::Nodes reals;
    graph::Nodes imaginaries;
    for (const Parts& piece : pieces) {
        reals.push_back(piece.re);
        imaginaries.push_back(piece.im);
    }
    return {join(reals), pieces[0].is_complex() ? join(imaginaries) : nullptr};
}

}  // namespace

std::optional<double> Term::known() const {
    if (node_->kind != graph::Kind::constant || rank() != 0) {
        return std::nullopt;
    }
    return gantry_to_double(abi_type(type()), node_->value);
}

Term Term::like(const Term& other) const {
    return node_ ? *this : constant(other.type(), literal_);
}

Term Term::filled(double value) const { return constant(type(), value, shape()); }

Term Term::view(const graph::Layout& window) const { return graph::view(node_, window); }

Term Term::slice(int axis, std::int64_t start, std::int64_t count, std::int64_t step) const {
    return view(layout().sliced(axis, start, count, step));
}

Term Term::at(int axis, std::int64_t position) const { return view(layout().at(axis, position)); }

Term Term::with_axis(int axis, std::int64_t extent) const {
    return view(layout().with_axis(axis, extent));
}

Term Term::moved(int from, int to) const {
    return view(layout().permuted(order_moving(rank(), from, to)));
}

Term Term::resized(int axis, std::int64_t extent, double fill) const {
    if (extent <= shape()[axis]) {
        return slice(axis, 0, extent);
    }
    Shape rest = shape();
    rest[axis] = extent - rest[axis];
    return graph::concatenate({node_, constant(type(), fill, rest)}, axis);
}

Term Term::gather(const Term& positions) const {
    return graph::gather(node_, positions.cast(DType::int64));
}

Term Term::take(int axis, const Term& positions) const {
    const std::int64_t outer = extent_product(shape(), 0, axis);
    const std::int64_t inner = extent_product(shape(), axis + 1, rank());
    Term flat = positions.reshape({1, positions.size(), 1});
    if (inner != 1) {
        flat = flat * inner + iota(inner);
    }
    if (outer != 1) {
        flat = flat + iota(outer).reshape({outer, 1, 1}) * (shape()[axis] * inner);
    }
    Shape result = shape();
    result.insert(result.erase(result.begin() + axis), positions.shape().begin(),
                  positions.shape().end());
    return gather(flat).reshape(result);
}

Term Term::take_along(int axis, const Term& positions) const {
    const Strides strides = c_order_strides(shape());
    Term flat = strides[axis] == 1 ? positions : positions * strides[axis];
    for (int other = 0; other < rank(); ++other) {
        if (other != axis && shape()[other] != 1) {
            Shape line(rank(), 1);
            line[other] = shape()[other];
            flat = flat + iota(line[other]).reshape(line) * strides[other];
        }
    }
    return gather(flat);
}

// NumPy's sums start from 0, so none is -0.0. A short one is written out without that start.
Term Term::reduce_over(gantry_combine combine, std::uint32_t axes) const {
    const Term result = graph::reduce(combine, node_, axes);
    const bool is_square = node_->kind == graph::Kind::elementwise &&
                           node_->op == GANTRY_OP_MULTIPLY &&
                           node_->operands[0] == node_->operands[1];
    const bool is_short = result.node() == node_ || graph::is_short_reduction(*result.node());
    return combine == GANTRY_COMBINE_SUM && is_float(type()) && is_short && !is_square ? result + 0
                                                                                       : result;
}

Term Term::reduce(gantry_combine combine, int axis) const {
    return reduce_over(combine, 1U << axis).at(axis, 0);
}

Term Term::reduce_all(gantry_combine combine) const {
    return reduce_over(combine, (1U << rank()) - 1).reshape({});
}

Term where(const Term& condition, const Term& b, const Term& c) {
    return graph::apply(GANTRY_OP_SELECT, condition, b.like(c), c.like(b));
}

Term constant(DType type, double value, Shape shape) {
    return graph::constant(type, value, std::move(shape));
}

Parts Parts::of(const Array& array) {
    return {array.read(), gantry::is_complex(array.dtype()) ? array.read_imaginary() : nullptr};
}

Parts Parts::of(const Array& array, DType dtype) {
    return of(array.dtype() == dtype ? array : array.converted(dtype));
}

Array Parts::array() const { return Array(re, im); }

Array Parts::array_or_scalar() const { return Array::or_scalar(re, im); }

Parts operator+(const Parts& a, const Parts& b) {
    return {a.re + b.re, a.is_complex() ? a.im + b.im : Term()};
}

Parts operator-(const Parts& a, const Parts& b) {
    return {a.re - b.re, a.is_complex() ? a.im - b.im : Term()};
}

Parts operator*(const Parts& a, const Parts& b) {
    if (!b.is_complex()) {
        return a.map([&](const Term& part) { return part * b.re; });
    }
    if (!a.is_complex()) {
        return b * a;
    }
    return {a.re * b.re - a.im * b.im, a.re * b.im + a.im * b.re};
}

Parts operator-(const Parts& a) { return a.map(unary_op<GANTRY_OP_NEGATE>); }

Parts where(const Term& condition, const Parts& b, const Parts& c) {
    return {where(condition, b.re, c.re),
            b.is_complex() || c.is_complex() ? where(condition, b.im, c.im) : Term()};
}

Parts conjugate(const Parts& a) { return {a.re, a.is_complex() ? -a.im : Term()}; }

Parts concatenate(const std::vector<Parts>& pieces, int axis) {
    return joined_parts(pieces, [axis](const auto& all) { return graph::concatenate(all, axis); });
}

Parts stack(const std::vector<Parts>& pieces, int axis) {
    return joined_parts(pieces, [axis](const auto& all) { return graph::stack(all, axis); });
}

std::vector<int> order_moving(int rank, int from, int to) {
    std::vector<int> order(rank);
    std::iota(order.begin(), order.end(), 0);
    order.erase(order.begin() + from);
    order.insert(order.begin() + to, from);
    return order;
}

std::int64_t extent_product(const Shape& shape, std::size_t first, std::size_t last) {
    return element_count(Shape(shape.data() + first, shape.data() + last));
}

}  // namespace gantry::lang::library
