#pragma once

#include <cstddef>
#include <functional>

namespace gantry {

// Calls `task` with each number below `count`, on up to `threads` threads with this one among
// them. If tasks throw, so does this, with the exception of the lowest number.
void in_parallel(std::size_t count, std::size_t threads,
                 const std::function<void(std::size_t)>& task);

}  // namespace gantry
