// A table's text as rows of cells.
#pragma once

#include <cstdint>
#include <exception>
#include <string_view>
#include <vector>

namespace gantry::io {

struct Row {
    std::int64_t line = 0;  // Counts from 1.
    bool comment = false;   // It starts with #, which is not part of its first cell.
    // Without the quotes and blanks around them. A doubled quote inside one stays doubled.
    std::vector<std::string_view> cells;
};

// Thrown for a row with more cells than any table needs, each of which would take memory.
struct RowTooWide : std::exception {
    static constexpr std::size_t max_cells = 10'000'000;

    explicit RowTooWide(std::int64_t line) : line(line) {}

    std::int64_t line;
};

class RowReader {
public:
    // A `delimiter` of ' ' stands for any run of blanks.
    RowReader(std::string_view text, char delimiter) : rest_(text), delimiter_(delimiter) {}

    // Passes over rows in which nothing is written. False at the end.
    bool next(Row& row);

private:
    bool read_cells(Row& row);
    std::string_view read_cell();
    bool skip_quoted();
    void skip_blanks();
    [[nodiscard]] bool at_line_end() const;

    std::string_view rest_;
    char delimiter_;
    std::int64_t line_ = 1;
};

}  // namespace gantry::io
