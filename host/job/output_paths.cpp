#include "job/output_paths.hpp"

#include <algorithm>

#include "base/path.hpp"
#include "loader/names.hpp"

namespace gantry {
namespace {

namespace fs = std::filesystem;

// Equal for two paths of one file.
std::string identity(const fs::path& resolved) {
    constexpr bool ignores_case = fs::path::preferred_separator == '\\';
    return ignores_case ? lower_case(to_utf8(resolved)) : to_utf8(resolved);
}

// A path that cannot be looked at is left to fail when it is used.
fs::path without_links(const fs::path& path) {
    const fs::path whole = absolute(path.empty() ? "." : path);
    std::error_code error;
    fs::path resolved = weakly_canonical(whole, error);
    // Taking out ".." after a missing folder can uncover more links.
    if (!error && std::ranges::count(whole, fs::path("..")) > 0) {
        resolved = weakly_canonical(resolved, error);
    }
    resolved = error ? whole.lexically_normal() : resolved;
    return resolved.has_filename() ? resolved : resolved.parent_path();
}

void require_writable_output(const fs::path& path) {
    try {
        io::require_writable(path);
    } catch (const Error& error) {
        fail(error.fault(), error.what(), "; choose another folder with --out");
    }
}

}  // namespace

OutputPaths::OutputPaths(const Job& job, bool for_writing) : out_(without_links(job.out)) {
    for (const fs::path& file : job.files_read()) {
        claims_[identity(resolve(file))] = {};
    }
    std::map<fs::path, fs::path> file_in_folder;
    for (std::int64_t index = 0; index < job.item_count(); ++index) {
        const Item item = job.item(index);
        const auto note = [&](const io::ArrayTarget& target) {
            if (index == 0) {
                file_in_folder[target.path.parent_path()] = target.path;
            }
        };
        for (const Output& output : job.outputs) {
            for (const OutputFile& file : output.files) {
                note(claim(item.labels, {&file, index, &output}));
            }
        }
        for (const Output& frame : job.frames) {
            for (const OutputFile& file : frame.files) {
                note(frame_target(file, item, 0));
            }
        }
    }
    if (for_writing) {
        for (const auto& entry : file_in_folder) {
            require_writable_output(entry.second);
        }
    }
}

io::ArrayTarget OutputPaths::target(const OutputFile& file, const Item& item) {
    const std::scoped_lock lock(mutex_);
    io::ArrayTarget target = file.target;
    target.path = resolve(out_ / file.pattern.filled(item.labels));
    return target;
}

io::ArrayTarget OutputPaths::frame_target(const OutputFile& file, const Item& item,
                                          std::int64_t frame) {
    const std::scoped_lock lock(mutex_);
    Labels labels = item.labels;
    labels["frame"] = std::to_string(frame);
    return claim(labels, {&file, item.index, nullptr});
}

fs::path OutputPaths::resolve(const fs::path& path) {
    fs::path& folder = resolved_folders_[path.parent_path().native()];
    if (folder.empty()) {
        folder = without_links(path.parent_path());
    }
    const fs::path file = folder / path.filename();
    std::error_code ignored;
    return is_symlink(file, ignored) ? without_links(file) : file;
}

io::ArrayTarget OutputPaths::claim(const Labels& labels, const Claim& wanted) {
    const PathPattern& pattern = wanted.file->pattern;
    const fs::path given = pattern.filled(labels);
    io::ArrayTarget target = wanted.file->target;
    target.path = resolve(out_ / given);
    if (std::ranges::mismatch(out_, target.path).in1 != out_.end()) {
        refuse(pattern.place(), ": ", to_utf8(given), " is outside the output folder ",
               to_utf8(out_), "; choose another folder with --out");
    }
    const Claim& held = claims_.try_emplace(identity(target.path), wanted).first->second;
    if (held.file == nullptr) {
        refuse(pattern.place(), ": ", to_utf8(given),
               " would replace a file that the job reads; give it another name, or use --out");
    }
    if (held.item != wanted.item) {
        refuse(pattern.place(), ": items ", held.item, " and ", wanted.item, " would both write ",
               to_utf8(given), "; put {index} or every swept name in the path");
    }
    const bool shared = held.archived != nullptr && wanted.archived != nullptr &&
                        held.archived != wanted.archived && io::format_of(given) == io::Format::npz;
    if (held.file != wanted.file && !shared) {
        refuse(pattern.place(), ": ", to_utf8(given), " is also written by ",
               held.file->pattern.place(), "; only a .npz file holds several arrays");
    }
    return target;
}

}  // namespace gantry
