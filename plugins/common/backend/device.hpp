// What a GPU plugin implements. The rest of this folder builds the ABI on top of it.
#pragma once

#include <array>
#include <memory>
#include <mutex>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "gantry/ext/source.h"
#include "gantry/plugin.hpp"
#include "generator/generate.hpp"
#include "generator/integers.hpp"

struct gantry_buffer {
    gantry_buffer() = default;
    gantry_buffer(const gantry_buffer&) = delete;
    gantry_buffer& operator=(const gantry_buffer&) = delete;
    virtual ~gantry_buffer() = default;

    void* memory = nullptr;  // A device pointer or a cl_mem.
};

struct gantry_program {
    gantry_program() = default;
    gantry_program(const gantry_program&) = delete;
    gantry_program& operator=(const gantry_program&) = delete;
    virtual ~gantry_program() = default;

    virtual void launch(gantry_buffer* const* buffers, const gantry_scalar* scalars) = 0;

    std::uint64_t workspace_bytes = 0;
    std::uint64_t repeats = 0;
};

namespace gantry::backend {

using generator::divide_up;
using plugin::Failure;
using BufferPtr = std::unique_ptr<gantry_buffer>;
using ProgramPtr = std::unique_ptr<gantry_program>;
using Grid = std::array<std::int64_t, 3>;

// Launches leave this many of a device's argument slots to workspaces and the schedules' scalars.
inline constexpr std::uint64_t reserved_arguments = 32;

// Refers to a value, which must outlive it.
struct Argument {
    Argument(const gantry_buffer* buffer) : value(&buffer->memory), bytes(sizeof(void*)) {}
    Argument(const std::int64_t& number) : value(&number), bytes(sizeof number) {}
    Argument(const gantry_scalar& scalar, std::size_t bytes) : value(&scalar), bytes(bytes) {}

    const void* value;
    std::size_t bytes;
};

// A compiled function, which keeps its module loaded.
class Function {
public:
    virtual ~Function() = default;

    // The largest block that its registers and shared memory allow.
    [[nodiscard]] virtual std::int64_t max_threads() const = 0;
    virtual void launch(const Grid& blocks, const Grid& threads,
                        std::span<const Argument> arguments) = 0;
};

using FunctionPtr = std::unique_ptr<Function>;

}  // namespace gantry::backend

// Members throw plugin::Failure, and are called between `enter` and `leave`.
struct gantry_device {
    explicit gantry_device(const gantry_host& host) : host(host) {}
    virtual ~gantry_device() = default;

    // Makes it the calling thread's device, and returns what `leave` needs to undo that.
    virtual void* enter() noexcept { return nullptr; }
    virtual void leave(void* /*previous*/) noexcept {}

    virtual gantry::backend::BufferPtr allocate(std::uint64_t bytes) = 0;
    virtual gantry::backend::BufferPtr wrap(void* memory) = 0;
    virtual void write(gantry_buffer& buffer, std::uint64_t offset,
                       std::span<const std::byte> source) = 0;
    virtual void read(gantry_buffer& buffer, std::uint64_t offset,
                      std::span<std::byte> destination) = 0;
    virtual void wait() = 0;
    // For code outside the plugin, which may then use it on this thread.
    virtual void* native_stream() noexcept = 0;

    // One function for each entry. Thread-safe.
    virtual std::vector<gantry::backend::FunctionPtr> build(
        const std::string& source, const std::vector<std::string>& options,
        std::span<const gantry::generator::Entry> entries) = 0;
    virtual gantry::backend::FunctionPtr build(const gantry_source& source) = 0;

    // The table of an extension that only this plugin has, or has a better one of.
    [[nodiscard]] virtual const void* extension(std::string_view /*name*/) const { return nullptr; }

    void require_rounding(std::uint32_t kernel_flags) const {
        if (!exact_math && (kernel_flags & GANTRY_KERNEL_FAST_MATH) == 0) {
            throw gantry::backend::Failure(
                GANTRY_UNSUPPORTED, R"(the device cannot round exactly; "math": "fast" allows it)");
        }
    }

    const gantry_host& host;
    gantry::generator::Target target;
    bool exact_math = true;

    std::mutex mutex;  // For the members below, which concurrent compilations reach.
    std::optional<gantry::backend::Failure> lost;
    gantry::backend::BufferPtr counters;
};
