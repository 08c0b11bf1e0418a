// The randomness of a program that gives no seed.
#pragma once

#include <random>

#include "runtime/device.hpp"

namespace gantry::lang {

inline std::int64_t entropy() {
    // Opening one can take longer than a million draws.
    thread_local std::random_device source;
    return std::uniform_int_distribution<std::int64_t>()(source);
}

// One uint64 that the host does not keep, so that a replay can give its plan another.
inline BufferPtr entropy_on(Device& device) {
    const HostArray word = HostArray::allocate(DType::uint64, {});
    word.elements<std::int64_t>()[0] = entropy();
    return device.upload(word).buffer;
}

}  // namespace gantry::lang
