#include "runtime/device.hpp"

#include <algorithm>
#include <bit>

#include "gantry/ext/interop.h"

namespace gantry {
namespace {

constexpr std::int64_t small_buffer_bytes = 1 << 20;
// Idle memory up to this size is kept even while the device's use is growing.
constexpr std::int64_t pool_slack_bytes = 16 << 20;

Fault fault_of(gantry_status status) {
    switch (status) {
        case GANTRY_UNSUPPORTED:
        case GANTRY_OUT_OF_MEMORY:
        case GANTRY_COMPILE_FAILED:
        case GANTRY_UNAVAILABLE: return Fault::device_unfit;
        default: return Fault::device_crashed;
    }
}

// Rounds up, so that arrays whose sizes keep changing still meet in the pool.
std::int64_t size_class(std::int64_t bytes) {
    if (bytes <= small_buffer_bytes) {
        return std::bit_ceil<std::uint64_t>(std::max<std::int64_t>(bytes, 256));
    }
    const std::int64_t step = std::bit_floor<std::uint64_t>(bytes) / 256;
    return (bytes + step - 1) / step * step;
}

}  // namespace

DeviceError::DeviceError(gantry_status status, const std::string& message)
    : Error(fault_of(status), message), status_(status) {}

Device::Device(const gantry_plugin& plugin, gantry_device* handle, DeviceTraits traits,
               std::shared_ptr<const void> keep_alive)
    : keep_alive_(std::move(keep_alive)),
      plugin_(plugin),
      handle_(handle),
      traits_(std::move(traits)) {}

Device::~Device() {
    trim_pool(0);
    plugin_.close(handle_);
}

BufferPtr Device::allocate(std::int64_t bytes) {
    const auto largest =
        static_cast<std::int64_t>(std::min<std::uint64_t>(traits_.max_buffer_bytes, INT64_MAX));
    if (bytes > largest) {
        fail(Fault::device_unfit, "an array needs ", bytes, " bytes, and the largest buffer on ",
             traits_.id, " is ", largest, " bytes");
    }
    std::int64_t capacity = std::min(size_class(bytes), largest);
    gantry_buffer* handle = nullptr;
    // The latest one returned is the likeliest to be in a cache.
    if (const auto [first, last] = pool_.equal_range(capacity); first != last) {
        const auto idle = std::prev(last);
        handle = idle->second;
        pooled_bytes_ -= capacity;
        pool_.erase(idle);
    } else {
        handle = allocate_fresh(capacity);
    }
    return {new Buffer{handle, bytes}, [this, capacity](Buffer* buffer) {
                pool_.emplace(capacity, buffer->handle);
                pooled_bytes_ += capacity;
                delete buffer;
            }};
}

gantry_buffer* Device::allocate_fresh(std::int64_t bytes) {
    // Idle buffers are given up rather than let the peak grow. But a size that is wanted again
    // after that belongs to work that repeats, which would free and allocate in every round.
    const std::int64_t in_use = taken_bytes_ - pooled_bytes_;
    const bool has_room =
        static_cast<std::uint64_t>(taken_bytes_ + bytes) <= traits_.memory_bytes / 2;
    if (std::ranges::count(trimmed_sizes_, bytes) == 0 || !has_room) {
        trim_pool(std::max(pool_slack_bytes, peak_bytes_ - in_use - bytes));
    }
    if (static_cast<std::uint64_t>(in_use + bytes) > traits_.memory_bytes) {
        fail(Fault::device_unfit, "the job needs ", in_use + bytes, " bytes or more, and ",
             traits_.id, " has ", traits_.memory_bytes, " bytes");
    }
    gantry_buffer* handle = nullptr;
    try {
        call_plugin(plugin_.allocate, handle_, bytes, &handle);
    } catch (const DeviceError& error) {
        if (error.status() != GANTRY_OUT_OF_MEMORY || pool_.empty()) {
            throw;
        }
        trim_pool(0);
        call_plugin(plugin_.allocate, handle_, bytes, &handle);
    }
    note_taken(bytes);
    return handle;
}

void Device::trim_pool(std::int64_t kept_bytes) {
    while (pooled_bytes_ > kept_bytes) {
        const auto largest = std::prev(pool_.end());
        plugin_.release(handle_, largest->second);
        pooled_bytes_ -= largest->first;
        taken_bytes_ -= largest->first;
        if (std::ranges::count(trimmed_sizes_, largest->first) == 0) {
            trimmed_sizes_.push_back(largest->first);
        }
        pool_.erase(largest);
    }
}

void Device::note_taken(std::int64_t bytes) {
    taken_bytes_ += bytes;
    peak_bytes_ = std::max(peak_bytes_, taken_bytes_);
}

BufferPtr Device::wrap(void* address, std::int64_t bytes, std::shared_ptr<const void> owner) {
    const auto* interop = extension<gantry_ext_interop>(GANTRY_EXT_INTEROP);
    if (interop == nullptr) {
        fail(Fault::device_unfit, traits_.id, " cannot use memory that it did not allocate");
    }
    gantry_buffer* handle = nullptr;
    call_plugin(interop->wrap, handle_, address, bytes, &handle);
    note_taken(bytes);
    return {new Buffer{handle, bytes}, [this, owner = std::move(owner)](Buffer* buffer) {
                plugin_.release(handle_, buffer->handle);
                taken_bytes_ -= buffer->bytes;
                delete buffer;
            }};
}

bool Device::shares_host_memory() const {
    return traits_.has(GANTRY_FEATURE_HOST_MEMORY) &&
           extension<gantry_ext_interop>(GANTRY_EXT_INTEROP) != nullptr;
}

DeviceArray Device::upload(HostArray array) {
    const std::int64_t bytes = array.bytes();
    std::byte* const elements = array.data.get();
    const bool aligned = reinterpret_cast<std::uintptr_t>(elements) % 16 == 0;
    if (bytes > small_buffer_bytes && aligned && array.data.use_count() == 1 &&
        shares_host_memory()) {
        return {array.dtype, std::move(array.shape), wrap(elements, bytes, std::move(array.data))};
    }
    BufferPtr buffer = allocate(bytes);
    if (bytes > 0) {
        call_plugin(plugin_.write, handle_, buffer->handle, 0, elements, bytes);
    }
    return {array.dtype, std::move(array.shape), std::move(buffer)};
}

HostArray Device::download(const DeviceArray& array) {
    if (array.buffer->bytes > small_buffer_bytes && shares_host_memory()) {
        wait();
        void* address = extension<gantry_ext_interop>(GANTRY_EXT_INTEROP)
                            ->address(handle_, array.buffer->handle);
        return {array.dtype, array.shape, {array.buffer, static_cast<std::byte*>(address)}};
    }
    HostArray result = HostArray::allocate(array.dtype, array.shape);
    read(*array.buffer, 0, result.elements<std::byte>());
    return result;
}

void Device::read(const Buffer& buffer, std::int64_t offset, std::span<std::byte> destination) {
    if (!destination.empty()) {
        call_plugin(plugin_.read, handle_, buffer.handle, offset, destination.data(),
                    destination.size());
    }
}

void Device::wait() { call_plugin(plugin_.wait, handle_); }

}  // namespace gantry
