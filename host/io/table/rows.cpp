#include "io/table/rows.hpp"

#include <algorithm>
#include <array>

namespace gantry::io {
namespace {

constexpr std::string_view no_break_space = "\xC2\xA0";

bool is_blank(char letter) { return letter == ' ' || letter == '\t'; }
bool is_line_end(char letter) { return letter == '\n' || letter == '\r'; }

std::string_view trimmed(std::string_view cell) {
    while (!cell.empty() && (is_blank(cell.front()) || cell.starts_with(no_break_space))) {
        cell.remove_prefix(is_blank(cell.front()) ? 1 : no_break_space.size());
    }
    while (!cell.empty() && (is_blank(cell.back()) || cell.ends_with(no_break_space))) {
        cell.remove_suffix(is_blank(cell.back()) ? 1 : no_break_space.size());
    }
    return cell;
}

bool starts_comment(std::string_view line) {
    static constexpr std::array spreadsheet_errors = {"#N/A",   "#DIV/0!", "#VALUE!", "#REF!",
                                                      "#NAME?", "#NUM!",   "#NULL!"};
    const auto starts_line = [&](const char* error) { return line.starts_with(error); };
    return line.starts_with('#') && std::ranges::none_of(spreadsheet_errors, starts_line);
}

}  // namespace

bool RowReader::next(Row& row) {
    while (!rest_.empty()) {
        row.line = line_;
        const bool written = read_cells(row);
        if (!rest_.empty()) {
            rest_.remove_prefix(rest_.starts_with("\r\n") ? 2 : 1);
            ++line_;
        }
        if (written) {
            return true;
        }
    }
    return false;
}

bool RowReader::read_cells(Row& row) {
    row.cells.clear();
    skip_blanks();
    row.comment = starts_comment(rest_);
    if (row.comment) {
        rest_.remove_prefix(1);
        skip_blanks();
    }
    // A quoted empty cell is how a single column shows a missing value.
    const bool quoted = rest_.starts_with('"');
    bool written = false;
    while (row.cells.size() < RowTooWide::max_cells) {
        written |= !row.cells.emplace_back(read_cell()).empty();
        skip_blanks();
        if (at_line_end()) {
            return written || (quoted && row.cells.size() == 1);
        }
        if (delimiter_ != ' ') {
            rest_.remove_prefix(1);
            skip_blanks();
        }
    }
    throw RowTooWide(row.line);
}

std::string_view RowReader::read_cell() {
    const char* const start = rest_.data();
    const bool quoted = skip_quoted();
    const char other_end = delimiter_ == ' ' ? '\t' : delimiter_;
    const auto end = std::ranges::find_if(rest_, [&](char letter) {
        return letter == delimiter_ || letter == other_end || is_line_end(letter);
    });
    rest_.remove_prefix(end - rest_.begin());
    const std::string_view cell = trimmed({start, static_cast<std::size_t>(rest_.data() - start)});
    return quoted && cell.ends_with('"') ? trimmed(cell.substr(1, cell.size() - 2)) : cell;
}

// A quote that is never closed, or is closed in the middle of a cell, is ordinary text. Taking it
// for a quote would swallow the rows that follow.
bool RowReader::skip_quoted() {
    if (!rest_.starts_with('"')) {
        return false;
    }
    std::size_t close = rest_.find('"', 1);
    while (close != std::string_view::npos && rest_.substr(close).starts_with("\"\"")) {
        close = rest_.find('"', close + 2);
    }
    if (close == std::string_view::npos) {
        return false;
    }
    const char after = close + 1 < rest_.size() ? rest_[close + 1] : '\n';
    if (after != delimiter_ && !is_blank(after) && !is_line_end(after)) {
        return false;
    }
    line_ += std::ranges::count(rest_.substr(0, close), '\n');
    rest_.remove_prefix(close + 1);
    return true;
}

void RowReader::skip_blanks() {
    while (!rest_.empty() && is_blank(rest_.front()) &&
           (rest_.front() == ' ' || delimiter_ != '\t')) {
        rest_.remove_prefix(1);
    }
}

bool RowReader::at_line_end() const { return rest_.empty() || is_line_end(rest_.front()); }

}  // namespace gantry::io
