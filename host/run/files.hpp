// An item's files, read and written while the device does other work.
#pragma once

#include <future>

#include "job/output_paths.hpp"
#include "run/monitor.hpp"

namespace gantry {

using HostArrays = std::map<std::string, HostArray>;

// Fewer bytes are read or written in less time than it takes to hand them to another thread.
constexpr std::int64_t worth_a_thread = 32 << 10;

class InputReader {
public:
    // Starts reading at once, unless there is little to read.
    InputReader(const Item& item, Monitor& monitor);

    // Keeps no copy, so that the device may adopt the memory. A later call reads the files again.
    HostArrays take();

private:
    HostArrays read();

    const Item& item_;
    Monitor& monitor_;
    bool threaded_ = false;
    std::future<HostArrays> reading_;
};

// Writes one frame while the program computes the next.
class FrameWriter {
public:
    FrameWriter(const Job& job, const Item& item, OutputPaths& paths, Monitor& monitor)
        : job_(job), item_(item), paths_(paths), monitor_(monitor) {}

    void save(const std::string& name, const HostArray& frame);
    void finish();

private:
    const Job& job_;
    const Item& item_;
    OutputPaths& paths_;
    Monitor& monitor_;
    std::map<std::string, std::int64_t> counts_;
    HostArray frame_;  // It may share a device's buffer, which only this thread may give back.
    std::future<void> writing_;
};

// All of the item's files or none of them. Returns their paths.
std::vector<std::filesystem::path> write_outputs(const Job& job, const Item& item,
                                                 const HostArrays& arrays, OutputPaths& paths,
                                                 Monitor& monitor);

// A line or more for each output that goes to "-".
std::string printed_outputs(const Job& job, const HostArrays& arrays);

}  // namespace gantry
