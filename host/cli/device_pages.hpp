// The pages of `gantry devices` and `gantry doctor`, from the JSON that libgantry gives.
#pragma once

#include <string>

namespace gantry::cli {

std::string devices_page(const std::string& json);
std::string doctor_page(const std::string& json);

}  // namespace gantry::cli
