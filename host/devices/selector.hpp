// Which devices a job may use.
#pragma once

#include <cstdint>
#include <map>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace gantry {

class JsonNode;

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

// A list such as "cuda:1,opencl:gpu,cpu", whose items may be JSON objects too. Bad input is refused
// with a message that starts with `place`, such as "--device".
std::vector<Selector> parse_selectors(std::string_view list, const std::string& place);
// A string or an object.
Selector selector_from_json(const JsonNode& node);

}  // namespace gantry
