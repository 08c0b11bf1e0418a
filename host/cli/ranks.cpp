#include "cli/ranks.hpp"

#include <charconv>

#include "loader/os.hpp"

namespace gantry::cli {
namespace {

struct Launcher {
    const char* rank;
    const char* ranks;
    const char* local_rank;
};

// mpirun comes first because it often runs inside a Slurm job. A batch script sees SLURM_PROCID and
// SLURM_NTASKS too, but only srun sets SLURM_STEP_NUM_TASKS.
constexpr Launcher launchers[] = {
    {"OMPI_COMM_WORLD_RANK", "OMPI_COMM_WORLD_SIZE", "OMPI_COMM_WORLD_LOCAL_RANK"},
    {"PMI_RANK", "PMI_SIZE", "MPI_LOCALRANKID"},
    {"SLURM_PROCID", "SLURM_STEP_NUM_TASKS", "SLURM_LOCALID"}};

// -1 if it is not set to a number.
std::int64_t number_in(const char* variable) {
    const std::string value = os::environment(variable);
    std::int64_t number = -1;
    std::from_chars(value.data(), value.data() + value.size(), number);
    return number;
}

}  // namespace

std::optional<Rank> launched_rank() {
    for (const Launcher& launcher : launchers) {
        Rank found{number_in(launcher.rank), number_in(launcher.ranks),
                   number_in(launcher.local_rank)};
        if (found.rank >= 0 && found.rank < found.ranks) {
            // srun can set the PMI variables, but has its own for the local rank.
            if (found.local_rank < 0) {
                found.local_rank = std::max<std::int64_t>(number_in("SLURM_LOCALID"), 0);
            }
            return found.ranks > 1 ? std::optional(found) : std::nullopt;
        }
    }
    return std::nullopt;
}

}  // namespace gantry::cli
