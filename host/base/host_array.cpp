#include "base/host_array.hpp"

#include <new>

namespace gantry {

HostArray HostArray::allocate(DType dtype, Shape shape) {
    static constexpr std::align_val_t alignment{64};
    HostArray array{dtype, std::move(shape), nullptr};
    array.data = {static_cast<std::byte*>(::operator new(array.bytes(), alignment)),
                  [](std::byte* data) { ::operator delete(data, alignment); }};
    return array;
}

}  // namespace gantry
