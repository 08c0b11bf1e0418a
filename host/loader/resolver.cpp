#include "loader/resolver.hpp"

#include <algorithm>
#include <utility>

#include "base/path.hpp"
#include "loader/dependencies.hpp"

namespace gantry {
namespace fs = std::filesystem;
namespace {

// What the names of all versions of a library have in common.
std::string family_of(std::string name) {
    std::erase_if(name, [](char letter) {
        return (letter >= '0' && letter <= '9') || letter == '.' || letter == '*';
    });
    return lower_case(name);
}

bool lies_in(const fs::path& file, const std::vector<fs::path>& folders, const LibraryNeed& need) {
    return std::ranges::any_of(folders, [&](const fs::path& folder) {
        return std::ranges::any_of(expand(folder, to_path(need.file)),
                                   [&](const fs::path& own) { return same_file(own, file); });
    });
}

// An import of a versioned symbol passes over a library that has only other versions of it.
bool can_interpose(const fs::path& library, const Binary& plugin, const std::string& symbol) {
    const auto wanted = std::ranges::find(plugin.imports, symbol, &Import::symbol);
    if (wanted == plugin.imports.end()) {
        return false;
    }
    try {
        const BinaryFile file(library);
        const auto& versions = file.binary().versions;
        return wanted->version.empty() || versions.empty() ||
               std::ranges::find(versions, wanted->version) != versions.end();
    } catch (const Error&) {
        return true;
    }
}

}  // namespace

std::string proof_symbol(const LibraryNeed& need) {
    if (need.version) {
        return need.version->function;
    }
    return need.exports.empty() ? std::string() : need.exports[0];
}

std::string import_name(const LibraryNeed& need, const fs::path& file) {
    return need.file.find('*') == std::string::npos ? need.file : to_utf8(file.filename());
}

Resolver::Resolver(BinaryFile plugin, const Manifest& manifest, SearchRules rules)
    : plugin_(std::move(plugin)), manifest_(manifest), rules_(std::move(rules)) {
    for (const LibraryNeed& need : manifest.libraries) {
        states_.push_back({.finding = {.name = need.name, .is_static = need.is_static}});
    }
}

bool Resolver::is_linked(std::size_t library) const {
    const LibraryNeed& need = manifest_.libraries[library];
    return need.is_static ||
           std::ranges::any_of(plugin_.binary().dependencies, [&](std::string_view name) {
               return name_matches(need.file, name);
           });
}

LibraryFinding& Resolver::resolve(std::size_t library) {
    State& state = states_[library];
    if (!std::exchange(state.resolved, true)) {
        if (state.finding.is_static) {
            state.finding.path = plugin_.path();
        } else if (const fs::path held = held_copy(library); !held.empty()) {
            adopt_held(library, held);
        } else {
            search(library);
        }
    }
    return state.finding;
}

std::vector<LibraryFinding> Resolver::findings() const {
    std::vector<LibraryFinding> findings;
    for (const State& state : states_) {
        if (state.resolved) {
            findings.push_back(state.finding);
        }
    }
    return findings;
}

const std::vector<Place>& Resolver::standard() {
    if (!standard_) {
        standard_ = standard_places(plugin_.path(), manifest_, rules_);
    }
    return *standard_;
}

std::vector<Place> Resolver::places_for(std::size_t library) {
    std::vector<Place> places;
    if (!rules_.library_dirs.empty()) {
        places.push_back({"library_dirs", rules_.library_dirs});
    }
    if (places.empty() || manifest_.libraries[library].driver) {
        places.insert(places.end(), standard().begin(), standard().end());
    }
    return places;
}

std::vector<Place> Resolver::eligible_installations() {
    if (!rules_.library_dirs.empty()) {
        return {{"library_dirs", rules_.library_dirs}};
    }
    std::vector<Place> places;
    for (std::size_t library = 0; library < states_.size(); ++library) {
        const LibraryNeed& need = manifest_.libraries[library];
        fs::path held = need.toolkit ? held_copy(library) : "";
        // A program that embeds the host may have loaded only a compiler or a BLAS, as CuPy does.
        if (held.empty() && need.toolkit && need.version && !need.is_static) {
            held = os::held_library(need.file);
        }
        if (held.empty()) {
            continue;
        }
        places.push_back(place_around(held.parent_path(), manifest_.search,
                                      "the installation already in this process"));
        if (!need.optional) {
            return {places.back()};
        }
    }
    // Another installation would have to do without the optional libraries that are held.
    places.insert(places.end(), standard().begin(), standard().end());
    return places;
}

// The first complete one; or else the first that lets the plugin load, to say what it lacks.
const Place* Resolver::installation() {
    if (std::exchange(installation_sought_, true)) {
        return installation_ ? &*installation_ : nullptr;
    }
    const std::vector<Place> places = eligible_installations();
    for (const bool linked_only : {false, true}) {
        for (const Place& place : places) {
            if (is_complete(place, linked_only)) {
                return &installation_.emplace(place);
            }
        }
    }
    return nullptr;
}

bool Resolver::is_complete(const Place& place, bool linked_only) {
    std::vector<std::pair<std::size_t, fs::path>> present;
    std::vector<std::string> missing;
    for (std::size_t library = 0; library < states_.size(); ++library) {
        const LibraryNeed& need = manifest_.libraries[library];
        if (!need.toolkit || need.optional || need.is_static) {
            continue;
        }
        const fs::path held = held_copy(library);
        if (const fs::path file = held.empty() ? find_in(place, library) : held; !file.empty()) {
            present.emplace_back(library, file);
        } else if (!linked_only || is_linked(library)) {
            missing.push_back(need.file);
        }
    }
    if (!missing.empty()) {
        for (const auto& [library, file] : present) {
            note(library, file, text("is in an installation with no usable ", joined(missing)));
        }
    }
    return missing.empty() && !(linked_only && present.empty());
}

void Resolver::search(std::size_t library) {
    LibraryFinding& finding = states_[library].finding;
    std::vector<Place> places;
    if (!manifest_.libraries[library].toolkit) {
        places = places_for(library);
    } else if (const Place* place = installation()) {
        places = {*place};
    }
    for (const Place& place : places) {
        finding.path = find_in(place, library);
        if (!finding.path.empty()) {
            note(library, finding.path, text("chosen: the first fit, from ", place.origin));
            return;
        }
    }
    finding.problem = why_missing(library);
    const LibraryNeed& need = manifest_.libraries[library];
    finding.cure = !need.cure.empty() ? need.cure
                                      : text("install it, or name its folder in plugins.",
                                             manifest_.name, ".library_dirs of the configuration");
    if (!rules_.library_dirs.empty() && !need.driver) {
        finding.cure = text("add its folder to plugins.", manifest_.name,
                            ".library_dirs of the configuration");
    }
}

// The system binds an import to what the process holds, whatever else is loaded by path.
fs::path Resolver::held_copy(std::size_t library) const {
    const LibraryNeed& need = manifest_.libraries[library];
    if (need.is_static || !(is_linked(library) || need.driver)) {
        return {};
    }
    const std::string symbol = proof_symbol(need);
    fs::path interposer = symbol.empty() ? "" : os::interposing_library(symbol);
    if (!interposer.empty() && can_interpose(interposer, plugin_.binary(), symbol)) {
        return interposer;
    }
    return os::held_library(need.file);
}

void Resolver::adopt_held(std::size_t library, const fs::path& held) {
    const LibraryNeed& need = manifest_.libraries[library];
    LibraryFinding& finding = states_[library].finding;
    try {
        check(library, held);
        if (!rules_.library_dirs.empty() && !need.driver &&
            !lies_in(held, rules_.library_dirs, need)) {
            fail(Fault::device_unfit, "lies outside library_dirs");
        }
        finding.path = held;
        note(library, held, "chosen: this process already holds it");
    } catch (const Error& verdict) {
        fs::path wanted;
        for (const Place& place : places_for(library)) {
            wanted = wanted.empty() ? find_in(place, library) : wanted;
        }
        if (!wanted.empty()) {
            note(library, wanted, "cannot replace the copy that this process already holds");
        }
        note(library, held, text("is already in this process, but ", verdict.what()));
        states_[library].stray = {held, verdict.what()};
        finding.problem =
            text("this process already holds ", to_utf8(held), ", which ", verdict.what(),
                 " and would be used instead of ", wanted.empty() ? need.file : to_utf8(wanted));
        finding.cure = "stop preloading that file (see LD_PRELOAD), or load the right one first";
    }
}

fs::path Resolver::find_in(const Place& place, std::size_t library) {
    State& state = states_[library];
    for (const fs::path& folder : place.folders) {
        for (const fs::path& file : expand(folder, to_path(manifest_.libraries[library].file))) {
            try {
                check(library, file);
                return file;
            } catch (const ForeignBinary& verdict) {
                note(library, file, verdict.what());
            } catch (const Error& verdict) {
                note(library, file, verdict.what());
                if (std::error_code ignored; !state.stray && fs::exists(file, ignored)) {
                    state.stray = {file, verdict.what()};
                }
            }
        }
    }
    return {};
}

void Resolver::check(std::size_t library, const fs::path& file) const {
    const LibraryNeed& need = manifest_.libraries[library];
    const BinaryFile candidate(file);
    const std::string_view own_name = candidate.binary().internal_name;
    const std::string wanted = import_name(need, file);
    // Only the internal name tells a toolkit's major version; other libraries may well have none.
    if (own_name.empty() && need.toolkit) {
        fail(Fault::device_unfit, "has no internal name, so it is not ", wanted);
    }
    if (!own_name.empty() && !name_matches(wanted, own_name)) {
        fail(Fault::device_unfit, "has the internal name ", own_name, ", not ", wanted);
    }
    candidate.require_exports(need.exports);
    candidate.require_exports(plugin_.imports_from(need.file));
    if (need.version) {
        candidate.require_exports({need.version->function});
    }
    find_dependencies(candidate, rules_, manifest_.library_files());
}

void Resolver::note(std::size_t library, const fs::path& file, std::string verdict) {
    std::vector<Candidate>& candidates = states_[library].finding.candidates;
    const auto known = std::ranges::find_if(candidates, [&](const Candidate& candidate) {
        return candidate.path == file ||
               (candidate.path.filename() == file.filename() && same_file(candidate.path, file));
    });
    (known == candidates.end() ? candidates.emplace_back() : *known) = {file, std::move(verdict)};
}

std::string Resolver::why_missing(std::size_t library) const {
    const LibraryNeed& need = manifest_.libraries[library];
    std::string where;
    if (!rules_.library_dirs.empty() && !need.driver) {
        where = " in library_dirs";
    } else if (need.toolkit && installation_) {
        where = text(" in the installation at ", to_utf8(installation_->folders[0]));
    }
    const std::vector<Candidate>& candidates = states_[library].finding.candidates;
    if (candidates.empty() || (need.toolkit && installation_ && !states_[library].stray)) {
        return text(need.file, " was not found", where);
    }
    return text("no usable ", need.file, " was found", where, ": ", to_utf8(candidates[0].path),
                ' ', candidates[0].verdict);
}

std::optional<Candidate> Resolver::stray_file(std::size_t library) const {
    // The system's loader heeds the variable even where Gantry is told to ignore it.
    const std::string list = os::environment(os::library_path_variable);
    for (const fs::path& folder : split_folders(list).relative) {
        const fs::path file = folder / to_path(manifest_.libraries[library].file);
        if (std::error_code ignored; fs::exists(file, ignored)) {
            return Candidate{fs::absolute(file), text("lies under the current directory, where ",
                                                      os::library_path_variable, " points")};
        }
    }
    return states_[library].stray;
}

void Resolver::list_other_candidates(std::size_t library) {
    const LibraryNeed& need = manifest_.libraries[library];
    const std::vector<Candidate>& candidates = resolve(library).candidates;
    if (need.is_static) {
        return;
    }
    const std::string stem = need.file.substr(0, need.file.find_first_of(".*0123456789"));
    std::vector<Place> places = places_for(library);
    places.insert(places.end(), standard().begin(), standard().end());
    for (const Place& place : places) {
        for (const fs::path& folder : place.folders) {
            std::vector<fs::path> files = expand(folder, to_path(need.file));
            std::ranges::copy(expand(folder, to_path(stem + '*')), std::back_inserter(files));
            for (const fs::path& file : files) {
                const auto is_it = [&](const Candidate& known) {
                    return known.path == file || same_file(known.path, file);
                };
                if (family_of(to_utf8(file.filename())) == family_of(need.file) &&
                    std::ranges::none_of(candidates, is_it)) {
                    note(library, file, why_not_used(library, file, place));
                }
            }
        }
    }
}

std::string Resolver::why_not_used(std::size_t library, const fs::path& file,
                                   const Place& place) const {
    const LibraryNeed& need = manifest_.libraries[library];
    if (!name_matches(need.file, to_utf8(file.filename()))) {
        return text("is another version: the plugin needs ", need.file);
    }
    try {
        check(library, file);
    } catch (const Error& verdict) {
        return verdict.what();
    }
    if (!rules_.library_dirs.empty() && !need.driver && !lies_in(file, rules_.library_dirs, need)) {
        return "lies outside library_dirs";
    }
    return text(need.toolkit ? "is in another installation" : "comes later in the search", " (",
                place.origin, ')');
}

}  // namespace gantry
