#pragma once

#include <cstdint>
#include <optional>

namespace gantry::cli {

struct Rank {
    std::int64_t rank = 0;
    std::int64_t ranks = 1;
    std::int64_t local_rank = 0;  // Among the ranks on this machine.
};

// None unless mpirun or srun started this process along with others.
std::optional<Rank> launched_rank();

}  // namespace gantry::cli
