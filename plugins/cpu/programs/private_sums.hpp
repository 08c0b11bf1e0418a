#pragma once

#include "core/kernel.hpp"
#include "core/program.hpp"

namespace gantry::cpu {

// Stands in for atomic sums. Each task but the first adds into zeroed copies of the buffers, and
// the copies are added up in order. That is quicker than atomics, and it repeats bit for bit.
class PrivateSums {
public:
    explicit PrivateSums(const Kernel& kernel);

    [[nodiscard]] bool empty() const { return targets_.empty(); }

    // The most tasks that are worth their copies.
    std::int64_t prepare(const Launch& launch, std::int64_t points);
    // The buffers for a task to use.
    std::byte* const* begin_task(std::int64_t task);
    void gather(const Launch& launch, std::int64_t tasks) const;

private:
    struct Target {
        std::size_t buffer;
        gantry_type type;
        std::int64_t bytes = 0;
    };

    std::vector<Target> targets_;
    std::size_t buffer_count_;
    bool can_copy_ = true;  // Unless a target is also used in another way.
    std::vector<std::vector<std::byte*>> buffers_of_task_;
};

}  // namespace gantry::cpu
