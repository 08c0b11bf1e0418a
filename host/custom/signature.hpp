// The "args" of a kernel, or of a plugin's function.
#pragma once

#include "base/dtype.hpp"
#include "base/json.hpp"

namespace gantry::custom {

struct Parameter {
    std::string name;
    DType dtype = DType::float32;
    bool is_array = false;
    bool is_written = false;
};

using Signature = std::vector<Parameter>;

// From a list of "name: type" and "name: in|out|inout type[]".
Signature parse_signature(const JsonNode& args);

bool is_identifier(std::string_view word);

}  // namespace gantry::custom
