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
    const std::pair<std::filesystem::path, std::string_view> files[] = {
        {folder / "job.json", starter_job},
        {folder / "program.py", starter_program},
        {folder / "job.schema.json", job_schema()}};
    for (const auto& file : files) {
        if (exists(symlink_status(file.first))) {
            refuse(to_utf8(file.first), " exists already; name another folder");
        }
    }
    for (const auto& [path, contents] : files) {
        io::write_whole_file(path, contents);
    }
    print_note(text("wrote a job and its program; try `gantry run ", to_utf8(files[0].first), '`'));
    return GANTRY_DONE;
}

}  // namespace gantry::cli
