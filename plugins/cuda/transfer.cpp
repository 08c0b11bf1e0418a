#include "transfer.hpp"

#include <algorithm>
#include <cstring>
#include <future>
#include <thread>

namespace gantry::cuda {
namespace {

constexpr std::size_t slot_bytes = 1 << 20;
// Pinning a lane's slots takes about as long as a thread needs to copy this much.
constexpr std::size_t least_lane_bytes = 8 << 20;
constexpr unsigned most_lanes = 8;
constexpr std::size_t small_write_bytes = 64 << 10;

std::size_t chunk_count(std::size_t bytes) { return (bytes + slot_bytes - 1) / slot_bytes; }

template <typename Byte>
std::span<Byte> chunk_of(std::span<Byte> bytes, std::size_t chunk) {
    const std::size_t offset = chunk * slot_bytes;
    return bytes.subspan(offset, std::min(slot_bytes, bytes.size() - offset));
}

}  // namespace

std::byte* Transfers::Lane::slot(std::size_t chunk) const {
    return static_cast<std::byte*>(pinned.get()) + (chunk % 2 * slot_bytes);
}

void Transfers::Lane::wait(std::size_t chunk) const {
    check(cudaEventSynchronize(done[chunk % 2].get()), "wait for a copy");
}

Transfers::Lane Transfers::make_lane() {
    Lane lane;
    void* pinned = nullptr;
    check(cudaHostAlloc(&pinned, 2 * slot_bytes, cudaHostAllocDefault), "pin memory");
    lane.pinned.reset(pinned);
    for (Event& done : lane.done) {
        cudaEvent_t event = nullptr;
        check(cudaEventCreateWithFlags(&event, cudaEventDisableTiming), "create an event");
        done.reset(event);
    }
    return lane;
}

template <typename Copy>
void Transfers::in_lanes(std::size_t bytes, const Copy& copy) {
    const std::size_t count = std::min<std::size_t>(
        bytes / least_lane_bytes, std::clamp(std::thread::hardware_concurrency(), 1U, most_lanes));
    while (lanes_.size() < count) {
        lanes_.push_back(make_lane());
    }
    const auto copy_share = [&](std::size_t lane) {
        const auto start = [&](std::size_t i) {
            return std::min(bytes, chunk_count(bytes) * i / count * slot_bytes);
        };
        check(cudaSetDevice(device_), "select the GPU");
        copy(lanes_[lane], start(lane), start(lane + 1) - start(lane));
    };
    std::vector<std::future<void>> helpers;
    for (std::size_t lane = 1; lane < count; ++lane) {
        helpers.push_back(std::async(std::launch::async, copy_share, lane));
    }
    copy_share(0);
    for (std::future<void>& helper : helpers) {
        helper.get();
    }
}

void Transfers::send(const Lane& lane, std::byte* to_device,
                     std::span<const std::byte> source) const {
    for (std::size_t chunk = 0; chunk < chunk_count(source.size()); ++chunk) {
        const std::span<const std::byte> part = chunk_of(source, chunk);
        lane.wait(chunk);
        std::memcpy(lane.slot(chunk), part.data(), part.size());
        check(cudaMemcpyAsync(to_device + (chunk * slot_bytes), lane.slot(chunk), part.size(),
                              cudaMemcpyHostToDevice, stream_),
              "copy to the GPU");
        check(cudaEventRecord(lane.done[chunk % 2].get(), stream_), "copy to the GPU");
    }
}

void Transfers::fetch(const Lane& lane, const std::byte* from_device,
                      std::span<std::byte> destination) const {
    const std::size_t count = chunk_count(destination.size());
    for (std::size_t chunk = 0; chunk <= count; ++chunk) {
        if (chunk < count) {
            check(cudaMemcpyAsync(lane.slot(chunk), from_device + (chunk * slot_bytes),
                                  chunk_of(destination, chunk).size(), cudaMemcpyDeviceToHost,
                                  stream_),
                  "copy from the GPU");
            check(cudaEventRecord(lane.done[chunk % 2].get(), stream_), "copy from the GPU");
        }
        if (chunk > 0) {
            const std::span<std::byte> part = chunk_of(destination, chunk - 1);
            lane.wait(chunk - 1);
            std::memcpy(part.data(), lane.slot(chunk - 1), part.size());
        }
    }
}

void Transfers::write(std::byte* to_device, std::span<const std::byte> source) {
    const auto copy_from = [&](const std::byte* from) {
        check(cudaMemcpyAsync(to_device, from, source.size(), cudaMemcpyHostToDevice, stream_),
              "copy to the GPU");
    };
    if (source.size() <= small_write_bytes) {
        // CUDA is done with pageable memory on return, but the caller's may be pinned.
        copy_from(std::vector(source.begin(), source.end()).data());
    } else if (source.size() < 2 * least_lane_bytes) {
        copy_from(source.data());
        check(cudaStreamSynchronize(stream_), "copy to the GPU");
    } else {
        in_lanes(source.size(), [&](const Lane& lane, std::size_t offset, std::size_t bytes) {
            send(lane, to_device + offset, source.subspan(offset, bytes));
        });
    }
}

void Transfers::read(const std::byte* from_device, std::span<std::byte> destination) {
    if (destination.size() < 2 * least_lane_bytes) {
        check(cudaMemcpyAsync(destination.data(), from_device, destination.size(),
                              cudaMemcpyDeviceToHost, stream_),
              "copy from the GPU");
        check(cudaStreamSynchronize(stream_), "copy from the GPU");
    } else {
        in_lanes(destination.size(), [&](const Lane& lane, std::size_t offset, std::size_t bytes) {
            fetch(lane, from_device + offset, destination.subspan(offset, bytes));
        });
    }
}

}  // namespace gantry::cuda
