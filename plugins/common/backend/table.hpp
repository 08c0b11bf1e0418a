// The C edge of a GPU plugin: the ABI's tables over gantry_device.
#pragma once

#include "backend/device.hpp"

namespace gantry::backend {

// The whole table, from the three functions that have no device yet.
gantry_plugin plugin_table(decltype(gantry_plugin::bound_address) bound_address,
                           decltype(gantry_plugin::enumerate) enumerate,
                           decltype(gantry_plugin::open) open);

class Entered {
public:
    explicit Entered(gantry_device& device) : device_(device), previous_(device.enter()) {}
    Entered(const Entered&) = delete;
    Entered& operator=(const Entered&) = delete;
    ~Entered() { device_.leave(previous_); }

private:
    gantry_device& device_;
    void* previous_;
};

// Runs the body of an ABI function. Once the device is lost, it repeats that error instead.
template <typename Body>
gantry_status on_device(gantry_device* device, gantry_error* error, const Body& body) noexcept {
    return plugin::guarded(error, [&] {
        if (const std::scoped_lock lock(device->mutex); device->lost) {
            throw Failure(*device->lost);
        }
        try {
            const Entered entered(*device);
            body();
        } catch (const Failure& failure) {
            const std::scoped_lock lock(device->mutex);
            if (failure.status() == GANTRY_DEVICE_LOST && !device->lost) {
                device->lost = failure;
            }
            throw;
        }
    });
}

// An extension's `prepare`, from a function of the device and a request that makes a program.
template <typename Request, ProgramPtr (*Make)(gantry_device&, const Request&)>
gantry_status GANTRY_CALL prepare(gantry_device* device, const Request* request,
                                  gantry_program** program, gantry_program_info* info,
                                  gantry_error* error) {
    return on_device(device, error, [&] {
        ProgramPtr made = Make(*device, *request);
        info->workspace_bytes = made->workspace_bytes;
        info->repeats = made->repeats;
        *program = made.release();
    });
}

// The host's disk cache. An entry that is missing reads as empty.
std::string read_cache(const gantry_host& host, const std::string& key);
void write_cache(const gantry_host& host, const std::string& key, const std::string& value);

}  // namespace gantry::backend
