// Graph nodes with operators, so that the library's formulas read as formulas.
#pragma once

#include <optional>

#include "graph/build.hpp"
#include "lang/values/array.hpp"

namespace gantry::lang::library {

// The values of an array of a real type. Nothing is promoted: operands must have one type, except
// that a literal takes the type of the other operand.
class Term {
public:
    Term() = default;
    Term(graph::NodePtr node) : node_(std::move(node)) {}
    template <typename Literal>
        requires(std::is_arithmetic_v<Literal> && !std::is_same_v<Literal, bool>)
    Term(Literal literal) : literal_(static_cast<double>(literal)) {}

    operator const graph::NodePtr&() const { return node_; }
    [[nodiscard]] const graph::NodePtr& node() const { return node_; }
    [[nodiscard]] DType type() const { return node_->type; }
    [[nodiscard]] const Shape& shape() const { return node_->shape; }
    [[nodiscard]] int rank() const { return node_->rank(); }
    [[nodiscard]] std::int64_t size() const { return node_->size; }
    [[nodiscard]] graph::Layout layout() const { return graph::Layout::c_order(shape()); }
    // The value of a scalar that is known without the device.
    [[nodiscard]] std::optional<double> known() const;
    // A literal as a node of the other's type; a node as it is.
    [[nodiscard]] Term like(const Term& other) const;
    [[nodiscard]] Term filled(double value) const;

    [[nodiscard]] Term cast(DType type) const { return graph::cast(node_, type); }
    [[nodiscard]] Term bitcast(DType type) const { return graph::bitcast(node_, type); }
    [[nodiscard]] Term view(const graph::Layout& window) const;
    [[nodiscard]] Term reshape(Shape shape) const {
        return graph::reshape(node_, std::move(shape));
    }
    [[nodiscard]] Term flat() const { return reshape({size()}); }
    [[nodiscard]] Term broadcast(const Shape& shape) const {
        return graph::broadcast(node_, shape);
    }
    [[nodiscard]] Term slice(int axis, std::int64_t start, std::int64_t count,
                             std::int64_t step = 1) const;
    [[nodiscard]] Term at(int axis, std::int64_t position) const;
    [[nodiscard]] Term with_axis(int axis, std::int64_t extent = 1) const;
    [[nodiscard]] Term moved(int from, int to) const;
    // Cut short, or continued with `fill`.
    [[nodiscard]] Term resized(int axis, std::int64_t extent, double fill = 0) const;
    [[nodiscard]] Term gather(const Term& positions) const;
    // As np.take, with int64 positions that are within the axis.
    [[nodiscard]] Term take(int axis, const Term& positions) const;
    // As np.take_along_axis, with the same positions.
    [[nodiscard]] Term take_along(int axis, const Term& positions) const;
    // Over the axes whose bits are set, which stay with extent 1.
    [[nodiscard]] Term reduce_over(gantry_combine combine, std::uint32_t axes) const;
    // The axis is dropped.
    [[nodiscard]] Term reduce(gantry_combine combine, int axis) const;
    [[nodiscard]] Term reduce_all(gantry_combine combine) const;

    static Term apply(gantry_op op, const Term& a) { return graph::apply(op, a); }
    static Term apply(gantry_op op, const Term& a, const Term& b) {
        return graph::apply(op, a.like(b), b.like(a));
    }

    friend Term operator+(const Term& a, const Term& b) { return apply(GANTRY_OP_ADD, a, b); }
    friend Term operator-(const Term& a, const Term& b) { return apply(GANTRY_OP_SUBTRACT, a, b); }
    friend Term operator*(const Term& a, const Term& b) { return apply(GANTRY_OP_MULTIPLY, a, b); }
    friend Term operator/(const Term& a, const Term& b) { return apply(GANTRY_OP_DIVIDE, a, b); }
    friend Term operator%(const Term& a, const Term& b) { return apply(GANTRY_OP_REMAINDER, a, b); }
    friend Term operator&(const Term& a, const Term& b) { return apply(GANTRY_OP_AND, a, b); }
    friend Term operator|(const Term& a, const Term& b) { return apply(GANTRY_OP_OR, a, b); }
    friend Term operator^(const Term& a, const Term& b) { return apply(GANTRY_OP_XOR, a, b); }
    friend Term operator<<(const Term& a, const Term& b) {
        return apply(GANTRY_OP_SHIFT_LEFT, a, b);
    }
    friend Term operator>>(const Term& a, const Term& b) {
        return apply(GANTRY_OP_SHIFT_RIGHT, a, b);
    }
    friend Term operator==(const Term& a, const Term& b) { return apply(GANTRY_OP_EQUAL, a, b); }
    friend Term operator!=(const Term& a, const Term& b) {
        return apply(GANTRY_OP_NOT_EQUAL, a, b);
    }
    friend Term operator<(const Term& a, const Term& b) { return apply(GANTRY_OP_LESS, a, b); }
    friend Term operator<=(const Term& a, const Term& b) {
        return apply(GANTRY_OP_LESS_EQUAL, a, b);
    }
    friend Term operator>(const Term& a, const Term& b) { return b < a; }
    friend Term operator>=(const Term& a, const Term& b) { return b <= a; }
    friend Term operator-(const Term& a) { return apply(GANTRY_OP_NEGATE, a); }
    friend Term operator~(const Term& a) { return apply(GANTRY_OP_NOT, a); }

private:
    graph::NodePtr node_;
    double literal_ = 0;
};

template <gantry_op op>
Term unary_op(const Term& a) {
    return Term::apply(op, a);
}
template <gantry_op op>
Term binary_op(const Term& a, const Term& b) {
    return Term::apply(op, a, b);
}

// One of `b` and `c` may be a literal.
Term where(const Term& condition, const Term& b, const Term& c);
// 0, 1, ... count - 1 as int64.
inline Term iota(std::int64_t count) { return graph::index(count); }
Term constant(DType type, double value, Shape shape = {});

// The values of an array of any type. A real one has no `im`.
struct Parts {
    Term re, im;

    static Parts of(const Array& array);
    static Parts of(const Array& array, DType dtype);

    [[nodiscard]] bool is_complex() const { return im.node() != nullptr; }
    [[nodiscard]] const Shape& shape() const { return re.shape(); }
    [[nodiscard]] Array array() const;
    [[nodiscard]] Array array_or_scalar() const;

    // For whatever treats the two parts alike.
    template <typename Function>
    [[nodiscard]] Parts map(const Function& function) const {
        return {function(re), is_complex() ? Term(function(im)) : Term()};
    }
};

// Both real or both complex; only in a product may they differ.
Parts operator+(const Parts& a, const Parts& b);
Parts operator-(const Parts& a, const Parts& b);
Parts operator*(const Parts& a, const Parts& b);
Parts operator-(const Parts& a);
Parts where(const Term& condition, const Parts& b, const Parts& c);
Parts conjugate(const Parts& a);
inline Parts over_i(const Parts& z) { return {z.im, -z.re}; }
inline Parts swapped(const Parts& z) { return {z.im, z.re}; }
Parts concatenate(const std::vector<Parts>& pieces, int axis);
Parts stack(const std::vector<Parts>& pieces, int axis);

// The order of axes that moves one of them.
std::vector<int> order_moving(int rank, int from, int to);
// The product of the extents from `first` up to but not including `last`.
std::int64_t extent_product(const Shape& shape, std::size_t first, std::size_t last);

}  // namespace gantry::lang::library
