#pragma once

#include "run/files.hpp"
#include "runtime/vector_kernel.hpp"

namespace gantry {

// An open device, and the program as it has been compiled for that device so far.
class Seat {
public:
    Seat(const Setup& setup, Match match);

    [[nodiscard]] const Match& match() const { return match_; }
    [[nodiscard]] Device& device() const { return *device_; }

    // With the item's params, and with what it has compiled for earlier items.
    Execution& execution(const Item& item);
    // Null before the first run.
    [[nodiscard]] const Execution* last_execution() const { return execution_.get(); }
    // For when the set of inputs or outputs has changed.
    void forget_program() { execution_.reset(); }

    HostArray download(const DeviceArray& array);
    // Within the device. Does not wait.
    void copy(const DeviceArray& array, const Buffer& destination);

    // For each of the execution's kernels, its time in the latest profiled run.
    std::vector<double> kernel_ms;

private:
    const Setup& setup_;
    Match match_;
    std::unique_ptr<Device> device_;
    std::map<std::pair<DType, std::int64_t>, VectorKernel> copiers_;
    std::unique_ptr<Execution> execution_;
    std::map<std::string, lang::Param> params_;
};

// An item's outputs, which live on a device that they keep open.
struct Results {
    std::shared_ptr<Seat> seat;
    DeviceArrays on_device;
    HostArrays on_host;  // Those that have been downloaded.

    // Arrays must go before their device does, which plain assignment would not see to.
    Results() = default;
    Results(Results&&) = default;
    Results& operator=(Results&&) = delete;
};

}  // namespace gantry
