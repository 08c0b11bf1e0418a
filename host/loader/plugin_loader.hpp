// Loads one plugin with its libraries, and proves which files the system really bound.
#pragma once

#include <mutex>

#include "gantry/plugin.h"
#include "loader/resolver.hpp"
#include "loader/shared_library.hpp"

namespace gantry {

// Reads a plugin's file and runs none of it. Throws a verdict that reads on from the file's name.
Manifest inspect_plugin(const std::filesystem::path& file);

// Failures are Fault::device_unfit, and name the file at fault. Safe to use from several threads.
class PluginLoader {
public:
    // `manifest` must outlive it.
    PluginLoader(const std::filesystem::path& file, const Manifest& manifest, SearchRules rules);

    // Call once. Returns the plugin's table in this host's size, with null for what it lacks.
    gantry_plugin load();

    // From a library that is loaded if need be. Null if it has no such symbol.
    void* symbol(std::string_view library, const std::string& name);

    // Resolves every library and lists every candidate; with `load`, loads those that can be.
    void explore(bool load);

    [[nodiscard]] std::vector<LibraryFinding> findings() const;
    // Changes whenever a file of the toolkit that compiles the plugin's kernels does.
    std::string toolkit_identity();

private:
    void load_library(std::size_t library);
    void load_for_import(std::size_t library);
    void reserve_names();
    void load_needs(std::size_t library);
    bool imports(std::size_t library, std::size_t need);
    void prove(std::size_t library, const gantry_plugin& table);

    const Manifest& manifest_;
    mutable std::mutex mutex_;
    Resolver resolver_;
    std::vector<std::optional<SharedLibrary>> libraries_;
};

}  // namespace gantry
