#pragma once

#include "lang/library/call.hpp"
#include "lang/library/term.hpp"

namespace gantry::lang::library {

// The axes that a reduction runs over.
class Axes {
public:
    Axes(const Shape& shape, const std::vector<int>& axes, bool keep);
    // From the arguments `axis` and `keepdims`.
    Axes(const Call& call, const Array& array);

    // How many elements make each result.
    [[nodiscard]] std::int64_t count() const { return count_; }
    // Of values that have the array's shape. The axes stay, with extent 1.
    [[nodiscard]] Parts reduce(gantry_combine combine, const Parts& values) const;
    // Drops those axes, unless they are to be kept.
    [[nodiscard]] Array finish(const Parts& reduced) const;

private:
    [[nodiscard]] Parts reduce_in_pairs(gantry_combine combine, Parts values) const;

    std::uint32_t bits_ = 0;
    std::int64_t count_ = 1;
    Shape result_shape_;
};

// With the elements that the argument `where` leaves out made to change nothing.
Parts masked(const Call& call, gantry_combine combine, const Parts& values);
// The same combining of two values that a reduction does. For bools, SUM is "or".
Parts combined(gantry_combine combine, const Parts& a, const Parts& b);
// The value that changes nothing when it is combined.
Term identity_of(gantry_combine combine, DType real_type);

}  // namespace gantry::lang::library
