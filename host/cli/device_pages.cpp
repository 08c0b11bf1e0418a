#include "cli/device_pages.hpp"

#include <algorithm>
#include <iomanip>
#include <vector>

#include "base/json.hpp"
#include "cli/terminal.hpp"

namespace gantry::cli {
namespace {

// Empty for null. Drivers choose much of this text, so control characters are blanked.
std::string field(const JsonNode& object, std::string_view key) {
    const JsonNode& value = object.require(key);
    std::string words = value.is_string() ? value.as_string() : "";
    std::ranges::replace_if(
        words, [](unsigned char letter) { return letter < ' ' || letter == 0x7f; }, ' ');
    return words;
}

std::string or_else(const std::string& words, const char* fallback) {
    return words.empty() ? fallback : words;
}

std::string memory_of(const JsonNode& device) {
    const double gibibytes = device.require("memory_bytes").as_double() / (1 << 30);
    return text(std::fixed, std::setprecision(1), gibibytes, " GiB");
}

std::string limits_of(const JsonNode& device) {
    if (!device.require("usable").as_bool()) {
        return "unusable: " + field(device, "reason");
    }
    std::vector<std::string> limits;
    if (!device.require("float64").as_bool()) {
        limits.emplace_back("no float64");
    }
    if (!device.require("exact_math").as_bool()) {
        limits.emplace_back(R"(needs "math": "fast")");
    }
    return joined(limits);
}

void print_library(std::ostream& page, const JsonNode& library) {
    const std::string path = field(library, "path");
    const std::string version = field(library, "version");
    page << "  library " << field(library, "name") << (version.empty() ? "" : " ") << version
         << ": " << (library.require("static").as_bool() ? "linked statically into " : "")
         << or_else(path, "not found") << '\n';
    for (const JsonNode& candidate : library.require("candidates").items()) {
        const std::string file = field(candidate, "path");
        page << "    " << (file == path ? "" : "passed over: " + file + ' ')
             << field(candidate, "verdict") << '\n';
    }
}

void print_facts(std::ostream& page, const JsonNode& facts) {
    std::string subject;
    for (const JsonNode& fact : facts.items()) {
        if (field(fact, "subject") != subject) {
            subject = field(fact, "subject");
            page << "  " << subject << '\n';
        }
        page << "    " << field(fact, "name") << ": " << field(fact, "value") << '\n';
    }
}

void print_device(std::ostream& page, const JsonNode& device) {
    page << "  device " << field(device, "id") << ": " << field(device, "name") << " ("
         << field(device, "type") << ", " << memory_of(device) << ")\n";
    for (const char* key : {"driver", "uuid", "pci_address"}) {
        if (!field(device, key).empty()) {
            page << "    " << key << ": " << field(device, key) << '\n';
        }
    }
    if (const std::string limits = limits_of(device); !limits.empty()) {
        page << "    " << limits << '\n';
    }
    page << "    test kernel: " << field(device, "test") << '\n';
}

void print_plugin(std::ostream& page, const JsonNode& plugin) {
    page << "\nPlugin " << field(plugin, "name") << ": " << field(plugin, "status") << '\n';
    if (!field(plugin, "reason").empty()) {
        page << "  reason: " << field(plugin, "reason") << '\n';
    }
    page << "  file: " << field(plugin, "path") << '\n';
    if (!field(plugin, "abi").empty()) {
        page << "  built by " << field(plugin, "toolchain") << " for ABI " << field(plugin, "abi")
             << '\n';
    }
    for (const JsonNode& library : plugin.require("libraries").items()) {
        print_library(page, library);
    }
    print_facts(page, plugin.require("facts"));
    for (const JsonNode& device : plugin.require("devices").items()) {
        print_device(page, device);
    }
}

}  // namespace

std::string devices_page(const std::string& json) {
    const JsonNode root = JsonNode::parse(json, "the list of devices");
    Rows rows{{"ID", "TYPE", "MEMORY", "NAME", ""}};
    for (const JsonNode& device : root.require("devices").items()) {
        rows.push_back({field(device, "id"), field(device, "type"), memory_of(device),
                        field(device, "name"), limits_of(device)});
    }
    std::ostringstream page;
    page << aligned(rows);
    const char* gap = "\n";
    for (const JsonNode& skip : root.require("skipped").items()) {
        page << gap << field(skip, "plugin") << ": " << field(skip, "reason") << '\n';
        gap = "";
    }
    return page.str();
}

std::string doctor_page(const std::string& json) {
    const JsonNode root = JsonNode::parse(json, "the diagnosis");
    std::ostringstream page;
    page << "Gantry " << field(root, "version") << ", built by " << field(root, "toolchain")
         << " for ABI " << field(root, "abi") << '\n'
         << "  configuration: " << or_else(field(root, "config"), "none") << '\n'
         << "  kernel cache: " << or_else(field(root, "cache_dir"), "none") << '\n';
    for (const JsonNode& folder : root.require("plugin_dirs").items()) {
        page << "  plugin folder: " << folder.as_string() << '\n';
    }
    for (const JsonNode& plugin : root.require("plugins").items()) {
        print_plugin(page, plugin);
    }
    const std::vector<JsonNode>& problems = root.require("problems").items();
    page << (problems.empty() ? "\nNo problems found.\n" : "\nProblems\n");
    for (const JsonNode& problem : problems) {
        const std::string cure = field(problem, "cure");
        page << "  " << field(problem, "subject") << ": " << field(problem, "problem")
             << (cure.empty() ? "" : "; ") << cure << '\n';
    }
    return page.str();
}

}  // namespace gantry::cli
