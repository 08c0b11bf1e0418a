// Tests of a device that need no second device: the ABI's rules, and the extensions.
#pragma once

#include "conformance/compare.hpp"
#include "runtime/program.hpp"

namespace gantry::conformance {

struct Check {
    std::string name;
    std::function<void(Device&)> run;  // Throws an Error that names the fault.
};

std::vector<Check> rule_checks();
// Of matmul, fft, sort and scan, against plain loops.
std::vector<Check> extension_checks();

Outcome outcome_of(const std::function<void()>& check);

// What the checks are written with.

using Bytes = std::vector<std::byte>;

template <typename... Pieces>
void require(bool holds, const Pieces&... fault) {
    if (!holds) {
        fail(Fault::check_failed, fault...);
    }
}

template <typename Table>
const Table& require_extension(const Device& device, const char* name) {
    const auto* table = device.extension<Table>(name);
    if (table == nullptr) {
        throw DeviceError(GANTRY_UNSUPPORTED, text("it has no ", name));
    }
    require(table->size >= sizeof(Table), "the table of ", name, " has the size ", table->size,
            ", not ", sizeof(Table), " or more");
    return *table;
}

// What lies round a buffer. All ones is a NaN, so a stray read of a guard shows in the results.
constexpr std::int64_t guard_bytes = 256;
constexpr std::byte guard_pattern{0xff};

// The elements, with a guard after them and `front_bytes` of one before them.
Bytes guarded(const Elements& elements, std::int64_t front_bytes = 0);

BufferPtr upload(Device& device, std::span<const std::byte> bytes);
Bytes download(Device& device, const Buffer& buffer);
std::vector<gantry_buffer*> handles_of(const std::vector<BufferPtr>& buffers);

// Adds a workspace of stale bytes if the program wants one, and checks the guard after it.
void launch(Device& device, const Program& program, std::vector<gantry_buffer*> buffers,
            const gantry_scalar* scalars = nullptr);

// Runs an extension's program, whose last buffer is its result. Fails if a guard changes, if a
// second run gives other bits, or, with `keeps_inputs`, if an input changes.
Elements run_twice(Device& device, const Program& program, const std::vector<Elements>& inputs,
                   gantry_type type, std::int64_t count, bool keeps_inputs = true);

}  // namespace gantry::conformance
