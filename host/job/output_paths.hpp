// Where a job's files go, and the rules on where they may not.
#pragma once

#include <mutex>

#include "job/job.hpp"

namespace gantry {

// Safe to use from several threads.
class OutputPaths {
public:
    // Refuses, over all items, a path that leaves the output folder, would replace a file that the
    // job reads, or is used twice. Fails if a folder cannot be written and `for_writing` is set.
    OutputPaths(const Job& job, bool for_writing);

    // With the file's path, absolute and free of links.
    [[nodiscard]] io::ArrayTarget target(const OutputFile& file, const Item& item);
    // The same rules apply to each further frame as it comes.
    [[nodiscard]] io::ArrayTarget frame_target(const OutputFile& file, const Item& item,
                                               std::int64_t frame);

private:
    struct Claim {
        const OutputFile* file;  // Null for a file that the job reads.
        std::int64_t item;
        const Output* archived;  // Set if other outputs may join this one in its file.
    };

    std::filesystem::path resolve(const std::filesystem::path& path);
    io::ArrayTarget claim(const Labels& labels, const Claim& wanted);

    std::mutex mutex_;
    std::filesystem::path out_;
    std::map<std::filesystem::path::string_type, std::filesystem::path> resolved_folders_;
    std::map<std::string, Claim> claims_;
};

}  // namespace gantry
