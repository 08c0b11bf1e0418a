#include "io/draft.hpp"

#include <algorithm>
#include <deque>
#include <mutex>
#include <random>
#include <set>

#include "base/path.hpp"

namespace gantry::io {
namespace {

namespace fs = std::filesystem;

struct HiddenFiles {
    std::mutex mutex;
    std::set<fs::path> paths;
    std::mt19937_64 random{std::random_device()()};
};

HiddenFiles& hidden_files() {
    static HiddenFiles files;
    return files;
}

template <typename Action>
auto writing(const fs::path& path, Action action) {
    try {
        return action();
    } catch (const std::system_error& error) {
        fail(Fault::run_failed, "cannot write ", to_utf8(path), ": ", error.code().message());
    }
}

void refuse_folder(const fs::path& path) {
    if (is_directory(path)) {
        throw std::system_error(std::make_error_code(std::errc::is_a_directory));
    }
}

// Gives a file that is about to be replaced a second name, from which it can be put back.
class EarlierFile {
public:
    EarlierFile(fs::path path, fs::path spare) : path_(std::move(path)), spare_(std::move(spare)) {
        std::error_code ignored;
        existed_ = symlink_status(path_, ignored).type() != fs::file_type::not_found;
        create_hard_link(path_, spare_, ignored);
    }
    EarlierFile(const EarlierFile&) = delete;
    EarlierFile& operator=(const EarlierFile&) = delete;

    ~EarlierFile() {
        std::error_code ignored;
        remove(spare_, ignored);
    }

    void restore() const {
        std::error_code ignored;
        if (existed_) {
            rename(spare_, path_, ignored);
        } else {
            remove(path_, ignored);
        }
    }

private:
    fs::path path_;
    fs::path spare_;
    bool existed_ = false;
};

}  // namespace

Draft::Draft(fs::path path)
    : path_(std::move(path)), file_(writing(path_, [this] { return create(); })) {}

SystemFile Draft::create() {
    const fs::path folder = absolute(path_).parent_path();
    refuse_folder(path_);
    create_directories(folder);
    HiddenFiles& hidden = hidden_files();
    const std::scoped_lock lock(hidden.mutex);
    hidden_path_ = folder / text(".gantry-", std::hex, hidden.random(), ".partial");
    SystemFile file = SystemFile::create(hidden_path_);
    hidden.paths.insert(hidden_path_);
    return file;
}

Draft::~Draft() {
    HiddenFiles& hidden = hidden_files();
    const std::scoped_lock lock(hidden.mutex);
    if (hidden.paths.erase(hidden_path_) != 0) {
        std::error_code ignored;
        remove(hidden_path_, ignored);
    }
}

void Draft::write_at(std::int64_t offset, std::span<const std::byte> bytes) {
    constexpr std::int64_t most_held = 32 << 10;
    const std::int64_t start = offset - (size_ - std::ssize(tail_));
    const std::int64_t end = start + std::ssize(bytes);
    if (start >= 0 && end <= most_held) {
        tail_.resize(std::max(std::ssize(tail_), end));
        std::ranges::copy(bytes, tail_.begin() + start);
    } else {
        flush();
        write_through(offset, bytes);
    }
    size_ = std::max(size_, offset + std::ssize(bytes));
}

void Draft::flush() {
    write_through(size_ - std::ssize(tail_), tail_);
    tail_ = std::vector<std::byte>();
}

void Draft::write_through(std::int64_t offset, std::span<const std::byte> bytes) {
    while (!bytes.empty()) {
        const std::size_t done = writing(path_, [&] { return file_.write_some(offset, bytes); });
        offset += done;
        bytes = bytes.subspan(done);
    }
}

void Draft::reserve(std::int64_t bytes) {
    constexpr std::int64_t worth_reserving = 1 << 20;
    if (bytes >= worth_reserving) {
        file_.reserve(size_ + bytes);
    }
}

void Draft::close() {
    if (!file_.is_open()) {
        return;
    }
    flush();
    const std::scoped_lock lock(hidden_files().mutex);
    writing(path_, [&] {
        file_.keep(hidden_path_);
        // A private file stays private. Some file systems have no permissions to set.
        if (const fs::file_status old = status(path_); exists(old)) {
            std::error_code ignored;
            permissions(hidden_path_, old.permissions(), ignored);
        }
    });
}

void Draft::publish(std::span<Draft* const> drafts) {
    for (Draft* draft : drafts) {
        draft->close();
    }
    HiddenFiles& hidden = hidden_files();
    const std::scoped_lock lock(hidden.mutex);
    std::deque<EarlierFile> earlier;
    try {
        for (Draft* draft : drafts) {
            // Nothing can fail after the last one.
            if (draft != drafts.back()) {
                earlier.emplace_back(draft->path_,
                                     fs::path(draft->hidden_path_).replace_extension("earlier"));
            }
            writing(draft->path_, [&] { rename(draft->hidden_path_, draft->path_); });
            hidden.paths.erase(draft->hidden_path_);
        }
    } catch (...) {
        std::ranges::for_each(earlier, &EarlierFile::restore);
        throw;
    }
}

void Draft::publish() {
    Draft* const self = this;
    publish({&self, 1});
}

void Draft::abandon_all() {
    HiddenFiles& hidden = hidden_files();
    hidden.mutex.lock();
    for (const fs::path& path : hidden.paths) {
        std::error_code ignored;
        remove(path, ignored);
    }
}

void write_whole_file(const fs::path& path, std::string_view contents) {
    Draft draft(path);
    draft.append(contents);
    draft.publish();
}

void require_writable(const fs::path& path) {
    const fs::path first_missing = writing(path, [&] {
        refuse_folder(path);
        fs::path entry = absolute(path);
        while (entry.has_relative_path() && !exists(entry.parent_path())) {
            entry = entry.parent_path();
        }
        return entry;
    });
    const Draft trial(first_missing);
}

}  // namespace gantry::io
