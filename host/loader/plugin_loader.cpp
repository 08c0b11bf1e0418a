#include "loader/plugin_loader.hpp"

#include <algorithm>

#include "base/path.hpp"
#include "loader/dependencies.hpp"

namespace gantry {
namespace fs = std::filesystem;
namespace {

// Runs `body`, and puts the file's name before any verdict that it throws.
template <typename Body>
auto about(const fs::path& file, const Body& body) {
    try {
        return body();
    } catch (const Error& verdict) {
        fail(verdict.fault(), to_utf8(file), ' ', verdict.what());
    }
}

// Empty if the library will not say, as Windows' cudart 13 will not without a driver.
std::string ask_version(const VersionQuery& query, const void* function) {
    void* const address = const_cast<void*>(function);
    int major = 0;
    int minor = 0;
    int status = 0;
    if (query.form == VersionQuery::Form::pair) {
        status = reinterpret_cast<int (*)(int*, int*)>(address)(&major, &minor);
    } else {
        int packed = 0;
        if (query.form == VersionQuery::Form::value) {
            packed = static_cast<int>(reinterpret_cast<std::size_t (*)()>(address)());
        } else {
            status = reinterpret_cast<int (*)(int*)>(address)(&packed);
        }
        major = packed / query.major_step;
        minor = packed % query.major_step / query.minor_step;
    }
    if (status != 0) {
        return {};
    }
    if (query.major && major != *query.major) {
        fail(Fault::device_unfit, "is version ", major, '.', minor, ", and the plugin needs ",
             *query.major, ".x");
    }
    return text(major, '.', minor);
}

void require_usable(const LibraryFinding& finding) {
    if (!finding.problem.empty()) {
        fail(Fault::device_unfit, finding.problem, "; ", finding.cure);
    }
}

// Runs a step for one library, and keeps a failure as that library's problem.
template <typename Step>
void attempt(LibraryFinding& finding, const Step& step) {
    require_usable(finding);
    try {
        step();
    } catch (const Error& error) {
        finding.problem = error.what();
        finding.cure = "remove that file, or name the right folder in library_dirs";
        require_usable(finding);
    }
}

SharedLibrary load_unlisted(const std::string& name, const SearchRules& rules) {
    const fs::path file = find_by_name(name, rules);
    const SharedLibrary library =
        about(file, [&] { return load_with_dependencies(BinaryFile(file), rules); });
    if (!same_file(os::held_library(name), file)) {
        fail(Fault::device_unfit, "the system would take ", name, " for another file than ",
             to_utf8(file), "; check ", os::library_path_variable);
    }
    return library;
}

gantry_plugin enter(const SharedLibrary& plugin) {
    const auto entry =
        reinterpret_cast<gantry_plugin_entry_function>(plugin.symbol(GANTRY_PLUGIN_ENTRY_NAME));
    const gantry_plugin* theirs = entry == nullptr ? nullptr : entry(GANTRY_ABI_VERSION);
    if (theirs == nullptr) {
        fail(Fault::device_unfit, "declines to serve this version of Gantry");
    }
    gantry_plugin table{};
    std::memcpy(&table, theirs, std::min<std::size_t>(theirs->size, sizeof table));
    if (table.abi_version >> 16 != GANTRY_ABI_MAJOR) {
        fail(Fault::device_unfit, "returns a table whose size or abi_version is not that of ABI ",
             GANTRY_ABI_MAJOR);
    }
    return table;
}

}  // namespace

Manifest inspect_plugin(const fs::path& file) {
    const BinaryFile plugin(file);
    if (!plugin.binary().has_export(GANTRY_PLUGIN_ENTRY_NAME)) {
        fail(Fault::device_unfit,
             "is not a Gantry plugin: it does not export " GANTRY_PLUGIN_ENTRY_NAME);
    }
    const std::string_view manifest = find_manifest(plugin.binary());
    if (manifest.empty()) {
        fail(Fault::device_unfit,
             "has no manifest; build it with GANTRY_MANIFEST and GANTRY_KEEP_MANIFEST");
    }
    return parse_manifest(manifest);
}

PluginLoader::PluginLoader(const fs::path& file, const Manifest& manifest, SearchRules rules)
    : manifest_(manifest),
      resolver_(about(file, [&] { return BinaryFile(file); }), manifest, std::move(rules)),
      libraries_(manifest.libraries.size()) {}

gantry_plugin PluginLoader::load() {
    const std::scoped_lock lock(mutex_);
    std::vector<std::size_t> linked;
    for (std::size_t library = 0; library < libraries_.size(); ++library) {
        if (resolver_.is_linked(library)) {
            // Nothing runs until all of them are found.
            require_usable(resolver_.resolve(library));
            linked.push_back(library);
        }
    }
    for (const std::size_t library : linked) {
        load_for_import(library);
    }
    const BinaryFile& file = resolver_.plugin();
    const gantry_plugin table =
        about(file.path(), [&] { return enter(load_with_dependencies(file, resolver_.rules())); });
    for (const std::size_t library : linked) {
        prove(library, table);
    }
    reserve_names();
    return table;
}

// A library that waits for its first use, as NVRTC does, asks for its own needs by name. A program
// that embeds the host could load others of those names meanwhile, so these go in first.
void PluginLoader::reserve_names() {
    for (const LibraryNeed& waiting : manifest_.libraries) {
        for (const std::size_t need : waiting.needs) {
            try {
                if (!waiting.optional && !manifest_.libraries[need].optional) {
                    load_for_import(need);
                }
            } catch (const Error&) {
                // The finding keeps the problem for whoever does use the library.
                continue;
            }
        }
    }
}

void* PluginLoader::symbol(std::string_view library, const std::string& name) {
    const std::scoped_lock lock(mutex_);
    const auto need = std::ranges::find(manifest_.libraries, library, &LibraryNeed::name);
    if (need == manifest_.libraries.end()) {
        return load_unlisted(std::string(library), resolver_.rules()).symbol(name);
    }
    if (need->is_static) {
        fail(Fault::device_unfit, library, " is linked statically, so it has no symbols to find");
    }
    const std::size_t position = need - manifest_.libraries.begin();
    load_library(position);
    return libraries_[position]->symbol(name);
}

void PluginLoader::load_library(std::size_t library) {
    LibraryFinding& finding = resolver_.resolve(library);
    require_usable(finding);
    if (finding.loaded) {
        return;
    }
    load_needs(library);
    if (finding.is_static) {
        return;
    }
    const std::optional<VersionQuery>& query = manifest_.libraries[library].version;
    attempt(finding, [&] {
        about(finding.path, [&] {
            const SharedLibrary& loaded = libraries_[library].emplace(
                load_with_dependencies(BinaryFile(finding.path), resolver_.rules()));
            // A linked library is asked through the plugin's own pointer instead.
            if (query && !resolver_.is_linked(library)) {
                finding.version = ask_version(*query, loaded.symbol(query->function));
            }
        });
    });
    finding.loaded = true;
}

void PluginLoader::load_needs(std::size_t library) {
    for (const std::size_t need : manifest_.libraries[library].needs) {
        // A library that opens another by bare name, as cudart does the driver, may do without it.
        if (resolver_.resolve(need).path.empty() && manifest_.libraries[need].optional &&
            !imports(library, need)) {
            if (const std::optional<Candidate> stray = resolver_.stray_file(need)) {
                fail(Fault::device_unfit, manifest_.libraries[library].name, " could load ",
                     to_utf8(stray->path), ", which ", stray->verdict);
            }
            continue;
        }
        load_for_import(need);
    }
}

bool PluginLoader::imports(std::size_t library, std::size_t need) {
    const fs::path& path = resolver_.resolve(library).path;
    const BinaryFile file = about(path, [&] { return BinaryFile(path); });
    return std::ranges::any_of(file.binary().dependencies, [&](std::string_view name) {
        return name_matches(manifest_.libraries[need].file, name);
    });
}

// Whoever asks for this library by name must get the file that was chosen.
void PluginLoader::load_for_import(std::size_t library) {
    LibraryFinding& finding = resolver_.resolve(library);
    if (finding.is_static) {
        load_library(library);
        return;
    }
    const std::string name = import_name(manifest_.libraries[library], finding.path);
    attempt(finding, [&] {
        if (const fs::path held = os::held_library(name);
            !held.empty() && !same_file(held, finding.path)) {
            fail(Fault::device_unfit, "this process already holds ", to_utf8(held),
                 ", which would be used instead of ", to_utf8(finding.path));
        }
    });
    load_library(library);
    attempt(finding, [&] {
        if (os::held_library(name).empty()) {
            fail(Fault::device_unfit, to_utf8(finding.path),
                 " has no internal name, so the system would not bind it as ", name);
        }
    });
}

void PluginLoader::prove(std::size_t library, const gantry_plugin& table) {
    const LibraryNeed& need = manifest_.libraries[library];
    LibraryFinding& finding = resolver_.resolve(library);
    const std::string symbol = proof_symbol(need);
    finding.loaded = true;
    if (symbol.empty()) {
        return;
    }
    const void* address = table.bound_address == nullptr
                              ? nullptr
                              : table.bound_address(need.name.c_str(), symbol.c_str());
    const fs::path bound = os::file_at(address);
    if (bound.empty() || (!need.is_static && same_file(bound, resolver_.plugin().path()))) {
        fail(Fault::device_unfit, to_utf8(resolver_.plugin().path()), " cannot prove which ",
             need.name, " it uses: its bound_address must return the imported ", symbol,
             " (on Windows, declared dllimport)");
    }
    attempt(finding, [&] {
        if (!same_file(bound, finding.path)) {
            fail(Fault::device_unfit, "the plugin's ", symbol, " is bound to ", to_utf8(bound),
                 " instead of ", to_utf8(finding.path));
        }
        if (need.version) {
            finding.version = about(bound, [&] { return ask_version(*need.version, address); });
        }
    });
}

void PluginLoader::explore(bool load) {
    const std::scoped_lock lock(mutex_);
    for (std::size_t library = 0; library < libraries_.size(); ++library) {
        resolver_.list_other_candidates(library);
        LibraryFinding& finding = resolver_.resolve(library);
        try {
            if (load) {
                load_library(library);
            }
        } catch (const Error& error) {
            if (finding.problem.empty()) {
                finding.problem = error.what();
            }
        }
    }
}

std::vector<LibraryFinding> PluginLoader::findings() const {
    const std::scoped_lock lock(mutex_);
    return resolver_.findings();
}

std::string PluginLoader::toolkit_identity() {
    const std::scoped_lock lock(mutex_);
    std::string identity;
    for (std::size_t library = 0; library < libraries_.size(); ++library) {
        const LibraryNeed& need = manifest_.libraries[library];
        if (need.toolkit && !need.optional && !need.is_static) {
            std::error_code ignored;
            const fs::path& file = resolver_.resolve(library).path;
            identity += text(to_utf8(file), ' ', fs::file_size(file, ignored), ' ',
                             static_cast<std::int64_t>(
                                 fs::last_write_time(file, ignored).time_since_epoch().count()),
                             '\n');
        }
    }
    return identity;
}

}  // namespace gantry
