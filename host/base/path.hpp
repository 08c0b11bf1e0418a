// Text is UTF-8 everywhere, whatever the system calls its files.
#pragma once

#include <cstdint>
#include <filesystem>
#include <string>
#include <string_view>

namespace gantry {

inline std::filesystem::path to_path(std::string_view utf8) {
    return std::u8string(utf8.begin(), utf8.end());
}

inline std::string to_utf8(const std::filesystem::path& path) {
    const std::u8string utf8 = path.u8string();
    return {utf8.begin(), utf8.end()};
}

// Refuses a path that is missing, or is a folder or a pipe.
std::int64_t size_of_file(const std::filesystem::path& path);

// A whole file, which may have a UTF-8 or UTF-16 byte-order mark, as UTF-8 with none.
std::string read_text_file(const std::filesystem::path& path, std::int64_t max_bytes);

}  // namespace gantry
