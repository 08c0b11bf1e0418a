#include "loader/binary.hpp"

#include <algorithm>

#include "gantry/manifest.h"

namespace gantry {

bool Binary::has_export(std::string_view symbol) const {
    return std::ranges::find(exports, symbol) != exports.end();
}

Binary read_binary(std::string_view file) {
    if (file.starts_with("\177ELF")) {
        return read_elf(Bytes(file));
    }
    if (file.starts_with("MZ")) {
        return read_pe(Bytes(file));
    }
    fail(Fault::device_unfit,
         file.empty() ? "is empty; copy or install it again" : "is not a shared library");
}

std::string_view find_manifest(const Binary& binary) {
    constexpr std::string_view marker = GANTRY_MANIFEST_MARKER;
    for (std::string_view rest : binary.contents) {
        for (auto at = rest.find(marker); at != std::string_view::npos; at = rest.find(marker)) {
            rest.remove_prefix(at + marker.size());
            if (rest.starts_with('{')) {
                return rest.substr(0, rest.find('\0'));
            }
        }
    }
    return {};
}

}  // namespace gantry
