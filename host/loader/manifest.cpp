#include "loader/manifest.hpp"

#include <algorithm>
#include <nlohmann/json.hpp>

#include "base/error.hpp"
#include "gantry/base.h"

namespace gantry {
namespace {

using nlohmann::json;

constexpr std::size_t max_manifest_bytes = 1 << 20;
constexpr int max_depth = 16;

template <typename... Pieces>
[[noreturn]] void malformed(const Pieces&... pieces) {
    fail(Fault::device_unfit, "has a bad manifest: ", pieces...);
}

template <typename Value>
Value member(const json& object, const char* key, const Value& fallback = {}) {
    try {
        return object.value(key, fallback);
    } catch (const json::type_error&) {
        malformed('"', key, "\" or what holds it has the wrong type; see gantry/manifest.h");
    }
}

int integer(const json& object, const char* key, int fallback) {
    const auto value = member<double>(object, key, fallback);
    if (value < -1e9 || value > 1e9) {
        malformed('"', key, "\" is out of range");
    }
    return static_cast<int>(value);
}

std::vector<std::string> strings(const json& object, const char* key) {
    return member<std::vector<std::string>>(object, key);
}

VersionQuery parse_version(const json& object) {
    VersionQuery query{.function = member<std::string>(object, "function")};
    const auto form = member<std::string>(object, "form", "packed");
    if (query.function.empty() || (form != "packed" && form != "pair" && form != "value")) {
        malformed(R"(a "version" needs a "function", and a "form" of packed, pair or value)");
    }
    if (form != "packed") {
        query.form = form == "pair" ? VersionQuery::Form::pair : VersionQuery::Form::value;
    }
    const auto steps = member<std::vector<double>>(object, "steps", {1000, 10});
    if (steps.size() != 2 || std::ranges::min(steps) < 1 || std::ranges::max(steps) > 1e9) {
        malformed("\"steps\" must be two positive numbers");
    }
    query.major_step = static_cast<int>(steps[0]);
    query.minor_step = static_cast<int>(steps[1]);
    if (object.contains("major")) {
        query.major = integer(object, "major", 0);
    }
    return query;
}

LibraryNeed parse_library(const json& object, const std::vector<LibraryNeed>& earlier) {
    LibraryNeed need{.name = member<std::string>(object, "name"),
                     .file = member<std::string>(object, "file"),
                     .exports = strings(object, "exports"),
                     .toolkit = member<bool>(object, "toolkit"),
                     .driver = member<bool>(object, "driver"),
                     .is_static = member<bool>(object, "static"),
                     .cure = member<std::string>(object, "cure")};
    need.optional = need.driver || member<bool>(object, "optional");
    if (need.name.empty() || (need.file.empty() && !need.is_static) ||
        need.file.find_first_of("/\\:") != std::string::npos) {
        malformed(R"(each library needs a "name", and a "file" with no folder)");
    }
    for (const std::string& name : strings(object, "needs")) {
        const auto found = std::ranges::find(earlier, name, &LibraryNeed::name);
        if (found == earlier.end()) {
            malformed(need.name, " needs ", name, ", which is not listed before it");
        }
        need.needs.push_back(found - earlier.begin());
    }
    if (object.contains("version")) {
        need.version = parse_version(object["version"]);
    }
    return need;
}

// This comes first, since another major version may lay out the rest differently.
void check_abi(const std::string& abi) {
    if (!abi.starts_with(std::to_string(GANTRY_ABI_MAJOR) + '.')) {
        fail(Fault::device_unfit, "is built for plugin ABI ", abi.empty() ? "unknown" : abi,
             ", and this Gantry speaks ", GANTRY_ABI_MAJOR, '.', GANTRY_ABI_MINOR,
             "; rebuild the plugin or update Gantry");
    }
}

json parse_json(std::string_view source) {
    if (source.size() > max_manifest_bytes) {
        malformed("it is larger than ", max_manifest_bytes, " bytes");
    }
    try {
        return json::parse(source, [](int depth, json::parse_event_t, json&) {
            if (depth > max_depth) {
                malformed("it is nested too deeply");
            }
            return true;
        });
    } catch (const json::exception& error) {
        malformed(error.what());
    }
}

}  // namespace

std::vector<std::string> Manifest::library_files() const {
    std::vector<std::string> files;
    std::ranges::transform(libraries, std::back_inserter(files), &LibraryNeed::file);
    return files;
}

bool is_plugin_name(std::string_view name) {
    return !name.empty() && std::ranges::all_of(name, [](unsigned char letter) {
        return (letter < 128 && std::isalnum(letter) != 0) || letter == '_' || letter == '-';
    });
}

Manifest parse_manifest(std::string_view source) {
    const json root = parse_json(source);
    Manifest manifest{.abi = member<std::string>(root, "abi")};
    check_abi(manifest.abi);
    manifest.name = member<std::string>(root, "name");
    if (!is_plugin_name(manifest.name)) {
        malformed("its \"name\" must consist of letters, digits, _ and -");
    }
    manifest.toolchain = member<std::string>(root, "toolchain");
    manifest.priority = integer(root, "priority", 0);
    manifest.variant = integer(root, "variant", 0);
    manifest.device_types = strings(root, "device_types");
    if (root.contains("functions")) {
        if (!root["functions"].is_object()) {
            malformed("\"functions\" must be an object, with a member for each function");
        }
        manifest.functions = root["functions"].dump();
    }
    for (const json& library : member<json::array_t>(root, "libraries")) {
        manifest.libraries.push_back(parse_library(library, manifest.libraries));
    }
    const json search = member(root, "search", json::object());
    manifest.search = {strings(search, "variables"), strings(search, "prefixes"),
                       strings(search, "folders")};
    return manifest;
}

}  // namespace gantry
