#pragma once

#include "lang/values/element.hpp"

namespace gantry::lang {

// Follows integer indices into tuples, lists and arrays.
class Cursor {
public:
    Cursor() = default;
    explicit Cursor(const Value& value) : value_(&value) {}

    // Null once it is inside an array.
    [[nodiscard]] const Value* value() const { return axis_ == 0 ? value_ : nullptr; }
    [[nodiscard]] bool is_at_array() const { return value_->is<Array>(); }

    bool step(const Element& index);
    // These two count as uses of an array's elements, which may move it to the host.
    bool read(Element& element) const;
    [[nodiscard]] bool write(const Element& element) const;

private:
    // Null unless it is at an element of an array that is on the host.
    [[nodiscard]] const Array* array_on_host() const;

    const Value* value_ = nullptr;
    int axis_ = 0;
    std::int64_t distance_ = 0;  // From the array's first element.
};

inline bool Cursor::step(const Element& index) {
    const std::int64_t given = index.real.i;
    const bool is_position = is_signed(index.dtype) || (is_unsigned(index.dtype) && given >= 0);
    const auto* array = value_->as<Array>();
    const Values* items = array == nullptr ? value_->items() : nullptr;
    if (!is_position || (array != nullptr ? axis_ == array->rank() : items == nullptr)) {
        return false;
    }
    const std::int64_t length = array != nullptr ? array->shape()[axis_] : std::ssize(*items);
    const std::int64_t position = given < 0 ? given + length : given;
    if (position < 0 || position >= length) {
        return false;
    }
    if (array != nullptr) {
        distance_ += position * array->layout().strides[axis_++];
    } else {
        value_ = &(*items)[position];
    }
    return true;
}

inline const Array* Cursor::array_on_host() const {
    const Array& array = *value_->as<Array>();
    if (axis_ != array.rank() || !array.has_fixed_position()) {
        return nullptr;
    }
    const bool has_real = array.storage()->use_element_on_host();
    const StoragePtr& imaginary = array.imaginary_storage();
    return (!imaginary || imaginary->use_element_on_host()) && has_real ? &array : nullptr;
}

inline bool Cursor::read(Element& element) const {
    if (axis_ == 0) {
        return find_element(*value_, element);
    }
    const Array* array = array_on_host();
    if (array == nullptr) {
        return false;
    }
    const std::int64_t position = array->first_position() + distance_;
    const StoragePtr& imaginary = array->imaginary_storage();
    element.set_numpy(array->dtype(), array->storage()->host_element(position),
                      imaginary ? imaginary->host_element(position) : gantry_scalar{});
    return true;
}

inline bool Cursor::write(const Element& element) const {
    const Array* array =
        axis_ > 0 && value_->as<Array>()->is_writable() ? array_on_host() : nullptr;
    if (array == nullptr) {
        return false;
    }
    if (element.dtype != array->dtype()) {
        Element converted = element;
        return convert_element(converted, array->dtype()) && write(converted);
    }
    const std::int64_t position = array->first_position() + distance_;
    array->storage()->set_host_element(position, element.real);
    if (const StoragePtr& imaginary = array->imaginary_storage()) {
        imaginary->set_host_element(position, element.imaginary);
    }
    return true;
}

}  // namespace gantry::lang
