#include "run/files.hpp"

#include <algorithm>

#include "base/parallel.hpp"
#include "lang/printing/array_text.hpp"

namespace gantry {
namespace {

constexpr std::size_t file_threads = 4;
// A process may be allowed as few as 256 descriptors.
constexpr std::size_t most_open_drafts = 32;

struct FileToWrite {
    io::ArrayTarget target;
    std::vector<io::NamedArray> arrays;
};

// Nothing is published if `last_check` throws.
void write_files(const std::vector<FileToWrite>& files, Monitor& monitor,
                 const std::function<void()>& last_check) {
    const Monitor::Timer timer(monitor, Phase::write);
    std::size_t large_files = 0;
    for (const FileToWrite& file : files) {
        large_files += file.arrays.front().array->bytes() >= worth_a_thread ? 1 : 0;
    }
    std::vector<std::optional<io::Draft>> drafts(files.size());
    std::vector<io::Draft*> written(files.size());
    in_parallel(files.size(), std::min(large_files, file_threads), [&](std::size_t i) {
        written[i] = &drafts[i].emplace(files[i].target.path);
        io::write_arrays(*written[i], files[i].target, files[i].arrays);
        if (i >= most_open_drafts) {
            written[i]->close();
        }
    });
    last_check();
    io::Draft::publish(written);
}

}  // namespace

InputReader::InputReader(const Item& item, Monitor& monitor) : item_(item), monitor_(monitor) {
    std::uintmax_t bytes = 0;
    for (const auto& input : item.inputs) {
        std::error_code missing;
        const std::uintmax_t size = file_size(input.second.path, missing);
        bytes += missing ? 0 : size;
    }
    threaded_ = bytes >= worth_a_thread;
    if (threaded_) {
        reading_ = std::async(std::launch::async, &InputReader::read, this);
    }
}

HostArrays InputReader::take() {
    if (item_.inputs.empty()) {
        return {};
    }
    return reading_.valid() ? reading_.get() : read();
}

HostArrays InputReader::read() {
    const Monitor::Timer timer(monitor_, Phase::read);
    HostArrays arrays;
    std::vector<HostArrays::value_type*> entries;
    entries.reserve(item_.inputs.size());
    for (const auto& input : item_.inputs) {
        entries.push_back(&*arrays.try_emplace(input.first).first);
    }
    in_parallel(entries.size(), threaded_ ? file_threads : 1, [&](std::size_t i) {
        auto& [name, array] = *entries[i];
        try {
            array = io::read_array(item_.inputs.at(name), name);
        } catch (const Error& error) {
            fail(error.fault(), "input ", name, ": ", error.what());
        }
    });
    return arrays;
}

void FrameWriter::save(const std::string& name, const HostArray& frame) {
    finish();
    frame_ = frame;
    const std::int64_t number = counts_[name]++;
    std::vector<FileToWrite> files;
    for (const OutputFile& file : std::ranges::find(job_.frames, name, &Output::name)->files) {
        files.push_back({paths_.frame_target(file, item_, number), {{name, &frame_}}});
        io::check_fits(files.back().target, frame.dtype, frame.shape);
    }
    if (!files.empty()) {
        writing_ = std::async(std::launch::async, [this, files = std::move(files)] {
            write_files(files, monitor_, [] {});
            monitor_.update([](RunRecord& record) { ++record.frames; });
        });
    }
}

void FrameWriter::finish() {
    if (writing_.valid()) {
        writing_.get();
    }
    frame_ = {};
}

std::vector<std::filesystem::path> write_outputs(const Job& job, const Item& item,
                                                 const HostArrays& arrays, OutputPaths& paths,
                                                 Monitor& monitor) {
    std::vector<std::filesystem::path> written;
    std::map<std::filesystem::path, std::size_t> positions;
    std::vector<FileToWrite> files;
    for (const Output& output : job.outputs) {
        for (const OutputFile& file : output.files) {
            const HostArray& array = arrays.at(output.name);
            io::ArrayTarget target = paths.target(file, item);
            io::check_fits(target, array.dtype, array.shape);
            const auto [entry, is_new] = positions.try_emplace(target.path, files.size());
            if (is_new) {
                written.push_back(target.path);
                files.push_back({std::move(target), {}});
            }
            files[entry->second].arrays.push_back({output.name, &array});
        }
    }
    if (!files.empty()) {
        write_files(files, monitor, [&] { monitor.check(); });
    }
    return written;
}

std::string printed_outputs(const Job& job, const HostArrays& arrays) {
    std::string printed;
    for (const Output& output : job.outputs) {
        if (output.printed) {
            const std::string value = lang::array_text(arrays.at(output.name));
            const bool one_line = value.find('\n') == std::string::npos;
            printed += output.name + (one_line ? " = " : " =\n") + value + '\n';
        }
    }
    return printed;
}

}  // namespace gantry
