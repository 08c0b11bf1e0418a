// One GPU, opened.
#pragma once

#include "backend/device.hpp"
#include "compiler.hpp"
#include "transfer.hpp"

namespace gantry::cuda {

using backend::ProgramPtr;

// Each call leaves the thread with the context it had: the embedding program may use another GPU.
class Device final : public gantry_device {
public:
    static Device& of(gantry_device& device) { return static_cast<Device&>(device); }

    Device(const gantry_host& host, const Gpu& gpu);
    ~Device() override;

    void* enter() noexcept override;
    void leave(void* previous) noexcept override;

    backend::BufferPtr allocate(std::uint64_t bytes) override;
    backend::BufferPtr wrap(void* memory) override;
    void write(gantry_buffer& buffer, std::uint64_t offset,
               std::span<const std::byte> source) override;
    void read(gantry_buffer& buffer, std::uint64_t offset,
              std::span<std::byte> destination) override;
    void wait() override;
    void* native_stream() noexcept override;

    std::vector<backend::FunctionPtr> build(const std::string& source,
                                            const std::vector<std::string>& options,
                                            std::span<const generator::Entry> entries) override;
    backend::FunctionPtr build(const gantry_source& source) override;
    [[nodiscard]] const void* extension(std::string_view name) const override;

    // Where work goes: to the GPU, or into the graph that is being captured.
    [[nodiscard]] cudaStream_t stream() const { return capture ? capture.get() : stream_.get(); }
    // Waits before something is destroyed that queued work may use. Errors show in later calls.
    void settle() const noexcept { cudaStreamSynchronize(stream_.get()); }

    const Driver driver;
    Stream capture;              // Set only while launches are being recorded.
    std::shared_ptr<void> blas;  // Made by the first matrix product.

private:
    Gpu gpu_;
    CUcontext context_ = nullptr;
    Stream stream_;
    std::optional<Transfers> transfers_;
};

}  // namespace gantry::cuda
