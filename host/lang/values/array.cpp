#include "lang/values/array.hpp"

#include <cmath>

#include "graph/build.hpp"
#include "graph/widen.hpp"
#include "lang/values/session.hpp"

namespace gantry::lang {
namespace {

using graph::NodePtr;

void check_rank(const Shape& shape) {
    if (shape.size() > max_dimensions) {
        refuse("an array of shape ", shape_text(shape), " has more than the ", max_dimensions,
               " dimensions that are allowed; merge some with reshape");
    }
}

void note_use(const graph::Node& values) {
    if (values.size != 1) {
        session().note_array_use();
    }
}

// As x86-64 truncates: what does not fit, and NaN, give the least integer.
NodePtr truncate_to_signed(const NodePtr& node, DType type) {
    const int bits = static_cast<int>(8 * byte_size(type));
    const double limit = std::ldexp(1.0, bits - 1);
    NodePtr fits = graph::apply(GANTRY_OP_LESS, graph::apply(GANTRY_OP_ABS, node),
                                graph::constant(node->type, limit));
    return graph::apply(GANTRY_OP_SELECT, std::move(fits), graph::cast(node, type),
                        graph::constant(type, -limit));
}

NodePtr truncate_to_uint64(const NodePtr& node) {
    const NodePtr half = graph::constant(node->type, 0x1p63);
    const auto low_bits = [](const NodePtr& real) {
        return graph::cast(truncate_to_signed(real, DType::int64), DType::uint64);
    };
    NodePtr large =
        graph::apply(GANTRY_OP_XOR, low_bits(graph::apply(GANTRY_OP_SUBTRACT, node, half)),
                     graph::constant(DType::uint64, 0x1p63));
    return graph::apply(GANTRY_OP_SELECT, graph::apply(GANTRY_OP_LESS_EQUAL, half, node),
                        std::move(large), low_bits(node));
}

}  // namespace

NodePtr fit_to(NodePtr value, const Shape& shape) {
    Shape trimmed = value->shape;
    while (trimmed.size() > shape.size() && trimmed.front() == 1) {
        trimmed.erase(trimmed.begin());
    }
    return graph::broadcast(graph::reshape(std::move(value), std::move(trimmed)), shape);
}

NodePtr convert(NodePtr node, DType type) {
    if (!is_float(node->type) || !is_integer(type)) {
        return graph::cast(std::move(node), type);
    }
    if (type == DType::uint64) {
        return truncate_to_uint64(node);
    }
    const bool is_wide = type == DType::int64 || type == DType::uint32;
    return graph::cast(truncate_to_signed(node, is_wide ? DType::int64 : DType::int32), type);
}

Array::Array(NodePtr real, NodePtr imaginary) : dtype_(real->type) {
    if (imaginary) {
        const Shape shape = graph::broadcast_shapes(real->shape, imaginary->shape);
        real = graph::broadcast(std::move(real), shape);
        imaginary_ = std::make_shared<Storage>(graph::broadcast(std::move(imaginary), shape));
        dtype_ = dtype_ == DType::float32 ? DType::complex64 : DType::complex128;
    }
    check_rank(real->shape);
    note_use(*real);
    layout_ = graph::Layout::c_order(real->shape);
    real_ = std::make_shared<Storage>(std::move(real));
}

Array Array::or_scalar(NodePtr real, NodePtr imaginary) {
    if (!imaginary && real->kind == graph::Kind::constant && real->shape.empty()) {
        return {real->type, real->value};
    }
    Array array(std::move(real), std::move(imaginary));
    array.is_scalar_ = array.rank() == 0;
    return array;
}

Array Array::from_interleaved(const NodePtr& pairs) {
    const auto whole = graph::Layout::c_order(pairs->shape);
    const int last = whole.rank() - 1;
    return Array(graph::view(pairs, whole.at(last, 0)), graph::view(pairs, whole.at(last, 1)));
}

NodePtr Array::shift_node() const {
    const bool is_zero = !shift_.varies() && std::get<std::int64_t>(shift_.read()) == 0;
    NodePtr known = is_zero ? nullptr : shift_.node(DType::int64);
    if (!device_shift_) {
        return known;
    }
    return known ? graph::apply(GANTRY_OP_ADD, device_shift_->read(), std::move(known))
                 : device_shift_->read();
}

void Array::make_storage() const { real_ = std::make_shared<Storage>(read()); }

void Array::forget_value() {
    if (known_) {
        make_storage();
        known_.reset();
    }
}

NodePtr Array::read() const {
    NodePtr values = known_ ? graph::constant_bits(dtype_, *known_)
                            : graph::view(real_->read(), layout_, shift_node());
    note_use(*values);
    return values;
}

NodePtr Array::read_imaginary() const {
    return imaginary_ ? graph::view(imaginary_->read(), layout_, shift_node())
                      : graph::integer_constant(dtype_, 0, shape());
}

NodePtr Array::read_interleaved() const {
    return imaginary_ ? graph::stack({read(), read_imaginary()}, rank()) : read();
}

Array Array::viewed(graph::Layout layout) const {
    check_rank(layout.shape);
    Array result = is_scalar_ ? Array(read(), imaginary_ ? read_imaginary() : nullptr) : *this;
    result.layout_ = std::move(layout);
    return result;
}

Array Array::shifted(const Scalar& elements) const {
    Array result = *this;
    result.shift_ = advance(shift_, elements);
    if (!result.shift_.varies()) {
        result.layout_.offset += std::get<std::int64_t>(result.shift_.read());
        result.shift_ = Scalar(std::int64_t{0});
    }
    return result;
}

Array Array::shifted(NodePtr elements) const {
    Array result = *this;
    result.device_shift_ = std::make_shared<Storage>(
        device_shift_ ? graph::apply(GANTRY_OP_ADD, device_shift_->read(), std::move(elements))
                      : std::move(elements));
    return result;
}

Array Array::read_only() const {
    Array result = *this;
    result.writable_ = false;
    return result;
}

Array Array::real_part() const {
    Array result = *this;
    result.imaginary_ = nullptr;
    result.dtype_ = real_type(dtype_);
    return result;
}

Array Array::imaginary_part() const {
    if (!imaginary_) {
        return is_scalar_ ? or_scalar(read_imaginary()) : Array(read_imaginary()).read_only();
    }
    Array result = real_part();
    result.real_ = imaginary_;
    return result;
}

Array Array::as_scalar() const {
    return or_scalar(read(), imaginary_ ? read_imaginary() : nullptr);
}

Array Array::as_scalar_in_place() const {
    Array result = *this;
    result.is_scalar_ = true;
    return result;
}

Array Array::copy() const { return converted(dtype_); }

Array Array::converted(DType dtype) const {
    const DType part = real_type(dtype);
    NodePtr real = convert(read(), part);
    if (imaginary_ && dtype == DType::boolean) {
        real = graph::apply(GANTRY_OP_OR, std::move(real), convert(read_imaginary(), part));
    }
    NodePtr imaginary = is_complex(dtype) ? convert(read_imaginary(), part) : nullptr;
    return is_scalar_ ? or_scalar(std::move(real), std::move(imaginary))
                      : Array(std::move(real), std::move(imaginary));
}

void Array::require_writable() const {
    if (is_scalar_) {
        refuse("a NumPy scalar cannot be changed; make an array of it with np.array");
    }
    if (!writable_) {
        refuse("this array is read-only; change a .copy() of it instead");
    }
}

void Array::assign(const Array& source) const {
    require_writable();
    // Both parts are read before either is written, in case the source overlaps this array.
    const Array value = source.converted(dtype_);
    write_part(*real_, fit_to(value.read(), shape()));
    if (imaginary_) {
        write_part(*imaginary_, fit_to(value.read_imaginary(), shape()));
    }
}

void Array::write_part(Storage& storage, NodePtr value) const {
    note_use(*value);
    const std::int64_t last_old_node = graph::stamp().next_serial;
    NodePtr updated = graph::update(storage.read(), layout_, std::move(value), shift_node());
    if (session().fuses() && updated->serial > last_old_node) {
        updated = graph::widened_if_overlapping(std::move(updated));
    }
    storage.write(std::move(updated));
}

}  // namespace gantry::lang
