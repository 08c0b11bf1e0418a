#include "base/shape.hpp"

#include <algorithm>

#include "base/error.hpp"

namespace gantry {

std::int64_t element_count(const Shape& shape) {
    constexpr std::int64_t limit = std::int64_t{1} << 58;
    constexpr std::int64_t surely_safe = std::int64_t{1} << 29;
    std::int64_t count = 1;
    bool empty = false;
    for (const std::int64_t extent : shape) {
        if (extent < 0) {
            refuse("the shape ", shape_text(shape), " has a negative dimension");
        }
        if (std::max(count, extent) > surely_safe && extent > limit / count) {
            refuse("an array of shape ", shape_text(shape), " is too large for any device");
        }
        empty = empty || extent == 0;
        count *= std::max<std::int64_t>(extent, 1);
    }
    return empty ? 0 : count;
}

Strides c_order_strides(const Shape& shape) {
    Strides strides(shape.size());
    std::int64_t stride = 1;
    for (std::size_t axis = shape.size(); axis-- > 0;) {
        strides[axis] = stride;
        stride *= std::max<std::int64_t>(shape[axis], 1);
    }
    return strides;
}

std::string shape_text(const Shape& shape) {
    return text('(', joined(shape), shape.size() == 1 ? ",)" : ")");
}

}  // namespace gantry
