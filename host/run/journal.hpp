#pragma once

#include <fstream>
#include <mutex>
#include <unordered_map>

#include "job/output_paths.hpp"
#include "run/setup.hpp"

namespace gantry {

// The items of a sweep that are done, kept in a hidden file in the output folder so that a later
// run can resume. An item counts as done only while its recipe, its arguments and the sizes and
// times of all its files stay as they were. Safe to use from several threads.
class Journal {
public:
    Journal(const Setup& setup, OutputPaths& paths);

    // What the item starts from. Take it before the inputs are read, since they may then change.
    [[nodiscard]] std::string origin(const Item& item) const;
    // The record that was added for this item, if the sweep is resuming and it still counts.
    [[nodiscard]] const std::string* find(const Item& item, const std::string& origin) const;
    // `record` is one line.
    void add(const Item& item, const std::string& origin, const std::string& record);

private:
    [[nodiscard]] std::string stamp(const Item& item, const std::string& origin) const;
    void load(const std::filesystem::path& file);

    const Job& job_;
    OutputPaths& paths_;
    std::string job_stamp_;
    std::unordered_map<std::string, std::string> records_;  // By stamp.
    std::mutex mutex_;
    std::ofstream file_;
};

}  // namespace gantry
