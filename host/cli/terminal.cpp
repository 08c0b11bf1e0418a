#include "cli/terminal.hpp"

#define FMT_HEADER_ONLY
#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <cerrno>
#include <cstdio>
#include <cstring>
#include <utility>

#include "base/clock.hpp"
#include "base/error.hpp"
#include "lang/printing/format_spec.hpp"
#include "loader/os.hpp"

namespace gantry::cli {
namespace {

bool progress_is_shown = false;

bool is_terminal() {
    static const bool answer = terminal_width() > 0 && os::environment("TERM") != "dumb";
    return answer;
}

void write_error_stream(std::string_view text) { std::fwrite(text.data(), 1, text.size(), stderr); }

std::string rough_time_text(double ms) {
    return ms < 120'000 ? fmt::format("{:.0f} s", std::max(ms / 1000, 1.0)) : time_text(ms);
}

}  // namespace

void erase_progress(bool always) {
    if ((std::exchange(progress_is_shown, false) || always) && is_terminal()) {
        write_error_stream("\r\033[K");
    }
}

void print_result(std::string_view text) {
    erase_progress();
    const bool written =
        std::fwrite(text.data(), 1, text.size(), stdout) == text.size() && std::fflush(stdout) == 0;
    if (!written && errno != EPIPE) {
        fail(Fault::run_failed, "cannot write to standard output: ", std::strerror(errno));
    }
}

void print_note(std::string_view line) {
    erase_progress();
    write_error_stream(text("gantry: ", line, '\n'));
}

void print_error(std::string_view message) {
    const bool colour = is_terminal() && os::environment("NO_COLOR").empty();
    print_note(text(colour ? "\033[1;31merror:\033[0m " : "error: ",
                    message.substr(0, message.find_last_not_of('\n') + 1)));
}

void ProgressBar::show(std::int64_t done, std::int64_t total) {
    constexpr double delay_ms = 500;
    const double now = now_ms();
    if (total != total_ || done < latest_.done) {
        total_ = total;
        first_ = latest_ = {done, now};
    } else if (done > latest_.done) {
        latest_ = {done, now};
    }
    if ((done == 0 && total == 0) || now - first_.at_ms < delay_ms || !is_terminal()) {
        erase_progress();
        return;
    }
    write_error_stream(text('\r', line_at(now).substr(0, terminal_width() - 1), "\033[K"));
    progress_is_shown = true;
}

std::string ProgressBar::line_at(double now) const {
    constexpr int bar_width = 30;
    const std::int64_t done = latest_.done;
    std::string time = rough_time_text(now - first_.at_ms) + " so far";
    if (done > total_) {
        return text("step ", done, ", ", time);
    }
    if (done > first_.done) {
        const double step_ms = (latest_.at_ms - first_.at_ms) / (done - first_.done);
        const double into_step_ms = std::min(now - latest_.at_ms, step_ms);
        time = rough_time_text((step_ms * (total_ - done)) - into_step_ms) + " left";
    }
    const double share = static_cast<double>(done) / total_;
    return fmt::format("{:3}% [{:<{}}] {}/{}, {}", static_cast<int>(100 * share),
                       std::string(static_cast<int>(share * bar_width), '#'), bar_width, done,
                       total_, time);
}

std::string aligned(const Rows& rows) {
    // One long cell should not push all the other rows apart.
    constexpr std::size_t widest = 60;
    std::vector<std::size_t> widths;
    for (const auto& row : rows) {
        widths.resize(std::max(widths.size(), row.size()));
        for (std::size_t i = 0; i < row.size(); ++i) {
            widths[i] = std::clamp(lang::character_count(row[i]), widths[i], widest);
        }
    }
    std::string page;
    for (const auto& row : rows) {
        std::string line;
        for (std::size_t i = 0; i < row.size(); ++i) {
            line += row[i];
            line.append(widths[i] - std::min(widths[i], lang::character_count(row[i])) + 2, ' ');
        }
        std::ranges::replace_if(line, [](unsigned char byte) { return byte < ' '; }, ' ');
        page += line.substr(0, line.find_last_not_of(' ') + 1) + '\n';
    }
    return page;
}

std::string size_text(std::int64_t bytes) {
    static constexpr std::array units = {"B", "kB", "MB", "GB", "TB", "PB", "EB"};
    auto size = static_cast<double>(bytes);
    std::size_t unit = 0;
    while (size >= 999.5) {
        size /= 1000;
        ++unit;
    }
    return fmt::format("{:.3g} {}", size, units[unit]);
}

std::string time_text(double ms) {
    if (ms >= 120'000) {
        return ms < 7'200'000 ? fmt::format("{:.0f} min", ms / 60'000)
                              : fmt::format("{:.1f} h", ms / 3'600'000);
    }
    return ms < 999.5 ? fmt::format("{:.3g} ms", ms) : fmt::format("{:.3g} s", ms / 1000);
}

}  // namespace gantry::cli
