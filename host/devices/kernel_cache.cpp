#include "devices/kernel_cache.hpp"

#define XXH_INLINE_ALL
#include <xxhash.h>

#include <algorithm>
#include <fstream>
#include <iomanip>
#include <random>
#include <vector>

#include "base/path.hpp"
#include "base/text.hpp"
#include "loader/names.hpp"
#include "loader/os.hpp"

namespace gantry {
namespace fs = std::filesystem;
namespace {

// Entries are spread over folders by their first digit. Each folder has its share of the limit,
// so that a write need look at only a small part of the cache.
constexpr std::string_view shard_names = "0123456789abcdef";
constexpr std::size_t digest_size = 32;

std::string digest(std::string_view bytes, std::uint64_t seed = 0) {
    const XXH128_hash_t hash = XXH3_128bits_withSeed(bytes.data(), bytes.size(), seed);
    return text(std::hex, std::setfill('0'), std::setw(16), hash.high64, std::setw(16), hash.low64);
}

// It depends on the key too, so that an entry under another's name is a miss.
std::string checksum(std::string_view key, std::string_view value) {
    return digest(value, XXH3_64bits(key.data(), key.size()));
}

fs::path entry_path(const fs::path& folder, std::string_view key) {
    const std::string name = digest(key);
    return folder / name.substr(0, 1) / (name + ".kernel");
}

struct Entry {
    fs::path path;
    std::uint64_t bytes;
    fs::file_time_type used;
};

// Includes what a writer that was killed left behind.
std::vector<Entry> entries_in(const fs::path& shard) {
    std::vector<Entry> entries;
    for (const fs::path& file : os::names_in(shard)) {
        const std::string name = to_utf8(file);
        if (name.find_first_not_of(shard_names) == digest_size && name_matches("*.kernel*", name)) {
            std::error_code gone;
            Entry entry{shard / file, fs::file_size(shard / file, gone), {}};
            if (!gone) {
                entry.used = fs::last_write_time(entry.path, gone);
                entries.push_back(std::move(entry));
            }
        }
    }
    return entries;
}

std::vector<Entry> all_entries(const fs::path& folder) {
    std::vector<Entry> entries;
    for (const char shard : folder.empty() ? "" : shard_names) {
        std::ranges::move(entries_in(folder / std::string(1, shard)), std::back_inserter(entries));
    }
    return entries;
}

void shrink(const fs::path& shard, std::uint64_t kept_bytes) {
    std::vector<Entry> entries = entries_in(shard);
    std::ranges::sort(entries, std::greater(), &Entry::used);
    std::uint64_t bytes = 0;
    for (const Entry& entry : entries) {
        bytes += entry.bytes;
        if (std::error_code ignored; bytes > kept_bytes) {
            fs::remove(entry.path, ignored);
        }
    }
}

}  // namespace

std::optional<std::string> KernelCache::read(std::string_view key) const {
    const fs::path path = entry_path(folder_, key);
    std::error_code error;
    const std::uint64_t size = folder_.empty() ? 0 : fs::file_size(path, error);
    if (error || size < digest_size || size > limit_bytes_) {
        return std::nullopt;
    }
    std::string stored(digest_size, 0);
    std::string value(size - digest_size, 0);
    std::ifstream(path, std::ios::binary)
        .read(stored.data(), digest_size)
        .read(value.data(), std::ssize(value));
    if (stored != checksum(key, value)) {
        return std::nullopt;
    }
    fs::last_write_time(path, fs::file_time_type::clock::now(), error);
    return value;
}

void KernelCache::write(std::string_view key, std::string_view value) const {
    const std::uint64_t share = limit_bytes_ / shard_names.size();
    const std::uint64_t size = digest_size + value.size();
    if (folder_.empty() || size > share) {
        return;
    }
    const fs::path path = entry_path(folder_, key);
    std::error_code error;
    fs::create_directories(path.parent_path(), error);
    shrink(path.parent_path(), share - size);

    const fs::path draft = fs::path(path) += text('.', std::random_device()());
    std::ofstream file(draft, std::ios::binary);
    file << checksum(key, value) << value;
    file.close();
    if (file) {
        fs::rename(draft, path, error);
    }
    fs::remove(draft, error);
}

KernelCache::Usage KernelCache::usage() const {
    Usage usage;
    for (const Entry& entry : all_entries(folder_)) {
        ++usage.entries;
        usage.bytes += entry.bytes;
    }
    return usage;
}

KernelCache::Usage KernelCache::clear() const {
    Usage removed;
    for (const Entry& entry : all_entries(folder_)) {
        if (std::error_code ignored; fs::remove(entry.path, ignored)) {
            ++removed.entries;
            removed.bytes += entry.bytes;
        }
    }
    return removed;
}

}  // namespace gantry
