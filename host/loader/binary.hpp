// What can be told of a shared library from its bytes alone.
#pragma once

#include <string_view>
#include <vector>

#include "base/error.hpp"
#include "loader/bytes.hpp"

namespace gantry {

enum class BinaryFormat { elf, pe };

#ifdef _WIN32
constexpr BinaryFormat native_format = BinaryFormat::pe;
#else
constexpr BinaryFormat native_format = BinaryFormat::elf;
#endif

struct Import {
    std::string_view symbol;
    std::string_view library;  // Empty if the file does not say, as with unversioned ELF symbols.
    std::string_view version;
};

// All text points into the bytes that were read.
struct Binary {
    BinaryFormat format = native_format;
    std::string_view internal_name;
    std::vector<std::string_view> dependencies;
    std::string_view run_path;
    std::vector<Import> imports;  // Those that it cannot do without.
    std::vector<std::string_view> exports;
    std::vector<std::string_view> versions;  // The symbol versions that it defines.
    std::vector<std::string_view> contents;  // The parts that get loaded, data before code.

    [[nodiscard]] bool has_export(std::string_view symbol) const;
};

// A library for another kind of machine, which the system's own search passes over too.
class ForeignBinary : public Error {
public:
    explicit ForeignBinary(const std::string& verdict) : Error(Fault::device_unfit, verdict) {}
};

// These accept complete x86-64 libraries of either format. For anything else they throw a verdict
// that reads on from the file's name, such as "is cut short".
Binary read_binary(std::string_view file);
Binary read_elf(Bytes file);
Binary read_pe(Bytes file);

// The JSON behind the manifest's marker; empty if there is none.
std::string_view find_manifest(const Binary& binary);

}  // namespace gantry
