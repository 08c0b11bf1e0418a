// The arguments of a library function, by name.
#pragma once

#include "lang/values/conversion.hpp"

namespace gantry::lang::library {

// Written as in "a axis? * keepdims?": '?' marks an optional parameter, those after '*' are given
// by keyword only, and "..." takes any further positional arguments.
struct Signature {
    explicit Signature(std::string_view written);

    std::vector<std::string_view> names;
    std::size_t required = 0;
    std::size_t positional = 0;
    bool takes_rest = false;
};

class Call {
public:
    // Refuses arguments that the signature does not name.
    Call(std::string_view function, const Signature& signature, Arguments arguments);

    [[nodiscard]] std::string_view function() const { return function_; }
    // None, if it was not given.
    const Value& operator[](std::string_view name) const;
    const Value& operator[](int position) const { return (*this)[signature_.names[position]]; }
    [[nodiscard]] const Values& rest() const { return rest_; }
    [[nodiscard]] bool given(std::string_view name) const { return find(name) != nullptr; }
    // Given, and not as None.
    [[nodiscard]] bool has(std::string_view name) const { return !(*this)[name].is<None>(); }
    // For a parameter that has two names.
    [[nodiscard]] const Value& either(std::string_view name, std::string_view other) const;

    // As np.asarray: never a NumPy scalar, so that views of it can be handed out.
    [[nodiscard]] Array array(std::string_view name) const;
    [[nodiscard]] std::int64_t integer(std::string_view name, std::int64_t fallback = 0) const;
    [[nodiscard]] bool flag(std::string_view name, bool fallback = false) const;
    // One of these words; the first, if none was given.
    std::string_view choice(std::string_view name,
                            std::initializer_list<std::string_view> words) const;
    [[nodiscard]] std::optional<DType> dtype() const;
    // From 0 up to `rank`.
    [[nodiscard]] int axis(std::string_view name, int rank, int fallback = 0) const;

private:
    [[nodiscard]] const Value* find(std::string_view name) const;

    std::string_view function_;
    const Signature& signature_;
    std::vector<std::optional<Value>> values_;
    Values rest_;
};

Array to_ndarray(const Value& value);
// One integer, or a sequence of them.
std::vector<std::int64_t> to_integers(const Value& value, std::string_view what);
// Refuses negative extents.
Shape to_shape(const Value& value);
int checked_axis(std::int64_t axis, int rank);
// Refuses an axis that is named twice. None stands for all of them.
std::vector<int> to_axes(const Value& value, int rank);
// Whether it has a length, as a tuple, list, range or array with dimensions does.
bool is_sequence(const Value& value);

}  // namespace gantry::lang::library
