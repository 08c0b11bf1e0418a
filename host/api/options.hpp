#pragma once

#include "run/prepared_job.hpp"

namespace gantry {

// As gantry_set_option describes.
void set_option(PreparedJob& job, const std::string& name, const std::string& value);

}  // namespace gantry
