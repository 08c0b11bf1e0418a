#include "loader/binary_file.hpp"

#include "loader/names.hpp"

namespace gantry {

BinaryFile::BinaryFile(std::filesystem::path path) : path_(std::move(path)) {
    try {
        mapping_ = os::map_file(path_);
    } catch (const std::system_error& error) {
        fail(Fault::device_unfit, "cannot be read: ", error.code().message());
    }
    binary_ = read_binary(mapping_.bytes);
    if (binary_.format != native_format) {
        fail(Fault::device_unfit, "is built for another system (",
             binary_.format == BinaryFormat::pe ? "Windows" : "Linux", ')');
    }
}

std::vector<std::string> BinaryFile::imports_from(std::string_view name) const {
    std::vector<std::string> symbols;
    for (const Import& wanted : binary_.imports) {
        if (name_matches(name, wanted.library)) {
            symbols.emplace_back(wanted.symbol);
        }
    }
    return symbols;
}

void BinaryFile::require_exports(const std::vector<std::string>& functions) const {
    for (const std::string& function : functions) {
        if (!binary_.has_export(function)) {
            fail(Fault::device_unfit, "lacks the function ", function,
                 native_format == BinaryFormat::pe ? " (Windows calls this error 127 or 0xC0000139)"
                                                   : "");
        }
    }
}

}  // namespace gantry
