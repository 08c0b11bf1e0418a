// Chooses a file for each library of a manifest, and runs none of them.
#pragma once

#include <optional>

#include "loader/binary_file.hpp"
#include "loader/findings.hpp"
#include "loader/places.hpp"

namespace gantry {

// Libraries are known by their positions in the manifest.
class Resolver {
public:
    // `manifest` must outlive it.
    Resolver(BinaryFile plugin, const Manifest& manifest, SearchRules rules);

    [[nodiscard]] const BinaryFile& plugin() const { return plugin_; }
    [[nodiscard]] const SearchRules& rules() const { return rules_; }
    // Whether the plugin imports it or has it built in.
    [[nodiscard]] bool is_linked(std::size_t library) const;

    // Searches the first time. The finding has either a path or a problem.
    LibraryFinding& resolve(std::size_t library);
    // Those that have been searched for.
    [[nodiscard]] std::vector<LibraryFinding> findings() const;

    // A file that was not chosen but that a request by bare name could load, with why it is unfit.
    [[nodiscard]] std::optional<Candidate> stray_file(std::size_t library) const;
    // Adds, for a user to read, the candidates that the search did not need to look at.
    void list_other_candidates(std::size_t library);

private:
    using Path = std::filesystem::path;

    struct State {
        LibraryFinding finding;
        bool resolved = false;
        std::optional<Candidate> stray;
    };

    const std::vector<Place>& standard();
    std::vector<Place> places_for(std::size_t library);
    std::vector<Place> eligible_installations();
    const Place* installation();
    bool is_complete(const Place& place, bool linked_only);

    void search(std::size_t library);
    void adopt_held(std::size_t library, const Path& held);
    [[nodiscard]] Path held_copy(std::size_t library) const;
    Path find_in(const Place& place, std::size_t library);
    void check(std::size_t library, const Path& file) const;
    void note(std::size_t library, const Path& file, std::string verdict);
    [[nodiscard]] std::string why_missing(std::size_t library) const;
    [[nodiscard]] std::string why_not_used(std::size_t library, const Path& file,
                                           const Place& place) const;

    BinaryFile plugin_;
    const Manifest& manifest_;
    SearchRules rules_;
    std::vector<State> states_;
    std::optional<std::vector<Place>> standard_;
    bool installation_sought_ = false;
    std::optional<Place> installation_;
};

// The function by which a library is recognised in memory; empty if the manifest names none.
std::string proof_symbol(const LibraryNeed& need);
// The name by which other libraries ask for `file`, which is a candidate for `need`.
std::string import_name(const LibraryNeed& need, const std::filesystem::path& file);

}  // namespace gantry
