#include "lang/values/conversion.hpp"

#include <algorithm>
#include <deque>

#include "gantry/evaluate.h"
#include "graph/build.hpp"
#include "lang/values/cursor.hpp"
#include "lang/values/session.hpp"
#include "lang/values/tape.hpp"

namespace gantry::lang {
namespace {

DType signed_of_size(std::int64_t bytes) {
    switch (bytes) {
        case 2: return DType::int16;
        case 4: return DType::int32;
        case 8: return DType::int64;
        default: return DType::float64;
    }
}

Scalar storable(const Scalar& number, DType dtype) {
    if (number.kind() == NumberKind::complex && !is_complex(dtype)) {
        refuse("a complex number cannot be stored as ", dtype,
               "; take its .real, or make the array complex");
    }
    return number;
}

// The leaves of nested sequences, which must outlive it, and the shape that they make.
class Nest {
public:
    explicit Nest(const Value& value) { walk(value, 0); }

    [[nodiscard]] DType natural_dtype() const {
        std::optional<DType> dtype;
        for (const Value& leaf : leaves_) {
            const auto* array = leaf.as<Array>();
            const DType own = array != nullptr ? array->dtype() : default_dtype(*leaf.as<Scalar>());
            dtype = dtype ? promote(*dtype, own) : own;
        }
        return dtype.value_or(DType::float64);
    }

    [[nodiscard]] Array to_array(DType dtype) const {
        if (std::optional<Array> array = from_elements(dtype)) {
            return *array;
        }
        return Array(from_arrays(dtype, false),
                     is_complex(dtype) ? from_arrays(dtype, true) : nullptr);
    }

private:
    void walk(const Value& value, std::size_t depth) {
        if (value.items() != nullptr || value.is<Range>()) {
            const Values* items =
                value.is<Range>() ? &unpacked_.emplace_back(unpack(value)) : value.items();
            expect_extent(depth, std::ssize(*items));
            for (const Value& item : *items) {
                walk(item, depth + 1);
            }
            return;
        }
        if (const auto* array = value.as<Array>()) {
            for (const std::int64_t extent : array->shape()) {
                expect_extent(depth++, extent);
            }
        } else if (!value.is<Scalar>()) {
            refuse("an array holds only numbers, not ", value.description());
        }
        if (depth != shape_.size()) {
            refuse_ragged();
        }
        leaves_.emplace_back(value);
    }

    void expect_extent(std::size_t depth, std::int64_t extent) {
        if (depth >= max_dimensions) {
            refuse("an array has at most ", max_dimensions, " dimensions");
        }
        if (depth == shape_.size() && leaves_.empty()) {
            shape_.push_back(extent);
        } else if (depth == shape_.size() || shape_[depth] != extent) {
            refuse_ragged();
        }
    }

    [[noreturn]] static void refuse_ragged() {
        refuse("these items differ in shape, so they do not make an array");
    }

    [[nodiscard]] std::optional<Array> from_elements(DType dtype) const {
        const auto is_element = [](const Value& leaf) {
            return leaf.is<Scalar>() || leaf.as<Array>()->is_scalar();
        };
        if (!std::ranges::all_of(leaves_, is_element)) {
            return std::nullopt;
        }
        session().expect_scalars(leaves_.size());
        const DType type = real_type(dtype);
        const HostArray real = HostArray::allocate(type, shape_);
        const HostArray imaginary =
            HostArray::allocate(type, is_complex(dtype) ? shape_ : Shape{0});
        Element element;
        for (std::int64_t position = 0; position < std::ssize(leaves_); ++position) {
            if (!find_element(leaves_[position], element) || !convert_element(element, dtype)) {
                return std::nullopt;
            }
            gantry_store(abi_type(type), real.data.get(), position, element.real);
            if (is_complex(dtype)) {
                gantry_store(abi_type(type), imaginary.data.get(), position, element.imaginary);
            }
        }
        return Array(graph::from_host(real),
                     is_complex(dtype) ? graph::from_host(imaginary) : nullptr);
    }

