#include "devices/selector.hpp"

#include <charconv>
#include <iterator>
#include <utility>

#include "base/json.hpp"
#include "loader/manifest.hpp"
#include "loader/names.hpp"

namespace gantry {
namespace {

bool is_type(std::string_view word) {
    return word == "cpu" || word == "gpu" || word == "accelerator";
}

std::string_view trimmed(std::string_view words) {
    words.remove_prefix(std::min(words.find_first_not_of(" \t\r\n"), words.size()));
    return words.substr(0, words.find_last_not_of(" \t\r\n") + 1);
}

Selector parse_selector(std::string_view written, const std::string& place) {
    Selector selector{.label = std::string(trimmed(written))};
    const std::string& label = selector.label;
    const std::size_t colon = label.find(':');
    const std::string head = label.substr(0, colon);
    const std::string tail = colon == std::string::npos ? "" : label.substr(colon + 1);
    // "cpu" is a plugin's name before it is a type.
    const bool is_any_plugin = is_type(head) && head != "cpu";
    (is_any_plugin ? selector.type : selector.plugin) = head;

    std::uint32_t index = 0;
    const auto [end, error] = std::from_chars(tail.data(), tail.data() + tail.size(), index);
    if (error == std::errc() && end == tail.data() + tail.size()) {
        selector.index = index;
    } else if (is_type(tail)) {
        selector.type = tail;
    }
    const bool tail_fits = !is_any_plugin && (selector.index || is_type(tail));
    if (!is_plugin_name(head) || (colon != std::string::npos && !tail_fits)) {
        refuse(place, ": \"", label,
               "\" is not a device selector; write gpu, a plugin such as cuda, or a plugin with an "
               "index or a type, such as cuda:1 or opencl:gpu");
    }
    return selector;
}

// A number of bytes, or text such as "8 GB" or "512MiB".
std::uint64_t parse_memory(const JsonNode& node) {
    static const std::map<std::string, double> units{
        {"", 1},      {"b", 1},        {"kb", 1e3},     {"mb", 1e6},     {"gb", 1e9},
        {"tb", 1e12}, {"kib", 0x1p10}, {"mib", 0x1p20}, {"gib", 0x1p30}, {"tib", 0x1p40}};
    double bytes = -1;
    if (node.is_string()) {
        std::istringstream words(node.as_string());
        double count = 0;
        std::string unit;
        if (words >> count) {
            std::getline(words, unit);
            const auto found = units.find(lower_case(trimmed(unit)));
            bytes = found == units.end() ? -1 : count * found->second;
        }
    } else {
        bytes = node.as_double();
    }
    if (bytes < 0 || bytes >= 0x1p63) {
        node.refuse("write a number of bytes, or a size such as \"8 GB\" or \"512 MiB\"");
    }
    return static_cast<std::uint64_t>(bytes);
}

std::string one_line(std::string_view written) {
    std::istringstream words{std::string(written)};
    return joined(std::vector<std::string>(std::istream_iterator<std::string>(words), {}), " ");
}

// Where the item that starts `list` ends: at the first comma outside braces and strings.
std::size_t end_of_item(std::string_view list) {
    int depth = 0;
    bool quoted = false;
    for (std::size_t at = 0; at < list.size(); ++at) {
        const char letter = list[at];
        if (quoted) {
            quoted = letter != '"';
            at += letter == '\\' ? 1 : 0;
        } else if (letter == ',' && depth == 0) {
            return at;
        } else {
            quoted = letter == '"';
            depth += static_cast<int>(letter == '{') - static_cast<int>(letter == '}');
        }
    }
    return list.size();
}

}  // namespace

std::vector<Selector> parse_selectors(std::string_view list, const std::string& place) {
    std::vector<Selector> selectors;
    for (;;) {
        const std::size_t end = end_of_item(list);
        const std::string_view item = trimmed(list.substr(0, end));
        selectors.push_back(item.starts_with('{')
                                ? selector_from_json(JsonNode::parse(std::string(item), place))
                                : parse_selector(item, place));
        if (end == list.size()) {
            return selectors;
        }
        list.remove_prefix(end + 1);
    }
}

Selector selector_from_json(const JsonNode& node) {
    if (!node.is_object()) {
        return parse_selector(node.as_string(), node.place());
    }
    node.allow_keys({"plugin", "index", "type", "name", "uuid", "min_memory", "options"});
    Selector selector{.label = one_line(node.written())};
    if (const JsonNode* plugin = node.find("plugin")) {
        selector.plugin = plugin->as_string();
        if (!is_plugin_name(selector.plugin)) {
            plugin->refuse("write a plugin's name alone, such as \"cuda\"");
        }
    }
    if (const JsonNode* index = node.find("index")) {
        if (!std::in_range<std::uint32_t>(index->as_integer()) || selector.plugin.empty()) {
            index->refuse("an index counts from 0, and needs a \"plugin\"");
        }
        selector.index = static_cast<std::uint32_t>(index->as_integer());
    }
    if (const JsonNode* type = node.find("type")) {
        selector.type = type->as_string();
        if (!is_type(selector.type)) {
            type->refuse(R"(write "cpu", "gpu" or "accelerator")");
        }
    }
    if (const JsonNode* name = node.find("name")) {
        selector.name = name->as_string();
    }
    if (const JsonNode* uuid = node.find("uuid")) {
        selector.uuid = uuid->as_string();
    }
    if (const JsonNode* memory = node.find("min_memory")) {
        selector.min_memory = parse_memory(*memory);
    }
    if (const JsonNode* options = node.find("options")) {
        for (const JsonNode& option : options->members()) {
            selector.options[option.key()] =
                option.is_string() ? option.as_string() : std::string(option.written());
        }
    }
    return selector;
}

}  // namespace gantry
