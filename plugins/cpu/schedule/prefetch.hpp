#pragma once

#include "schedule/schedule.hpp"

namespace gantry::cpu {

// The size of the array that a load or store passes over, at the typical extents.
double bytes_reached(const Kernel& kernel, const Instruction& access);

// The processor's own prefetching falls behind on arrays that are too large for the near caches.
// Gives Schedule::fetch_ahead, for a schedule with a vector axis.
std::vector<std::int32_t> choose_prefetches(const Kernel& kernel, const Schedule& schedule);

}  // namespace gantry::cpu
