// Copies between ordinary host memory and the GPU.
#pragma once

#include <array>
#include <span>
#include <vector>

#include "api.hpp"

namespace gantry::cuda {

// The bus is several times faster than one thread's memcpy, and pinning a whole array costs more
// than copying it. So large copies go through a few small pinned buffers, a thread to each pair.
class Transfers {
public:
    Transfers(int device, cudaStream_t stream) : device_(device), stream_(stream) {}

    void write(std::byte* to_device, std::span<const std::byte> source);
    void read(const std::byte* from_device, std::span<std::byte> destination);

private:
    struct Lane {
        Owned<void*, cudaFreeHost> pinned;  // Two slots: one is filled while the other is sent.
        std::array<Event, 2> done;          // With the latest copy from or to each slot.

        [[nodiscard]] std::byte* slot(std::size_t chunk) const;
        void wait(std::size_t chunk) const;
    };

    static Lane make_lane();
    void send(const Lane& lane, std::byte* to_device, std::span<const std::byte> source) const;
    void fetch(const Lane& lane, const std::byte* from_device,
               std::span<std::byte> destination) const;
    // Calls `copy(lane, offset, bytes)` on a thread for each lane's share.
    template <typename Copy>
    void in_lanes(std::size_t bytes, const Copy& copy);

    int device_;
    cudaStream_t stream_;
    std::vector<Lane> lanes_;
};

}  // namespace gantry::cuda
