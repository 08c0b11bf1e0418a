// The parts of a job that describe files.
#pragma once

#include "job/job.hpp"

namespace gantry {

std::filesystem::path parse_path(const JsonNode& node);

// A member of "inputs". It may leave out its file if a sweep supplies that.
io::ArraySource parse_input(const JsonNode& node, const std::filesystem::path& folder, bool swept);

// A member of "outputs" or of "frames".
Output parse_output(const JsonNode& node, bool is_frame);

}  // namespace gantry
