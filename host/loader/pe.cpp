// Reads PE32+, the format of Windows' DLLs.
#include <algorithm>

#include "loader/binary.hpp"

namespace gantry {
namespace {

constexpr std::uint32_t pe_signature = 0x4550;
constexpr std::uint16_t machine_x86 = 0x14c;
constexpr std::uint16_t pe_machine_x86_64 = 0x8664;
constexpr std::uint16_t machine_arm64 = 0xaa64;
constexpr std::uint16_t flag_dll = 0x2000;
constexpr std::uint32_t section_executable = 0x20000000;
constexpr std::uint32_t section_discardable = 0x02000000;
constexpr std::uint64_t import_by_ordinal = std::uint64_t{1} << 63;
// Far above what linkers write. It bounds the work that a hostile file can ask for.
constexpr std::size_t max_sections = 256;

enum Directory : std::uint32_t { directory_exports = 0, directory_imports = 1 };

struct FileHeader {
    std::uint32_t signature;
    std::uint16_t machine, section_count;
    std::uint32_t time, symbols, symbol_count;
    std::uint16_t optional_header_size, flags;
};

struct SectionHeader {
    char name[8];
    std::uint32_t memory_size, address, file_size, offset, unused[3], flags;
};

struct ExportDirectory {
    std::uint32_t flags, time, version, name, first_ordinal;
    std::uint32_t function_count, name_count, functions, names, ordinals;
};

struct ImportDescriptor {
    std::uint32_t lookups, time, forwarders, name, addresses;
};

void check_header(const FileHeader& header) {
    if (header.signature != pe_signature) {
        fail(Fault::device_unfit, "is not a shared library");
    }
    if (header.machine == machine_x86) {
        throw ForeignBinary(
            "is a 32-bit library, and Gantry is 64-bit (Windows calls this error 193 or "
            "0xC000007B)");
    }
    if (header.machine != pe_machine_x86_64) {
        throw ForeignBinary(
            text("is built for another architecture (",
                 header.machine == machine_arm64 ? "ARM64" : text("PE machine ", header.machine),
                 "), not x86-64"));
    }
    if ((header.flags & flag_dll) == 0) {
        fail(Fault::device_unfit, "is a program, not a shared library");
    }
}

class PeReader {
public:
    explicit PeReader(Bytes file) : file_(file) {
        const Bytes headers = file.from(file.u32(0x3c));
        const auto header = headers.at<FileHeader>(0);
        check_header(header);
        optional_header_ = headers.part(sizeof header, header.optional_header_size);
        const Bytes table = headers.from(sizeof header + header.optional_header_size);
        const std::size_t count = std::min<std::size_t>(header.section_count, max_sections);
        for (std::size_t i = 0; i < count; ++i) {
            sections_.push_back(table.at<SectionHeader>(i * sizeof(SectionHeader)));
        }
        std::ranges::stable_partition(sections_, [](const SectionHeader& section) {
            return (section.flags & (section_executable | section_discardable)) == 0;
        });
    }

    Binary read() {
        binary_.format = BinaryFormat::pe;
        for (const SectionHeader& section : sections_) {
            binary_.contents.push_back(contents(section).view());
        }
        if (const std::uint32_t address = directory(directory_exports)) {
            read_exports(at(address).at<ExportDirectory>(0));
        }
        if (const std::uint32_t address = directory(directory_imports)) {
            for (Bytes rest = at(address); rest.at<ImportDescriptor>(0).name != 0;
                 rest = rest.from(sizeof(ImportDescriptor))) {
                read_imports(rest.at<ImportDescriptor>(0));
            }
        }
        return std::move(binary_);
    }

private:
    void read_exports(const ExportDirectory& exports) {
        binary_.internal_name = at(exports.name).name(0);
        const Bytes names = at(exports.names);
        for (std::uint64_t i = 0; i < exports.name_count; ++i) {
            binary_.exports.push_back(at(names.u32(i * 4)).name(0));
        }
    }

    void read_imports(const ImportDescriptor& descriptor) {
        const std::string_view library = at(descriptor.name).name(0);
        binary_.dependencies.push_back(library);
        for (Bytes rest = at(descriptor.lookups != 0 ? descriptor.lookups : descriptor.addresses);
             rest.u64(0) != 0; rest = rest.from(8)) {
            // Tables that overlap could otherwise list more imports than the file has room for.
            (void)file_.part(0, ++import_count_ * 8);
            if ((rest.u64(0) & import_by_ordinal) == 0) {
                binary_.imports.push_back({at(rest.u32(0)).name(2), library, {}});
            }
        }
    }

    [[nodiscard]] std::uint32_t directory(Directory index) const {
        return index < optional_header_.u32(108) ? optional_header_.u32(112 + index * 8) : 0;
    }

    [[nodiscard]] Bytes contents(const SectionHeader& section) const {
        return file_.part(section.offset, section.file_size);
    }

    // From an address to the end of its section.
    [[nodiscard]] Bytes at(std::uint32_t address) const {
        for (const SectionHeader& section : sections_) {
            if (address - section.address < section.file_size) {
                return contents(section).from(address - section.address);
            }
        }
        return Bytes();
    }

    Bytes file_;
    Bytes optional_header_;
    std::vector<SectionHeader> sections_;
    std::uint64_t import_count_ = 0;
    Binary binary_;
};

}  // namespace

Binary read_pe(Bytes file) { return PeReader(file).read(); }

}  // namespace gantry
