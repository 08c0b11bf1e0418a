// Runs what the generator writes.
#include <algorithm>

#include "backend/programs.hpp"

namespace gantry::backend {
namespace {

const gantry_buffer* counters_of(gantry_device& device) {
    const std::scoped_lock lock(device.mutex);
    if (!device.counters) {
        BufferPtr counters = device.allocate(generator::counter_bytes);
        device.write(*counters, 0, std::vector<std::byte>(generator::counter_bytes));
        device.counters = std::move(counters);
    }
    return device.counters.get();
}

class GeneratedProgram final : public gantry_program {
public:
    GeneratedProgram(gantry_device& device, const gantry_kernel& kernel, generator::Program code,
                     std::vector<FunctionPtr> functions)
        : entries_(std::move(code.entries)),
          launches_(std::move(code.launches)),
          functions_(std::move(functions)),
          buffer_count_(kernel.buffer_count + (code.workspace_bytes > 0 ? 1 : 0)),
          counters_(code.uses_counters ? counters_of(device) : nullptr) {
        workspace_bytes = code.workspace_bytes;
        repeats = code.repeats;
    }

    void launch(gantry_buffer* const* buffers, const gantry_scalar* scalars) override {
        for (const generator::Launch& launch : launches_(scalars)) {
            arguments_.assign(buffers, buffers + buffer_count_);
            if (counters_ != nullptr) {
                arguments_.emplace_back(counters_);
            }
            for (const gantry_scalar& scalar : launch.scalars) {
                arguments_.emplace_back(scalar, sizeof scalar);
            }
            functions_[launch.entry]->launch({launch.blocks, 1, 1},
                                             {entries_[launch.entry].threads, 1, 1}, arguments_);
        }
    }

private:
    std::vector<generator::Entry> entries_;
    decltype(generator::Program::launches) launches_;
    std::vector<FunctionPtr> functions_;
    std::size_t buffer_count_;
    const gantry_buffer* counters_;
    std::vector<Argument> arguments_;
};

// The smallest limit among the functions that cannot run the block they were written for.
std::optional<std::int64_t> exceeded_limit(std::span<const generator::Entry> entries,
                                           std::span<const FunctionPtr> functions) {
    std::optional<std::int64_t> lowest;
    for (std::size_t i = 0; i < entries.size(); ++i) {
        if (const std::int64_t limit = functions[i]->max_threads(); limit < entries[i].threads) {
            lowest = std::min(limit, lowest.value_or(limit));
        }
    }
    return lowest;
}

}  // namespace

ProgramPtr compile_kernel(gantry_device& device, const gantry_kernel& kernel) {
    device.require_rounding(kernel.flags);
    generator::Target target = device.target;
    while (true) {
        generator::Program code = generator::generate(kernel, target);
        std::vector<FunctionPtr> functions = device.build(code.source, code.options, code.entries);
        const std::optional<std::int64_t> limit = exceeded_limit(code.entries, functions);
        if (!limit) {
            return std::make_unique<GeneratedProgram>(device, kernel, std::move(code),
                                                      std::move(functions));
        }
        if (*limit >= target.max_threads) {
            throw Failure(GANTRY_UNSUPPORTED, "a kernel needs larger blocks than the device runs");
        }
        target.max_threads = *limit;
    }
}

}  // namespace gantry::backend
