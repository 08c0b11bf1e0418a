// Reads ELF as the system's loader does: through the segments, since sections may be stripped.
#include <algorithm>
#include <map>

#include "loader/binary.hpp"

namespace gantry {
namespace {

constexpr std::uint16_t machine_x86_64 = 62;
constexpr std::uint16_t type_shared_object = 3;
constexpr std::uint32_t segment_load = 1;
constexpr std::uint32_t segment_dynamic = 2;
constexpr std::uint32_t segment_executable = 1;
constexpr std::uint64_t flag_program = 0x08000000;
constexpr std::uint8_t binding_local = 0;
constexpr std::uint8_t binding_weak = 2;
constexpr std::uint16_t version_is_base = 1;
// Far above what linkers write. It bounds the work that a hostile file can ask for.
constexpr std::size_t max_segments = 256;

enum Tag : std::uint64_t {
    tag_end = 0,
    tag_needed = 1,
    tag_hash = 4,
    tag_strings = 5,
    tag_symbols = 6,
    tag_soname = 14,
    tag_rpath = 15,
    tag_runpath = 29,
    tag_gnu_hash = 0x6ffffef5,
    tag_symbol_versions = 0x6ffffff0,
    tag_flags = 0x6ffffffb,
    tag_versions_defined = 0x6ffffffc,
    tag_versions_needed = 0x6ffffffe,
};

struct SegmentHeader {
    std::uint32_t type, flags;
    std::uint64_t offset, address, physical_address, file_size, memory_size, alignment;
};

struct Symbol {
    std::uint32_t name;
    std::uint8_t info, other;
    std::uint16_t section;
    std::uint64_t value, size;
};

struct VersionNeed {
    std::uint16_t revision, count;
    std::uint32_t file, first, next;
};

struct VersionNeedEntry {
    std::uint32_t hash;
    std::uint16_t flags, index;
    std::uint32_t name, next;
};

struct VersionDefinition {
    std::uint16_t revision, flags, index, count;
    std::uint32_t hash, first, next;
};

void check_header(Bytes file) {
    if (file.at<std::uint8_t>(4) == 1) {
        throw ForeignBinary("is a 32-bit library, and Gantry is 64-bit");
    }
    if (const std::uint16_t machine = file.u16(18); machine != machine_x86_64) {
        throw ForeignBinary(text("is built for another architecture (",
                                 machine == 183 ? "ARM64" : text("ELF machine ", machine),
                                 "), not x86-64"));
    }
    if (file.u16(16) != type_shared_object) {
        fail(Fault::device_unfit, "is not a shared library");
    }
    // The section table comes last, so it is the first thing that a short copy loses.
    (void)file.part(file.u64(40), std::uint64_t{file.u16(58)} * file.u16(60));
}

class ElfReader {
public:
    explicit ElfReader(Bytes file) : file_(file) {
        read_segments();
        read_tags();
    }

    Binary read() {
        strings_ = table(tag_strings);
        binary_.format = BinaryFormat::elf;
        binary_.internal_name = name_in(tag_soname);
        binary_.run_path = name_in(tags_.contains(tag_runpath) ? tag_runpath : tag_rpath);
        for (const std::uint64_t name : needed_) {
            binary_.dependencies.push_back(strings_.name(name));
        }
        read_versions_needed();
        read_versions_defined();
        read_symbols();
        return std::move(binary_);
    }

private:
    void read_segments() {
        const std::size_t count = std::min<std::size_t>(file_.u16(56), max_segments);
        const Bytes headers = file_.part(file_.u64(32), count * sizeof(SegmentHeader));
        for (std::size_t i = 0; i < count; ++i) {
            const auto segment = headers.at<SegmentHeader>(i * sizeof(SegmentHeader));
            if (segment.type == segment_load) {
                segments_.push_back(segment);
            } else if (segment.type == segment_dynamic) {
                dynamic_ = contents(segment);
            }
        }
        std::ranges::stable_partition(segments_, [](const SegmentHeader& segment) {
            return (segment.flags & segment_executable) == 0;
        });
        for (const SegmentHeader& segment : segments_) {
            binary_.contents.push_back(contents(segment).view());
        }
    }

    void read_tags() {
        for (std::uint64_t at = 0; dynamic_.u64(at) != tag_end; at += 16) {
            tags_[dynamic_.u64(at)] = dynamic_.u64(at + 8);
            if (dynamic_.u64(at) == tag_needed) {
                needed_.push_back(dynamic_.u64(at + 8));
            }
        }
        if (tags_.contains(tag_flags) && (tags_[tag_flags] & flag_program) != 0) {
            fail(Fault::device_unfit, "is a program, not a shared library");
        }
    }

