#include "base/path.hpp"

#include <boost/locale/encoding_utf.hpp>
#include <cerrno>
#include <cstring>
#include <fstream>

#include "base/error.hpp"

namespace gantry {
namespace {

std::string from_utf16(std::string_view bytes, bool big_endian) {
    std::u16string units(bytes.size() / 2, 0);
    for (std::size_t i = 0; i < units.size(); ++i) {
        const auto first = static_cast<unsigned char>(bytes[2 * i]);
        const auto second = static_cast<unsigned char>(bytes[2 * i + 1]);
        units[i] = big_endian ? first << 8 | second : second << 8 | first;
    }
    return boost::locale::conv::utf_to_utf<char>(units);
}

}  // namespace

std::int64_t size_of_file(const std::filesystem::path& path) {
    std::error_code error;
    const auto status = std::filesystem::status(path, error);
    if (status.type() == std::filesystem::file_type::not_found) {
        refuse(to_utf8(path), ": no such file");
    }
    if (!error && !is_regular_file(status)) {
        refuse(to_utf8(path), is_directory(status) ? ": is a folder, not a file"
                                                   : ": is not an ordinary file; save it as one");
    }
    const auto bytes = std::filesystem::file_size(path, error);
    if (error) {
        refuse(to_utf8(path), ": ", error.message());
    }
    return static_cast<std::int64_t>(bytes);
}

std::string read_text_file(const std::filesystem::path& path, std::int64_t max_bytes) {
    const std::int64_t size = size_of_file(path);
    if (size > max_bytes) {
        refuse(to_utf8(path), ": has ", size, " bytes, and the limit for such a file is ",
               max_bytes);
    }
    std::string bytes(size, 0);
    if (!std::ifstream(path, std::ios::binary).read(bytes.data(), size)) {
        refuse(to_utf8(path), ": cannot be read: ", std::strerror(errno));
    }
    if (bytes.starts_with("\xFF\xFE") || bytes.starts_with("\xFE\xFF")) {
        return from_utf16(std::string_view(bytes).substr(2), bytes[0] == '\xFE');
    }
    if (bytes.starts_with("\xEF\xBB\xBF")) {
        bytes.erase(0, 3);
    }
    return bytes;
}

}  // namespace gantry
