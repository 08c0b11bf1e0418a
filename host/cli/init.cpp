#include "base/path.hpp"
#include "cli/commands.hpp"

namespace gantry::cli {
namespace {

constexpr std::string_view starter_job = R"({
  "$schema": "./job.schema.json",
  "version": 1,
  "devices": ["gpu", "cpu"],
  "params": {"size": 256, "steps": 500, "alpha": 0.2},
  "inputs": {},
  "program": "program.py",
  "outputs": {
    "u": ["out/u.npy", {"file": "out/u.png", "colormap": "inferno"}],
    "peak": "-"
  }
}
)";

constexpr std::string_view starter_program =
    R"(# Heat spreads from a hot square. size, steps and alpha come from job.json.
import numpy as np

u = np.zeros((size, size), dtype=np.float32)
u[size * 3 // 8 : size * 5 // 8, size * 3 // 8 : size * 5 // 8] = 100

for t in range(steps):
    u[1:-1, 1:-1] += alpha * (
        u[2:, 1:-1] + u[:-2, 1:-1] + u[1:-1, 2:] + u[1:-1, :-2] - 4 * u[1:-1, 1:-1]
    )

peak = np.max(u)
)";

}  // namespace

int init_command(const CommandLine& line) {
    const std::filesystem::path folder = to_path(line.path);
    write_new_files({{folder / "job.json", std::string(starter_job)},
                     {folder / "program.py", std::string(starter_program)},
                     {folder / "job.schema.json", std::string(job_schema())}});
    print_note(
        text("wrote a job and its program; try `gantry run ", to_utf8(folder / "job.json"), '`'));
    return GANTRY_DONE;
}

}  // namespace gantry::cli
