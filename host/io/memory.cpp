#include "io/memory.hpp"

#include <atomic>

#include "base/error.hpp"
#include "io/system.hpp"

namespace gantry::io {
namespace {

std::atomic<std::int64_t> claimed_bytes = 0;

struct ClaimedArray {
    ClaimedArray(std::int64_t bytes, DType dtype, const Shape& shape)
        : claim(bytes), array(HostArray::allocate(dtype, shape)) {}

    MemoryClaim claim;
    HostArray array;
};

}  // namespace

MemoryClaim::MemoryClaim(std::int64_t bytes) : bytes_(bytes) {
    // Any process may have this much, and a small job need not wait to learn its limit.
    constexpr std::int64_t surely_usable = 16 << 20;
    std::int64_t held = claimed_bytes;
    do {
        if (held + bytes > surely_usable && held + bytes > usable_memory_bytes()) {
            throw std::bad_alloc();
        }
    } while (!claimed_bytes.compare_exchange_weak(held, held + bytes));
}

MemoryClaim::~MemoryClaim() { claimed_bytes -= bytes_; }

std::int64_t bytes_of(const std::string& name, DType dtype, const Shape& shape) {
    try {
        return element_count(shape) * byte_size(dtype);
    } catch (const Error& error) {
        refuse(name, ": ", error.what());
    }
}

HostArray allocate_for(const std::string& name, DType dtype, const Shape& shape) {
    const std::int64_t bytes = bytes_of(name, dtype, shape);
    try {
        const auto owner = std::make_shared<ClaimedArray>(bytes, dtype, shape);
        prefer_large_pages(owner->array.elements<std::byte>());
        return {dtype, shape, {owner, owner->array.data.get()}};
    } catch (const std::bad_alloc&) {
        const std::int64_t held = claimed_bytes;
        refuse(name, ": its ", dtype, " array of shape ", shape_text(shape), " takes ", bytes,
               " bytes, which is more memory than there is",
               held > 0 ? text(" beside the ", held, " already read") : "", "; split it");
    }
}

}  // namespace gantry::io
