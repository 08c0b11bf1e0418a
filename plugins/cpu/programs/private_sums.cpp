#include "programs/private_sums.hpp"

#include <algorithm>
#include <cstring>

namespace gantry::cpu {
namespace {

constexpr std::int64_t most_tasks = 32;
constexpr std::int64_t most_copied_bytes = 16 << 20;

// A buffer may be longer than its array, so elements that got nothing are left alone.
template <typename Element>
void add_elements(std::byte* totals, const std::byte* amounts, std::int64_t bytes) {
    for (std::size_t at = 0; at < bytes / sizeof(Element); ++at) {
        if (const Element amount = reinterpret_cast<const Element*>(amounts)[at]; amount != 0) {
            reinterpret_cast<Element*>(totals)[at] += amount;
        }
    }
}

auto adder_for(gantry_type type) {
    if (gantry_type_is_float(type) != 0) {
        return type == GANTRY_FLOAT32 ? add_elements<float> : add_elements<double>;
    }
    return gantry_type_bytes(type) == 4 ? add_elements<std::uint32_t> : add_elements<std::uint64_t>;
}

}  // namespace

PrivateSums::PrivateSums(const Kernel& kernel) : buffer_count_(kernel.buffers.size()) {
    for (std::size_t buffer = 0; buffer < buffer_count_; ++buffer) {
        bool is_summed = false;
        bool is_used_otherwise = false;
        for (const Instruction& each : kernel.code) {
            if (is_access(each) && kernel.views[each.target].buffer == buffer) {
                (each.combine == GANTRY_COMBINE_SUM ? is_summed : is_used_otherwise) = true;
            }
        }
        if (is_summed) {
            targets_.push_back({buffer, kernel.buffers[buffer].type});
            can_copy_ = can_copy_ && !is_used_otherwise;
        }
    }
}

std::int64_t PrivateSums::prepare(const Launch& launch, std::int64_t points) {
    std::int64_t copy_bytes = 0;
    for (Target& target : targets_) {
        target.bytes = static_cast<std::int64_t>(launch.handles[target.buffer]->bytes);
        copy_bytes += round_up(target.bytes, cache_line_bytes);
    }
    const std::int64_t copies =
        can_copy_ ? std::min({most_tasks - 1, most_copied_bytes / copy_bytes, points / copy_bytes})
                  : 0;
    std::byte* next = launch.pool.shared_scratch(copies * copy_bytes);
    buffers_of_task_.assign(copies + 1, {launch.buffers, launch.buffers + buffer_count_});
    for (std::int64_t task = 1; task <= copies; ++task) {
        for (const Target& target : targets_) {
            buffers_of_task_[task][target.buffer] = next;
            next += round_up(target.bytes, cache_line_bytes);
        }
    }
    return copies + 1;
}

std::byte* const* PrivateSums::begin_task(std::int64_t task) {
    for (const Target& target : targets_) {
        if (task > 0) {
            std::memset(buffers_of_task_[task][target.buffer], 0, target.bytes);
        }
    }
    return buffers_of_task_[task].data();
}

void PrivateSums::gather(const Launch& launch, std::int64_t tasks) const {
    for (const Target& target : targets_) {
        for (std::int64_t task = 1; task < tasks; ++task) {
            adder_for(target.type)(launch.buffers[target.buffer],
                                   buffers_of_task_[task][target.buffer], target.bytes);
        }
    }
}

}  // namespace gantry::cpu
