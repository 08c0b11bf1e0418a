#include "loader/names.hpp"

#include <algorithm>
#include <cctype>

#include "base/path.hpp"
#include "loader/binary.hpp"
#include "loader/os.hpp"

namespace gantry {
namespace fs = std::filesystem;
namespace {

bool wildcard_matches(std::string_view pattern, std::string_view name) {
    std::size_t star = pattern.find('*');
    if (star == std::string_view::npos) {
        return pattern == name;
    }
    if (!name.starts_with(pattern.substr(0, star))) {
        return false;
    }
    for (std::size_t at = 0; at != std::string_view::npos;
         at = name.find(pattern.substr(0, star))) {
        name.remove_prefix(at + star);
        pattern.remove_prefix(star + 1);
        star = pattern.find('*');
        if (star == std::string_view::npos) {
            return name.ends_with(pattern);
        }
    }
    return false;
}

// Pads each number, so that 12.10 sorts after 12.9.
std::string version_key(const fs::path& path) {
    constexpr std::size_t width = 10;
    std::string key;
    std::size_t digits = 0;
    for (const char letter : to_utf8(path) + '/') {
        const bool is_digit = letter >= '0' && letter <= '9';
        if (!is_digit && digits > 0 && digits < width) {
            key.insert(key.size() - digits, width - digits, '0');
        }
        digits = is_digit ? digits + 1 : 0;
        key += letter;
    }
    return key;
}

}  // namespace

std::string lower_case(std::string_view words) {
    std::string lower(words);
    for (char& letter : lower) {
        letter = letter >= 'A' && letter <= 'Z' ? static_cast<char>(letter - 'A' + 'a') : letter;
    }
    return lower;
}

bool name_matches(std::string_view pattern, std::string_view name) {
    return native_format == BinaryFormat::pe
               ? wildcard_matches(lower_case(pattern), lower_case(name))
               : wildcard_matches(pattern, name);
}

std::vector<fs::path> expand(const fs::path& folder, const fs::path& pattern) {
    std::vector<fs::path> found{folder};
    std::error_code error;
    for (const fs::path& part : pattern) {
        std::vector<fs::path> deeper;
        const std::string wanted = to_utf8(part);
        for (const fs::path& parent : found) {
            if (wanted.find('*') == std::string::npos) {
                deeper.push_back(parent / part);
                continue;
            }
            for (const fs::path& name : os::names_in(parent)) {
                if (name_matches(wanted, to_utf8(name))) {
                    deeper.push_back(parent / name);
                }
            }
        }
        found = std::move(deeper);
    }
    // A link that leads nowhere is kept, for the caller to report.
    std::erase_if(
        found, [&](const fs::path& path) { return !fs::exists(fs::symlink_status(path, error)); });
    std::ranges::sort(found, std::greater(), version_key);
    return found;
}

bool same_file(const fs::path& a, const fs::path& b) {
    std::error_code ignored;
    return fs::equivalent(a, b, ignored);
}

FolderList split_folders(std::string_view list) {
    FolderList folders;
    for (std::size_t start = 0; !list.empty() && start <= list.size();) {
        const std::size_t end = std::min(list.find(os::list_separator, start), list.size());
        std::string_view entry = list.substr(start, end - start);
        if (entry.size() > 1 && entry.starts_with('"') && entry.ends_with('"')) {
            entry = entry.substr(1, entry.size() - 2);
        }
        const fs::path folder = to_path(entry);
        (folder.is_absolute() ? folders.absolute : folders.relative).push_back(folder);
        start = end + 1;
    }
    return folders;
}

}  // namespace gantry
