// Results go to standard output and everything else to standard error, which is plain text unless
// it is a terminal.
#pragma once

#include <string>
#include <vector>

#include "cli/process.hpp"

namespace gantry::cli {

// Fails if it cannot be written, unless a reader has merely closed the pipe.
void print_result(std::string_view text);
void print_note(std::string_view line);
void print_error(std::string_view message);

// Appears once a loop has run for a while. Anything else that is printed replaces it.
class ProgressBar {
public:
    // `total` is 0 if it is not known, and both are 0 between loops.
    void show(std::int64_t done, std::int64_t total);

private:
    struct Mark {
        std::int64_t done = 0;
        double at_ms = 0;
    };

    [[nodiscard]] std::string line_at(double now) const;

    Mark first_;
    Mark latest_;  // When `done` last changed.
    std::int64_t total_ = -1;
};

// Wipes a bar that this process or, with `always`, a worker may have left.
void erase_progress(bool always = false);

using Rows = std::vector<std::vector<std::string>>;

// Lines of aligned columns, with control characters made harmless.
std::string aligned(const Rows& rows);

// Such as "1.5 MB" and "12.3 ms".
std::string size_text(std::int64_t bytes);
std::string time_text(double ms);

}  // namespace gantry::cli
