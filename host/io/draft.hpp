// Files that appear whole or not at all.
#pragma once

#include <filesystem>
#include <span>
#include <string_view>
#include <vector>

#include "base/error.hpp"
#include "io/system.hpp"

namespace gantry::io {

// What will become the file `path` if it is published, and else leaves no trace. Every failure is
// Fault::run_failed.
class Draft {
public:
    // Makes any missing folders.
    explicit Draft(std::filesystem::path path);
    Draft(const Draft&) = delete;
    Draft& operator=(const Draft&) = delete;
    ~Draft();

    [[nodiscard]] std::int64_t size() const { return size_; }
    void append(std::span<const std::byte> bytes) { write_at(size_, bytes); }
    void append(std::string_view text) { append(std::as_bytes(std::span(text))); }
    void write_at(std::int64_t offset, std::span<const std::byte> bytes);
    // Says that about so many bytes will be appended, which may make that quicker.
    void reserve(std::int64_t bytes);
    // Gives up its descriptor early, after which a kill may leave its hidden file behind.
    void close();

    // Replaces all of the files or, if it fails, none of them.
    static void publish(std::span<Draft* const> drafts);
    void publish();

    // For a process that is about to end at once: lets a publication finish, removes all drafts,
    // and blocks any thread that would make another.
    static void abandon_all();

private:
    SystemFile create();
    void flush();
    void write_through(std::int64_t offset, std::span<const std::byte> bytes);

    std::filesystem::path path_;
    std::filesystem::path hidden_path_;
    SystemFile file_;
    std::int64_t size_ = 0;
    std::vector<std::byte> tail_;  // The end of the file, held back to gather small writes.
};

void write_whole_file(const std::filesystem::path& path, std::string_view contents);

// Fails now, rather than after a long run, if `path` cannot be written. Makes no folder.
void require_writable(const std::filesystem::path& path);

}  // namespace gantry::io
