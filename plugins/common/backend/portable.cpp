#include "backend/portable.hpp"

#include <algorithm>

#include "generator/dialect.hpp"

namespace gantry::backend {
namespace {

// With the generator's spellings, whose names for a thread and a block are unsigned.
constexpr std::string_view preamble = R"(
typedef $0 T;
#define THREADS $1
#define KERNEL $2
#define THREAD_ID ((int)THREAD)
#define BLOCK_ID ((i64)BLOCK)
)";

}  // namespace

PortableKernels::PortableKernels(gantry_device& device, gantry_type type,
                                 std::initializer_list<Define> defines, std::string_view source,
                                 std::initializer_list<const char*> entries, std::int64_t threads)
    : threads_(threads) {
    if (gantry_type_bytes(type) < 4) {
        throw Failure(GANTRY_INVALID, "the type must have 32 or 64 bits");
    }
    generator::require_type(device.target, type);
    const generator::Dialect dialect = generator::dialect_for(device.target, /*fast_math=*/true, 0);
    std::string text = generator::fill(preamble, generator::type_name(type), threads,
                                       generator::fill(dialect.header, threads, ""));
    for (const auto& [name, value] : defines) {
        text.append("#define ").append(name).append(" ").append(value).append("\n");
    }
    text += source;

    std::vector<generator::Entry> described;
    for (const char* name : entries) {
        described.push_back({name, threads});
    }
    functions_ = device.build(generator::prelude(dialect, text) + text, {}, described);
    for (const FunctionPtr& function : functions_) {
        if (function->max_threads() < threads) {
            throw Failure(GANTRY_UNSUPPORTED, "a kernel needs larger blocks than the device runs");
        }
    }
}

void PortableKernels::launch(std::size_t entry, std::int64_t blocks,
                             std::initializer_list<Argument> arguments) const {
    functions_[entry]->launch({blocks, 1, 1}, {threads_, 1, 1}, arguments);
}

std::int64_t block_size(const gantry_device& device, std::int64_t wanted) {
    return generator::power_of_two_down(std::min(wanted, device.target.max_threads));
}

}  // namespace gantry::backend
