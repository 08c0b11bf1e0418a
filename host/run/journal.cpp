#include "run/journal.hpp"

#define XXH_INLINE_ALL
#include <xxhash.h>

#include "base/path.hpp"
#include "loader/names.hpp"

namespace gantry {
namespace {

namespace fs = std::filesystem;

std::string digest(std::string_view facts) {
    return std::to_string(XXH64(facts.data(), facts.size(), 0));
}

std::string state_of(const fs::path& file) {
    std::error_code ignored;
    const auto time =
        static_cast<std::int64_t>(last_write_time(file, ignored).time_since_epoch().count());
    return to_utf8(absolute(file).lexically_normal()) + ' ' +
           std::to_string(file_size(file, ignored)) + ' ' +
           std::to_string(static_cast<std::int64_t>(time)) + '\n';
}

std::string text_of(const lang::Param& param) {
    if (const auto* number = std::get_if<Number>(&param.value)) {
        return std::visit(
            [](auto value) { return text(std::hexfloat, std::boolalpha, value, ','); }, *number);
    }
    std::string list = "[";
    for (const lang::Param& item : std::get<std::vector<lang::Param>>(param.value)) {
        list += text_of(item);
    }
    return list + ']';
}

}  // namespace

Journal::Journal(const Setup& setup, OutputPaths& paths) : job_(setup.job), paths_(paths) {
    std::string facts = job_.recipe;
    for (const fs::path& source : job_.source_files()) {
        facts += state_of(source);
    }
    job_stamp_ = digest(facts);

    // Ranks may be on different machines, where appending to one file is not safe.
    const SweepSettings& sweep = setup.settings.sweep;
    const fs::path folder = job_.out.empty() ? "." : job_.out;
    const std::string stem = text(".gantry-sweep-", to_utf8(job_.file.stem()), '.');
    if (sweep.resume) {
        for (const fs::path& file : expand(folder, to_path(stem + '*'))) {
            load(file);
        }
    }
    // A sweep that only prints must work in a read-only folder, so a failure here is no error.
    std::error_code ignored;
    create_directories(folder, ignored);
    const bool continues = sweep.resume || !sweep.finished.empty();
    file_.open(folder / to_path(text(stem, sweep.rank)),
               std::ios::binary | (continues ? std::ios::app : std::ios::trunc));
    file_ << '\n';  // Ends a line that a kill has cut short.
}

void Journal::load(const fs::path& file) {
    std::ifstream lines(file, std::ios::binary);
    std::string stamp;
    std::string sum;
    for (std::string line; std::getline(lines, line);) {
        std::istringstream fields(line);
        std::string record;
        if (std::getline(fields >> stamp >> sum >> std::ws, record) && digest(record) == sum) {
            records_[stamp] = std::move(record);
        }
    }
}

std::string Journal::origin(const Item& item) const {
    std::string facts = job_stamp_;
    for (const auto& [name, param] : item.params) {
        facts += name + '=' + text_of(param);
    }
    for (const auto& [name, source] : item.inputs) {
        facts += name + '=' + state_of(source.path);
    }
    return digest(facts);
}

std::string Journal::stamp(const Item& item, const std::string& origin) const {
    std::string facts = origin;
    for (const Output& output : job_.outputs) {
        for (const OutputFile& file : output.files) {
            facts += state_of(paths_.target(file, item).path);
        }
    }
    for (const Output& frame : job_.frames) {
        for (const OutputFile& file : frame.files) {
            facts += state_of(paths_.frame_target(file, item, 0).path);
        }
    }
    return digest(facts);
}

const std::string* Journal::find(const Item& item, const std::string& origin) const {
    const auto found = records_.empty() ? records_.end() : records_.find(stamp(item, origin));
    return found == records_.end() ? nullptr : &found->second;
}

void Journal::add(const Item& item, const std::string& origin, const std::string& record) {
    const std::string line = stamp(item, origin) + ' ' + digest(record) + ' ' + record + '\n';
    const std::scoped_lock lock(mutex_);
    file_ << line << std::flush;
}

}  // namespace gantry
