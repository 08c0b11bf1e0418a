// Which devices a job may use.
#pragma once

#include <cstdint>
#include <map>
#include <nlohmann/json_fwd.hpp>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace gantry {

// An empty member matches anything.
struct Selector {
    std::string label;  // As the user wrote it, for messages.
    std::string plugin;
    std::optional<std::uint32_t> index;
    std::string type;  // "cpu", "gpu" or "accelerator".
    std::string name;  // Part of the device's name, in any case.
    std::string uuid;
    std::uint64_t min_memory = 0;
    std::map<std::string, std::string> options;
};

// Each refuses bad input with a message that starts with `place`, such as "--device".

// A list such as "cuda:1,opencl:gpu,cpu". Its items may be JSON objects too.
std::vector<Selector> parse_selectors(std::string_view list, const std::string& place);
// A string or an object.
Selector selector_from_json(const nlohmann::json& value, const std::string& place);

}  // namespace gantry