    void read_versions_needed() {
        if (!tags_.contains(tag_versions_needed)) {
            return;
        }
        for (Bytes rest = table(tag_versions_needed);;) {
            const auto need = rest.at<VersionNeed>(0);
            Bytes entries = rest.from(need.first);
            for (std::uint16_t i = 0; i < need.count; ++i) {
                const auto entry = entries.at<VersionNeedEntry>(0);
                const Import origin{{}, strings_.name(need.file), strings_.name(entry.name)};
                if (!origins_.emplace(entry.index, origin).second) {
                    fail(Fault::device_unfit, "is damaged; copy or install it again");
                }
                entries = entries.from(entry.next);
            }
            if (need.next == 0) {
                return;
            }
            rest = rest.from(need.next);
        }
    }

    void read_versions_defined() {
        if (!tags_.contains(tag_versions_defined)) {
            return;
        }
        for (Bytes rest = table(tag_versions_defined);;) {
            const auto definition = rest.at<VersionDefinition>(0);
            if ((definition.flags & version_is_base) == 0) {
                binary_.versions.push_back(strings_.name(rest.u32(definition.first)));
            }
            if (definition.next == 0) {
                return;
            }
            rest = rest.from(definition.next);
        }
    }

    void read_symbols() {
        const std::uint64_t count = symbol_count();
        const Bytes symbols = table(tag_symbols).part(0, count * sizeof(Symbol));
        const bool versioned = tags_.contains(tag_symbol_versions);
        const Bytes versions = versioned ? table(tag_symbol_versions) : Bytes();
        for (std::uint64_t i = 1; i < count; ++i) {
            const auto symbol = symbols.at<Symbol>(i * sizeof(Symbol));
            const int binding = symbol.info >> 4;
            if (symbol.section != 0 && binding != binding_local) {
                binary_.exports.push_back(strings_.name(symbol.name));
            } else if (symbol.section == 0 && binding != binding_weak) {
                Import wanted = versioned ? origins_[versions.u16(i * 2)] : Import{};
                wanted.symbol = strings_.name(symbol.name);
                binary_.imports.push_back(wanted);
            }
        }
    }

    // Only the hash tables tell where the symbols end.
    [[nodiscard]] std::uint64_t symbol_count() const {
        if (!tags_.contains(tag_gnu_hash)) {
            return table(tag_hash).u32(4);
        }
        const Bytes hash = table(tag_gnu_hash);
        const std::uint64_t bucket_count = hash.u32(0);
        const std::uint64_t first_hashed = hash.u32(4);
        const Bytes buckets = hash.from(16 + std::uint64_t{hash.u32(8)} * 8);
        std::uint64_t last = 0;
        for (std::uint64_t i = 0; i < bucket_count; ++i) {
            last = std::max<std::uint64_t>(last, buckets.u32(i * 4));
        }
        if (last < first_hashed) {
            return first_hashed;
        }
        const Bytes chains = buckets.from(bucket_count * 4);
        while ((chains.u32((last - first_hashed) * 4) & 1) == 0) {
            ++last;
        }
        return last + 1;
    }

    [[nodiscard]] Bytes contents(const SegmentHeader& segment) const {
        return file_.part(segment.offset, segment.file_size);
    }

    // From the address that the tag holds to the end of its segment.
    [[nodiscard]] Bytes table(Tag tag) const {
        if (const auto found = tags_.find(tag); found != tags_.end()) {
            for (const SegmentHeader& segment : segments_) {
                if (found->second - segment.address < segment.file_size) {
                    return contents(segment).from(found->second - segment.address);
                }
            }
        }
        return Bytes();
    }

    [[nodiscard]] std::string_view name_in(Tag tag) const {
        const auto found = tags_.find(tag);
        return found == tags_.end() ? std::string_view() : strings_.name(found->second);
    }

    Bytes file_;
    Bytes dynamic_;
    Bytes strings_;
    std::vector<SegmentHeader> segments_;
    std::map<std::uint64_t, std::uint64_t> tags_;
    std::vector<std::uint64_t> needed_;
    std::map<std::uint16_t, Import> origins_;  // By version index.
    Binary binary_;
};

}  // namespace

Binary read_elf(Bytes file) {
    check_header(file);
    return ElfReader(file).read();
}

}  // namespace gantry
