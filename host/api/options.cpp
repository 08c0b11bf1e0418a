#include "api/options.hpp"

#include "base/nearest.hpp"
#include "base/path.hpp"

namespace gantry {
namespace {

using Change = PreparedJob::Change;

std::int64_t as_count(const JsonNode& value) {
    if (value.as_integer() < 0 || value.as_integer() > INT32_MAX) {
        value.refuse("expected a number from 0 to ", INT32_MAX);
    }
    return value.as_integer();
}

void set_share(Setup& setup, const JsonNode& value) {
    const auto& pair = value.items();
    if (pair.size() != 2 || as_count(pair[0]) >= as_count(pair[1])) {
        value.refuse("expected a rank and a larger count of ranks, as in [2, 8]");
    }
    setup.settings.sweep.rank = as_count(pair[0]);
    setup.settings.sweep.ranks = as_count(pair[1]);
}

struct Option {
    std::string_view name;
    Change change;
    void (*set)(Setup& setup, const JsonNode& value);
};

// Those whose values are JSON.
constexpr Option options[] = {
    {"timeout", Change::nothing,
     [](Setup& s, const JsonNode& v) { s.job.timeout = parse_timeout(v); }},
    {"share", Change::nothing, set_share},
    {"files", Change::program,
     [](Setup& s, const JsonNode& v) { s.settings.write_files = v.as_bool(); }},
    {"fusion", Change::program, [](Setup& s, const JsonNode& v) { s.settings.fuse = v.as_bool(); }},
    {"profile", Change::nothing,
     [](Setup& s, const JsonNode& v) { s.settings.profile = v.as_bool(); }},
    {"listings", Change::nothing,
     [](Setup& s, const JsonNode& v) { s.settings.listings = v.as_bool(); }},
    {"timed_runs", Change::devices,
     [](Setup& s, const JsonNode& v) { s.settings.timed_runs = as_count(v); }},
    {"item", Change::arguments, [](Setup& s, const JsonNode& v) { s.settings.item = as_count(v); }},
    {"resume", Change::nothing,
     [](Setup& s, const JsonNode& v) { s.settings.sweep.resume = v.as_bool(); }},
    {"all_devices", Change::devices,
     [](Setup& s, const JsonNode& v) { s.settings.sweep.all_devices = v.as_bool(); }},
    {"local_rank", Change::devices,
     [](Setup& s, const JsonNode& v) { s.settings.sweep.local_rank = as_count(v); }},
};

}  // namespace

void set_option(PreparedJob& job, const std::string& name, const std::string& value) {
    if (name == "device") {
        job.change(Change::devices).settings.devices = parse_selectors(value, "device");
        return;
    }
    if (name == "out") {
        job.change(Change::program).job.out = to_path(value);
        return;
    }
    std::vector<std::string_view> known = {"device", "out"};
    for (const Option& option : options) {
        if (option.name == name) {
            option.set(job.change(option.change), JsonNode::parse(value, name));
            return;
        }
        known.push_back(option.name);
    }
    refuse("unknown option \"", name, "\"; ", suggestion(name, known));
}

}  // namespace gantry
