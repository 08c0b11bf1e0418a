#pragma once

#include "lang/values/scalar.hpp"
#include "lang/values/storage.hpp"

namespace gantry::lang {

// A NumPy array or NumPy scalar: a window into storage that other arrays may share. A complex
// array has one storage for each part, with the same window.
class Array {
public:
    // A new array with these values. It is complex if `imaginary` is given. Refuses more than
    // max_dimensions.
    explicit Array(graph::NodePtr real, graph::NodePtr imaginary = nullptr);
    // A NumPy scalar of a real type.
    Array(DType dtype, gantry_scalar value) : dtype_(dtype), is_scalar_(true), known_(value) {}
    // The same as the first, but a NumPy scalar if it has no dimensions, as most functions return.
    static Array or_scalar(graph::NodePtr real, graph::NodePtr imaginary = nullptr);
    // From a node whose last axis holds the two parts.
    static Array from_interleaved(const graph::NodePtr& pairs);

    [[nodiscard]] DType dtype() const { return dtype_; }
    [[nodiscard]] const Shape& shape() const { return layout_.shape; }
    [[nodiscard]] int rank() const { return layout_.rank(); }
    [[nodiscard]] std::int64_t size() const { return element_count(shape()); }
    [[nodiscard]] const graph::Layout& layout() const { return layout_; }
    // A NumPy scalar, such as np.float32(1), which never changes and aliases nothing.
    [[nodiscard]] bool is_scalar() const { return is_scalar_; }
    // The value of a real NumPy scalar, if the host has it.
    [[nodiscard]] const std::optional<gantry_scalar>& known() const { return known_; }
    // Makes a known scalar another one of the same type.
    void set_known(gantry_scalar value) {
        known_ = value;
        real_.reset();
    }

    // The present values; of a complex array, the real parts.
    [[nodiscard]] graph::NodePtr read() const;
    // Zeros, if the array is not complex.
    [[nodiscard]] graph::NodePtr read_imaginary() const;
    // A complex array with a last axis for the two parts; any other as `read` gives it.
    [[nodiscard]] graph::NodePtr read_interleaved() const;

    // Views that share its storage. `layout` is one derived from layout().
    [[nodiscard]] Array viewed(graph::Layout layout) const;
    // Moved by an integer number of elements, which may vary in a loop.
    [[nodiscard]] Array shifted(const Scalar& elements) const;
    // The same, by an int64 scalar that the device computes.
    [[nodiscard]] Array shifted(graph::NodePtr elements) const;
    [[nodiscard]] Array read_only() const;
    [[nodiscard]] Array real_part() const;
    [[nodiscard]] Array imaginary_part() const;

    [[nodiscard]] Array copy() const;
    // A copy of an array with no dimensions, as a NumPy scalar.
    [[nodiscard]] Array as_scalar() const;
    // The same without a copy, for an element that nothing will change.
    [[nodiscard]] Array as_scalar_in_place() const;
    // A copy as NumPy's astype makes it, for any pair of types. A NumPy scalar stays one.
    [[nodiscard]] Array converted(DType dtype) const;
    // As `self[...] = source`: converts, broadcasts, and refuses if the array is read-only.
    void assign(const Array& source) const;
    void require_writable() const;

    // For indexing and for folding loops.
    [[nodiscard]] const StoragePtr& storage() const {
        if (!real_) {
            make_storage();
        }
        return real_;
    }
    // Gives a known scalar storage of its own instead, so that a loop can carry it.
    void forget_value();
    [[nodiscard]] const StoragePtr& imaginary_storage() const { return imaginary_; }
    // What moves its window, as an int64 scalar; null if nothing does.
    [[nodiscard]] graph::NodePtr shift_node() const;
    [[nodiscard]] bool is_placed_by_device() const { return device_shift_ != nullptr; }
    // Whether it is the same in each step of a loop, and the host knows it.
    [[nodiscard]] bool has_fixed_position() const { return !shift_.varies() && !device_shift_; }
    // Of its first element in the storage, if that is fixed.
    [[nodiscard]] std::int64_t first_position() const {
        return layout_.offset + std::get<std::int64_t>(shift_.read());
    }
    [[nodiscard]] bool is_writable() const { return writable_; }

private:
    void make_storage() const;
    void write_part(Storage& storage, graph::NodePtr value) const;

    mutable StoragePtr real_;  // Made on demand for a known scalar.
    StoragePtr imaginary_;
    graph::Layout layout_;
    Scalar shift_{std::int64_t{0}};
    StoragePtr device_shift_;
    DType dtype_;
    bool is_scalar_ = false;
    bool writable_ = true;
    std::optional<gantry_scalar> known_;
};

// Broadcasts a value that is being assigned, which may also have extra leading axes of extent 1.
graph::NodePtr fit_to(graph::NodePtr value, const Shape& shape);

// As NumPy's astype between real types. A float that is out of an integer type's range gives what
// NumPy gives on x86-64, on every device.
graph::NodePtr convert(graph::NodePtr node, DType type);

}  // namespace gantry::lang