    [[nodiscard]] graph::NodePtr from_arrays(DType dtype, bool imaginary) const {
        graph::Nodes parts;
        for (const Value& leaf : leaves_) {
            const Array array = lang::to_array(leaf, dtype);
            parts.push_back(imaginary ? array.read_imaginary() : array.read());
        }
        const auto is_like_the_first = [&](const graph::NodePtr& part) {
            return part->shape == parts.front()->shape;
        };
        if (std::ranges::all_of(parts, is_like_the_first)) {
            return graph::reshape(graph::stack(std::move(parts), 0), shape_);
        }
        for (graph::NodePtr& part : parts) {
            part = graph::reshape(part, {part->size});
        }
        return graph::reshape(graph::concatenate(parts, 0), shape_);
    }

    std::deque<Values> unpacked_;
    std::vector<std::reference_wrapper<const Value>> leaves_;
    Shape shape_;
};

Number as_int64(const Number& number, const Number& /*unused*/) {
    return to_element(number, DType::int64).i;
}

Number is_nonzero(const Number& number, const Number& /*unused*/) {
    return std::visit([](auto value) { return value != decltype(value){}; }, number);
}

}  // namespace

DType promote(DType a, DType b) {
    if (a > b) {
        std::swap(a, b);
    }
    if (a == b || a == DType::boolean) {
        return b;
    }
    if (is_complex(b)) {
        const bool is_single = promote(real_type(a), real_type(b)) == DType::float32;
        return is_single ? DType::complex64 : DType::complex128;
    }
    if (is_float(b)) {
        return byte_size(a) <= 2 ? b : DType::float64;
    }
    if (is_signed(a) == is_signed(b)) {
        return b;
    }
    return byte_size(a) > byte_size(b) ? a : signed_of_size(2 * byte_size(b));
}

DType default_dtype(const Scalar& scalar) {
    switch (scalar.kind()) {
        case NumberKind::boolean: return DType::boolean;
        case NumberKind::integer: return scalar.exceeds_int64() ? DType::uint64 : DType::int64;
        case NumberKind::real: return DType::float64;
        default: return DType::complex128;
    }
}

Array to_array(const Value& value, std::optional<DType> dtype) {
    if (const auto* array = value.as<Array>()) {
        return !dtype || *dtype == array->dtype() ? *array : array->converted(*dtype);
    }
    if (const auto* scalar = value.as<Scalar>()) {
        const DType type = dtype.value_or(default_dtype(*scalar));
        const DType part = real_type(type);
        return Array::or_scalar(storable(*scalar, type).node(part),
                                is_complex(type) ? scalar->imaginary_part().node(part) : nullptr);
    }
    if (value.items() == nullptr && !value.is<Range>()) {
        refuse("expected an array or a number, not ", value.description());
    }
    const Nest nest(value);
    return nest.to_array(dtype ? *dtype : nest.natural_dtype());
}

Scalar to_scalar(const Value& value) {
    if (const auto* scalar = value.as<Scalar>()) {
        return *scalar;
    }
    const auto* array = value.as<Array>();
    if (array == nullptr || array->size() != 1) {
        refuse("expected one number, not ", value.description());
    }
    const gantry_scalar real = array->known() ? *array->known() : session().element(array->read());
    return Scalar(number_from(
        array->dtype(), real,
        is_complex(array->dtype()) ? session().element(array->read_imaginary()) : real));
}

Scalar to_integer_scalar(const Value& value, std::string_view what) {
    const auto* scalar = value.as<Scalar>();
    const auto* array = value.as<Array>();
    if (scalar != nullptr ? scalar->kind() > NumberKind::integer
                          : array == nullptr || array->rank() != 0 || !is_integer(array->dtype())) {
        refuse(what, " must be an integer, not ", value.description(),
               scalar != nullptr || array != nullptr ? "; use int() or // to make one" : "");
    }
    if (scalar != nullptr && scalar->kind() == NumberKind::integer && !scalar->exceeds_int64()) {
        return *scalar;
    }
    return Scalar::compute(as_int64, to_scalar(value));
}

std::int64_t to_integer(const Value& value, std::string_view what) {
    return std::get<std::int64_t>(to_integer_scalar(value, what).read());
}

double to_real(const Value& value, std::string_view what) {
    const auto* array = value.as<Array>();
    const auto* scalar = value.as<Scalar>();
    if (scalar != nullptr ? scalar->kind() == NumberKind::complex
                          : array == nullptr || array->size() != 1 || is_complex(array->dtype())) {
        refuse(what, " must be a real number, not ", value.description());
    }
    return to_element(to_scalar(value).read(), DType::float64).f64;
}

bool truth(const Value& value) {
    if (const auto* array = value.as<Array>(); array != nullptr && array->size() != 1) {
        refuse(value.description(), " is neither true nor false; use np.any or np.all, ",
               "np.where to choose by element, or & and | in place of `and` and `or`");
    }
    if (value.is<Scalar>() || value.is<Array>()) {
        return std::get<bool>(Scalar::compute(is_nonzero, to_scalar(value)).read());
    }
    if (const auto* string = value.as<std::string>()) {
        return !string->empty();
    }
    if (value.items() != nullptr || value.is<Range>()) {
        return length_of(value) != 0;
    }
    return !value.is<None>();
}

HostArray to_host(const Array& array) {
    if (array.size() == 0) {
        return HostArray::allocate(array.dtype(), array.shape());
    }
    const graph::NodePtr node = array.read_interleaved();
    const DeviceArray computed{array.dtype(), array.shape(), session().buffer(node)};
    if (!session().backend().has_data()) {
        HostArray zeros = HostArray::allocate(array.dtype(), array.shape());
        std::ranges::fill(zeros.elements<std::byte>(), std::byte{});
        return zeros;
    }
    return session().backend().device().download(computed);
}

std::int64_t length_of(const Value& sequence) {
    if (const Values* items = sequence.items()) {
        return std::ssize(*items);
    }
    if (const auto* range = sequence.as<Range>()) {
        return range->length();
    }
    if (const auto* array = sequence.as<Array>(); array != nullptr && array->rank() > 0) {
        return array->shape().front();
    }
    if (const auto* object = sequence.as<ObjectPtr>()) {
        return (*object)->length();
    }
    refuse(sequence.description(), " has no items; use a list, a range or an array with an axis");
}

void begin_iteration(const Value& sequence) {
    if (const auto* object = sequence.as<ObjectPtr>()) {
        (*object)->begin_iteration();
    }
}

Value item_of(const Value& sequence, const Scalar& position) {
    if (const Values* items = sequence.items()) {
        return items->at(std::get<std::int64_t>(position.read()));
    }
    if (const auto* range = sequence.as<Range>()) {
        return advance(Scalar(range->start), position, range->step);
    }
    if (const auto* array = sequence.as<Array>()) {
        Cursor cursor(sequence);
        Element element;
        if (find_element(position, element) && cursor.step(element) && cursor.read(element)) {
            return value_of(element);
        }
        const graph::Layout& layout = array->layout();
        const Array row =
            array->viewed(layout.at(0, 0))
                .shifted(advance(Scalar(std::int64_t{0}), position, layout.strides[0]));
        return row.rank() == 0 ? row.as_scalar() : row;
    }
    return (*sequence.as<ObjectPtr>())->item(position);
}

Values unpack(const Value& sequence) {
    if (const Values* items = sequence.items()) {
        return *items;
    }
    begin_iteration(sequence);
    const std::int64_t length = length_of(sequence);
    require_short(static_cast<double>(length));
    Values items;
    for (std::int64_t position = 0; position < length; ++position) {
        items.push_back(item_of(sequence, Scalar(position)));
    }
    return items;
}

}  // namespace gantry::lang
