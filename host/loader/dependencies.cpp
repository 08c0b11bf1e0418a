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
                          !expand(os::library_folders({name})[0], to_path(name)).empty());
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
                find_for(file, name, run_path);
            } else if (on_windows) {
                check_held(held, name, file);
            }
        }
    }

    // Takes the first fit file in `folders` or the system's. Throws what is wrong if none is.
    void find(const std::string& name, std::vector<fs::path> folders,
              const std::vector<std::string>& functions, const std::vector<fs::path>& run_path) {
        std::ranges::copy(os::library_folders({name}), std::back_inserter(folders));
        std::string trouble;
        for (const fs::path& folder : folders) {
            const fs::path candidate = folder / to_path(name);
            if (std::error_code ignored; !fs::exists(candidate, ignored)) {
                continue;
            }
            const std::size_t seen_before = seen_.size();
            const std::size_t found_before = found_.size();
            try {
                const BinaryFile file(candidate);
                file.require_exports(functions);
                visit(file, run_path);
                found_.push_back(candidate);
                return;
            } catch (const Error& verdict) {
                seen_.resize(seen_before);
                found_.resize(found_before);
                if (trouble.empty()) {
                    trouble = text(to_utf8(candidate), ' ', verdict.what());
                }
            }
        }
        if (trouble.empty()) {
            trouble =
                text(name, " is missing", on_windows ? " (Windows calls this error 126)" : "");
        }
        fail(Fault::device_unfit, trouble);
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

    void find_for(const BinaryFile& user, const std::string& name,
                  const std::vector<fs::path>& run_path) {
        std::vector<fs::path> folders = run_path;
        std::ranges::copy(rules_.library_dirs, std::back_inserter(folders));
        std::ranges::copy(rules_.library_path().absolute, std::back_inserter(folders));
        folders.insert(on_windows ? folders.begin() : folders.end(), user.path().parent_path());
        try {
            // An ELF symbol may come from any library, whichever one its version names.
            find(name, folders, on_windows ? user.imports_from(name) : std::vector<std::string>(),
                 run_path);
        } catch (const Error& trouble) {
            fail(Fault::device_unfit, "needs ", name, ", but ", trouble.what());
        }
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

fs::path find_by_name(const std::string& name, const SearchRules& rules) {
    if (fs::path held = os::held_library(name); !held.empty()) {
        return held;
    }
    if (const fs::path path = to_path(name); path.has_parent_path() && !path.is_absolute()) {
        fail(Fault::device_unfit, name, " depends on the current directory");
    }
    Walk walk(rules, {});
    walk.find(name, rules.library_path().absolute, {}, {});
    return walk.take().back();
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
