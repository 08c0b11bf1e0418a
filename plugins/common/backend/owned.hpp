// A driver's handle that is released with its owner.
#pragma once

#include <memory>
#include <type_traits>

namespace gantry::backend {

template <auto Release>
struct Releaser {
    void operator()(auto handle) const { Release(handle); }
};

template <typename Handle, auto Release>
using Owned = std::unique_ptr<std::remove_pointer_t<Handle>, Releaser<Release>>;

}  // namespace gantry::backend
