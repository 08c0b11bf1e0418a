// An open device: the plugin's C functions behind exceptions, with pooled memory.
#pragma once

#include <functional>
#include <map>
#include <memory>
#include <span>
#include <string>
#include <vector>

#include "base/error.hpp"
#include "base/host_array.hpp"
#include "gantry/plugin.h"

namespace gantry {

struct DeviceTraits {
    std::string id;  // Such as "cuda:0".
    std::uint64_t features = 0;
    std::uint64_t memory_bytes = 0;
    std::uint64_t max_buffer_bytes = 0;
    std::uint64_t max_arguments = 0;

    [[nodiscard]] bool has(std::uint64_t feature) const { return (features & feature) != 0; }
};

// A plugin's refusal or failure.
class DeviceError : public Error {
public:
    DeviceError(gantry_status status, const std::string& message);

    [[nodiscard]] gantry_status status() const { return status_; }

private:
    gantry_status status_;
};

// Calls `function(arguments..., gantry_error*)` and throws a DeviceError unless it succeeds.
template <typename Function, typename... Arguments>
void call_plugin(Function function, Arguments... arguments) {
    char message[8192];
    message[0] = 0;
    gantry_error error{message, sizeof message};
    if (const gantry_status status = function(arguments..., &error); status != GANTRY_OK) {
        message[sizeof message - 1] = 0;
        throw DeviceError(status, message);
    }
}

struct Buffer {
    gantry_buffer* handle = nullptr;
    std::int64_t bytes = 0;
};

// Must not outlive its Device. A run may overwrite a buffer that nobody else holds.
using BufferPtr = std::shared_ptr<Buffer>;

// C-ordered, with complex numbers as interleaved pairs.
struct DeviceArray {
    DType dtype = DType::float64;
    Shape shape;
    BufferPtr buffer;
};

class Device {
public:
    // Takes over `handle`. `keep_alive` holds whatever the plugin needs until it is closed.
    Device(const gantry_plugin& plugin, gantry_device* handle, DeviceTraits traits,
           std::shared_ptr<const void> keep_alive = nullptr);
    Device(const Device&) = delete;
    Device& operator=(const Device&) = delete;
    ~Device();

    [[nodiscard]] const DeviceTraits& traits() const { return traits_; }
    [[nodiscard]] const gantry_plugin& plugin() const { return plugin_; }
    [[nodiscard]] gantry_device* handle() const { return handle_; }

    template <typename Table>
    [[nodiscard]] const Table* extension(const char* name) const {
        return static_cast<const Table*>(plugin_.get_extension(handle_, name));
    }

    BufferPtr allocate(std::int64_t bytes);
    // A buffer over memory that is already on this device, which `owner` keeps alive.
    BufferPtr wrap(void* address, std::int64_t bytes, std::shared_ptr<const void> owner);

    // A device that works on host memory adopts the elements if nobody else holds them.
    DeviceArray upload(HostArray array);
    // On such a device the result shares the buffer, so it too must not outlive the Device.
    HostArray download(const DeviceArray& array);
    void read(const Buffer& buffer, std::int64_t offset, std::span<std::byte> destination);
    void wait();

    // The most memory that was taken from the device at one time.
    [[nodiscard]] std::int64_t peak_bytes() const { return peak_bytes_; }

private:
    gantry_buffer* allocate_fresh(std::int64_t bytes);
    void trim_pool(std::int64_t kept_bytes);
    void note_taken(std::int64_t bytes);
    [[nodiscard]] bool shares_host_memory() const;

    std::shared_ptr<const void> keep_alive_;
    gantry_plugin plugin_;
    gantry_device* handle_;
    DeviceTraits traits_;
    std::multimap<std::int64_t, gantry_buffer*> pool_;  // Idle buffers by size.
    std::vector<std::int64_t> trimmed_sizes_;
    std::int64_t pooled_bytes_ = 0;
    std::int64_t taken_bytes_ = 0;
    std::int64_t peak_bytes_ = 0;
};

}  // namespace gantry
