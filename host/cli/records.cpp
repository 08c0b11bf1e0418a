#include "cli/records.hpp"

#include <boost/algorithm/string/replace.hpp>
#include <boost/algorithm/string/trim.hpp>
#include <iomanip>

#include "base/json_output.hpp"
#include "cli/commands.hpp"

namespace gantry::cli {
namespace {

std::vector<std::string> lines_of(const std::string& program) {
    std::vector<std::string> lines;
    std::istringstream stream(program);
    for (std::string line; std::getline(stream, line);) {
        lines.push_back(boost::trim_copy(line));
    }
    return lines;
}

struct Track {
    std::string name;
    double busy_until_ms = 0;
};

Json name_event(const char* kind, std::size_t track, const std::string& name) {
    return {{"name", kind}, {"ph", "M"}, {"pid", 1}, {"tid", track}, {"args", {{"name", name}}}};
}

Json span_event(const Json& span, std::size_t track, const std::vector<std::string>& program) {
    Json event = {{"name", span["name"]},
                  {"ph", "X"},
                  {"pid", 1},
                  {"tid", track},
                  {"ts", span["start_ms"].get<double>() * 1000},
                  {"dur", span["ms"].get<double>() * 1000}};
    const auto lines = span["lines"].get<std::vector<int>>();
    if (!lines.empty()) {
        event["name"] = text(span["name"].get<std::string>(), ", line ", lines_text(lines));
        event["args"]["lines"] = lines;
    }
    for (const int line : lines) {
        if (line >= 1 && line <= std::ssize(program)) {
            event["args"][text("line ", line)] = program[line - 1];
        }
    }
    return event;
}

}  // namespace

Json full_report(const Outcome& outcome, const Job* job) {
    Json report = {{"device", or_null(outcome.device)},
                   {"skipped", Json::array()},
                   {"libraries", Json::array()},
                   {"math", job != nullptr && job->fast_math ? "fast" : "exact"},
                   {"kernels", Json::array()},
                   {"files", Json::array()},
                   {"times_ms", Json::object()}};
    if (outcome.result.empty()) {
        for (const Skip& skip : outcome.skipped) {
            report["skipped"].push_back({{"selector", skip.selector}, {"reason", skip.reason}});
        }
    } else {
        report = Json::parse(outcome.result);
    }
    for (const auto& item : outcome.items) {
        report["items"].push_back(Json::parse(item.second));
    }
    return report;
}

std::string trace_of(const Json& report, const lang::Source& program) {
    const std::vector<std::string> lines = lines_of(program.text);
    std::multimap<double, const Json*> by_start;
    for (const Json& span : report.at("timeline")) {
        by_start.emplace(span["start_ms"], &span);
    }
    Json events = Json::array({name_event("process_name", 0, "gantry")});
    std::vector<Track> tracks;
    for (const auto& [start_ms, span] : by_start) {
        const std::string name = span->at("track");
        // Perfetto drops a span that overlaps another of its track, as those of two devices would.
        auto track = std::ranges::find_if(tracks, [&, start = start_ms](const Track& each) {
            return each.name == name && each.busy_until_ms <= start;
        });
        if (track == tracks.end()) {
            track = tracks.insert(track, {name});
            events.push_back(name_event("thread_name", tracks.size(), name));
        }
        track->busy_until_ms = start_ms + span->at("ms").get<double>();
        events.push_back(span_event(*span, track - tracks.begin() + 1, lines));
    }
    return json_text({{"traceEvents", events}, {"displayTimeUnit", "ms"}}) + '\n';
}

Rows item_rows(const Json& items) {
    std::vector<std::string> header{"item"};
    for (const auto& value : items.front()["values"].items()) {
        header.push_back(value.key());
    }
    header.insert(header.end(), {"device", "ms", "printed", "error"});
    Rows rows{header};
    for (const Json& item : items) {
        std::vector<std::string>& row = rows.emplace_back(1, item["index"].dump());
        for (const Json& value : item["values"]) {
            row.push_back(value);
        }
        const std::string printed = boost::trim_right_copy(item["printed"].get<std::string>());
        const std::string error = item.contains("error") ? item["error"]["message"] : "";
        const bool found_no_device = item["device"].is_null();
        row.insert(row.end(), {found_no_device ? "" : item["device"],
                               text(std::fixed, std::setprecision(2), item["ms"].get<double>()),
                               boost::replace_all_copy(printed, "\n", "; "),
                               found_no_device ? boost::replace_all_copy(error, "\n  ", "; ")
                                               : error.substr(0, error.find('\n'))});
    }
    return rows;
}

std::string csv_of(const Rows& rows) {
    std::string csv;
    for (const auto& row : rows) {
        for (const std::string& cell : row) {
            csv += io::text_cell(cell);
            csv += &cell == &row.back() ? '\n' : ',';
        }
    }
    return csv;
}

}  // namespace gantry::cli
