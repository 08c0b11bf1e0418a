#include "loader/dependencies.hpp"

#include <algorithm>

#include "base/path.hpp"

namespace gantry {
namespace fs = std::filesystem;
namespace {

constexpr bool on_windows = native_format == BinaryFormat::pe;

// Windows answers for its own libraries, and an API set is not even a file.
bool belongs_to_windows(const std::string& name) {
    return on_windows && (name_matches("api-ms-*", name) || name_matches("ext-ms-*", name) ||
                          !expand(os::library_folders()[0], to_path(name)).empty());
}

std::vector<fs::path> run_path_of(const BinaryFile& file) {
    std::string list(file.binary().run_path);
    const std::string origin = to_utf8(file.path().parent_path());
    for (const std::string_view token : {"$ORIGIN", "${ORIGIN}"}) {
        for (std::size_t at = list.find(token); at != std::string::npos;
             at = list.find(token, at + origin.size())) {
            list.replace(at, token.size(), origin);
        }
    }
    return split_folders(list).absolute;
}

class Walk {
public:
    Walk(const SearchRules& rules, std::vector<std::string> provided)
        : rules_(rules), seen_(std::move(provided)) {}

    // `run_path` is that of the files that led here.
    void visit(const BinaryFile& file, std::vector<fs::path> run_path) {
        const std::vector<fs::path> own = run_path_of(file);
        run_path.insert(run_path.begin(), own.begin(), own.end());
        for (const std::string_view dependency : file.binary().dependencies) {
            const std::string name(dependency);
            const auto matches = [&](const std::string& seen) { return name_matches(seen, name); };
            if (std::ranges::any_of(seen_, matches) || belongs_to_windows(name)) {
                continue;
            }
            seen_.push_back(name);
            if (const fs::path held = os::held_library(name); held.empty()) {
                find(name, file, run_path);
            } else if (on_windows) {
                check_held(held, name, file);
            }
        }
    }

    std::vector<fs::path> take() { return std::move(found_); }

private:
    static void check_held(const fs::path& held, const std::string& name, const BinaryFile& user) {
        try {
            BinaryFile(held).require_exports(user.imports_from(name));
        } catch (const Error& verdict) {
            fail(Fault::device_unfit, "needs ", name, ", but ", to_utf8(held), ' ', verdict.what());
        }
    }

    [[nodiscard]] std::vector<fs::path> folders_for(const BinaryFile& user,
                                                    std::vector<fs::path> folders) const {
        const std::vector<fs::path> listed = rules_.library_path().absolute;
        const std::vector<fs::path>& standard = os::library_folders();
        folders.insert(folders.end(), rules_.library_dirs.begin(), rules_.library_dirs.end());
        folders.insert(folders.end(), listed.begin(), listed.end());
        folders.insert(on_windows ? folders.begin() : folders.end(), user.path().parent_path());
        folders.insert(folders.end(), standard.begin(), standard.end());
        // Where the C library came from, on systems that have no standard folders.
        if (const fs::path c_library = os::held_library("libc.so.6"); !c_library.empty()) {
            folders.push_back(c_library.parent_path());
        }
        return folders;
    }

    void find(const std::string& name, const BinaryFile& user,
              const std::vector<fs::path>& run_path) {
        std::string trouble;
        for (const fs::path& folder : folders_for(user, run_path)) {
            const fs::path candidate = folder / to_path(name);
            if (std::error_code ignored; !fs::exists(candidate, ignored)) {
                continue;
            }
            const std::size_t seen_before = seen_.size();
            const std::size_t found_before = found_.size();
            try {
                const BinaryFile file(candidate);
                // An ELF symbol may come from any library, whichever one its version names.
                if (on_windows) {
                    file.require_exports(user.imports_from(name));
                }
                visit(file, run_path);
                found_.push_back(candidate);
                return;
            } catch (const Error& verdict) {
                seen_.resize(seen_before);
                found_.resize(found_before);
                trouble = trouble.empty() ? text("but ", to_utf8(candidate), ' ', verdict.what())
                                          : trouble;
            }
        }
        if (trouble.empty()) {
            trouble = text("which is missing", on_windows ? " (Windows calls this error 126)" : "");
        }
        fail(Fault::device_unfit, "needs ", name, ", ", trouble);
    }

    const SearchRules& rules_;
    std::vector<std::string> seen_;
    std::vector<fs::path> found_;
};

}  // namespace

std::vector<fs::path> find_dependencies(const BinaryFile& file, const SearchRules& rules,
                                        const std::vector<std::string>& provided) {
    Walk walk(rules, provided);
    walk.visit(file, {});
    return walk.take();
}

SharedLibrary load_with_dependencies(const BinaryFile& file, const SearchRules& rules) {
    for (const fs::path& dependency : find_dependencies(file, rules)) {
        try {
            const SharedLibrary kept(dependency, SharedLibrary::Binding::on_first_call);
        } catch (const Error&) {
            // It may rely on its user for symbols. If it is truly unfit, the load below says why.
            continue;
        }
    }
    return SharedLibrary(file.path());
}

}  // namespace gantry
