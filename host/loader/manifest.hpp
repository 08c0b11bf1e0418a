// What a plugin says of itself; gantry/manifest.h describes each member.
#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace gantry {

struct VersionQuery {
    enum class Form { packed, pair, value };

    std::string function;
    Form form = Form::packed;
    int major_step = 1000;
    int minor_step = 10;
    std::optional<int> major;
};

struct LibraryNeed {
    std::string name;
    std::string file;
    std::vector<std::size_t> needs;  // Earlier positions in Manifest::libraries.
    std::vector<std::string> exports;
    std::optional<VersionQuery> version;
    bool toolkit = false;
    bool optional = false;
    bool driver = false;
    bool is_static = false;
    std::string cure;
};

struct SearchHints {
    std::vector<std::string> variables;
    std::vector<std::string> prefixes;
    std::vector<std::string> folders;
};

struct Manifest {
    std::string name;
    std::string abi;
    std::string toolchain;
    int priority = 0;
    int variant = 0;
    std::vector<std::string> device_types;
    std::string functions;  // As JSON text; empty if it offers none.
    std::vector<LibraryNeed> libraries;
    SearchHints search;

    [[nodiscard]] std::vector<std::string> library_files() const;
    [[nodiscard]] bool offers_devices() const { return functions.empty() || !device_types.empty(); }
};

bool is_plugin_name(std::string_view name);

// If it is malformed or for another major version of the ABI, throws a verdict that reads on from
// the plugin's file name.
Manifest parse_manifest(std::string_view source);

}  // namespace gantry
