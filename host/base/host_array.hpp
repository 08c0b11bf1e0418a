#pragma once

#include <cstddef>
#include <memory>
#include <span>

#include "base/dtype.hpp"
#include "base/shape.hpp"

namespace gantry {

// A C-ordered array in host memory, in native byte order. Copies share the elements.
struct HostArray {
    DType dtype = DType::float64;
    Shape shape;
    std::shared_ptr<std::byte> data;

    // With elements that are not initialised, aligned for any device.
    static HostArray allocate(DType dtype, Shape shape);

    [[nodiscard]] std::int64_t size() const { return element_count(shape); }
    [[nodiscard]] std::int64_t bytes() const { return size() * byte_size(dtype); }

    template <typename Element>
    [[nodiscard]] std::span<Element> elements() const {
        return {reinterpret_cast<Element*>(data.get()), bytes() / sizeof(Element)};
    }
};

}  // namespace gantry
