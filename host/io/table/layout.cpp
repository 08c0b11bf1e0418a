#include "io/table/layout.hpp"

#include <algorithm>
#include <map>

#include "io/table/numbers.hpp"

namespace gantry::io {
namespace {

using Rows = std::vector<Row>;

constexpr char no_delimiter = '\n';

bool is_text(std::string_view cell) { return !is_missing(cell) && !is_number(cell); }
bool is_not_text(std::string_view cell) { return !is_text(cell); }
// A row of units may follow the header, but "about 3" and "#DIV/0!" are mistakes in the data.
bool is_no_unit(std::string_view cell) {
    const auto is_letter = [](char c) { return (c >= 'a' && c <= 'z') || (c >= 'A' && c <= 'Z'); };
    return is_missing(cell) || cell.find_first_of("0123456789#") != std::string_view::npos ||
           std::ranges::none_of(cell, is_letter);
}
bool has_number(const Row& row) {
    return !row.comment && std::ranges::any_of(row.cells, is_number);
}
bool has_text(const Row& row) { return std::ranges::any_of(row.cells, is_text); }
std::size_t filled_cells(const Row& row) {
    return row.cells.size() - std::ranges::count(row.cells, std::string_view());
}

// The first rows from `first_line` on, with only the last of each run of comments.
Rows sample_rows(std::string_view text, char delimiter, std::int64_t first_line) {
    constexpr std::size_t most_rows = 200;
    constexpr std::size_t least_rows = 8;
    constexpr std::size_t most_cells = 20'000;
    Rows rows;
    std::size_t cells = 0;
    RowReader reader(text, delimiter);
    Row row;
    while (rows.size() < (cells < most_cells ? most_rows : least_rows) && reader.next(row)) {
        if (row.line < first_line) {
            continue;
        }
        if (row.comment && !rows.empty() && rows.back().comment) {
            rows.pop_back();
        }
        cells += row.cells.size();
        rows.push_back(row);
    }
    return rows;
}

// The one that splits the most rows into cells with a number among them. Of equals, a comma comes
// late because it may be a decimal mark, and blanks come last because text holds them.
char find_delimiter(std::string_view text, std::int64_t first_line) {
    struct Candidate {
        char delimiter;
        bool allows_text;
    };
    static constexpr Candidate candidates[] = {{'\t', true}, {';', true}, {'|', true},
                                               {' ', false}, {',', true}, {' ', true}};
    const Rows lines = sample_rows(text, no_delimiter, first_line);
    const std::int64_t last_line = lines.empty() ? 0 : lines.back().line;
    char best = no_delimiter;
    // Lines that are one number each, whichever delimiter is meant.
    std::int64_t best_count = std::ranges::count_if(lines, [](const Row& line) {
        return line.cells[0].find_first_of(", ") == std::string_view::npos && has_number(line);
    });
    const auto occurs = [&](char letter) { return text.find(letter) != std::string_view::npos; };
    for (const auto& [delimiter, allows_text] : candidates) {
        if (!occurs(delimiter) && (delimiter != ' ' || !occurs('\t'))) {
            continue;
        }
        std::int64_t count = 0;
        bool only_numbers = false;
        for (const Row& row : sample_rows(text, delimiter, first_line)) {
            if (row.cells.size() > 1 && has_number(row) && (allows_text || !has_text(row))) {
                count += row.line <= last_line ? 1 : 0;
                only_numbers = only_numbers || !has_text(row);
            }
        }
        if (count > best_count || (best == no_delimiter && only_numbers)) {
            best = delimiter;
            best_count = count;
        }
    }
    return best;
}

// What the rows of data look like, going by most of them.
class DataPattern {
public:
    explicit DataPattern(const Rows& rows) {
        std::map<std::size_t, int> votes;
        for (const Row& row : rows) {
            if (has_number(row)) {
                // A title may hold a number, so a row without text counts for more.
                const int count = votes[row.cells.size()] += has_text(row) ? 2 : 3;
                width_ = count > votes[width_] ? row.cells.size() : width_;
            }
        }
        for (std::size_t column = 0; column < width_; ++column) {
            int balance = 0;
            for (const Row& row : rows) {
                if (row.cells.size() == width_ && has_number(row)) {
                    balance += is_number(row.cells[column]) ? 1 : 0;
                    balance -= is_text(row.cells[column]) ? 1 : 0;
                }
            }
            if (balance >= 0) {
                numeric_columns_.push_back(column);
            }
        }
    }

    [[nodiscard]] std::size_t width() const { return width_; }

    [[nodiscard]] bool is_sound_data(const Row& row) const {
        return has_number(row) && (!has_text(row) || in_numeric_columns(row, is_not_text));
    }

    // True of a row with a mistake too, which must be reported rather than taken for a title.
    [[nodiscard]] bool may_be_data(const Row& row, bool below_header) const {
        if (row.comment || !has_text(row)) {
            return !row.comment;
        }
        if (has_number(row)) {
            return below_header || row.cells.size() == width_;
        }
        return below_header && in_numeric_columns(row, is_no_unit);
    }

    [[nodiscard]] bool may_be_header(const Row& row) const {
        return has_text(row) && std::ranges::none_of(row.cells, is_number) &&
               row.cells.size() + 1 >= width_ && row.cells.size() <= width_ + 1 &&
               filled_cells(row) >= (width_ + 1) / 2;
    }

private:
    [[nodiscard]] bool in_numeric_columns(const Row& row, bool (*holds)(std::string_view)) const {
        return row.cells.size() == width_ &&
               std::ranges::all_of(numeric_columns_,
                                   [&](std::size_t column) { return holds(row.cells[column]); });
    }

    std::size_t width_ = 0;
    std::vector<std::size_t> numeric_columns_;
};

Rows::const_iterator find_header(const Rows& rows, const DataPattern& pattern,
                                 const std::vector<Column>& columns) {
    const auto data =
        std::ranges::find_if(rows, [&](const Row& row) { return pattern.is_sound_data(row); });
    const auto names_a_column = [&](const Row& row) {
        return std::ranges::any_of(columns, [&](const Column& column) {
            const auto* name = std::get_if<std::string>(&column);
            return name != nullptr && !cells_named(row, *name).empty();
        });
    };
    const auto merit = [&](const Row& row) {
        return std::tuple(names_a_column(row), row.cells.size() == pattern.width(),
                          filled_cells(row));
    };
    auto best = rows.end();
    bool interrupted = false;  // Of equals the first wins, unless it stands apart as a title.
    for (auto row = rows.begin(); row != rows.end() && row <= data; ++row) {
        // Names may be numbers, such as years, so even what looks like data may be the header.
        const bool eligible = names_a_column(*row) || (row < data && pattern.may_be_header(*row));
        if (eligible && (best == rows.end() || merit(*row) > merit(*best) ||
                         (interrupted && merit(*row) == merit(*best)))) {
            best = row;
            interrupted = false;
        } else if (!eligible) {
            interrupted = true;
        }
    }
    return best;
}

// In "x,y" above "1,5,2,5", some of the commas are decimal marks.
void refuse_split_decimals(const Row& above, const Row& data, const std::string& name) {
    const auto is_whole = [](std::string_view cell) {
        return !cell.empty() && cell.find_first_not_of("-0123456789") == std::string_view::npos;
    };
    const auto wholes = static_cast<std::size_t>(std::ranges::count_if(data.cells, is_whole));
    const std::size_t names = above.cells.size();
    if (!above.comment && !has_number(above) && above.line + 1 == data.line &&
        names < filled_cells(data) && data.cells.size() <= 2 * names &&
        wholes >= 2 * (data.cells.size() - names)) {
        refuse(name, ':', data.line, ": has ", data.cells.size(), " cells, but the line above has ",
               names,
               "; if these are decimal commas, save the table with semicolons or set "
               "\"delimiter\": \";\", and if that line is a title, set \"header\": ",
               above.line);
    }
}

}  // namespace

std::vector<std::size_t> cells_named(const Row& header, const std::string& name) {
    std::vector<std::size_t> exact;
    std::vector<std::size_t> loose;
    for (std::size_t i = 0; i < header.cells.size(); ++i) {
        if (same_word(header.cells[i], name)) {
            (header.cells[i] == name ? exact : loose).push_back(i);
        }
    }
    return exact.empty() ? loose : exact;
}

TableLayout find_layout(std::string_view text, const TableOptions& options,
                        const std::string& name) {
    const std::int64_t start = options.header.value_or(0);
    TableLayout layout;
    layout.delimiter = options.delimiter ? *options.delimiter : find_delimiter(text, start + 1);
    const Rows rows = sample_rows(text, layout.delimiter, start + 1);
    const DataPattern pattern(rows);
    auto data = rows.begin();
    if (options.header) {
        RowReader reader(text, layout.delimiter);
        for (Row row; reader.next(row) && row.line <= start;) {
            layout.header = row.line == start ? row : Row();
        }
        data = std::ranges::find(rows, false, &Row::comment);
    } else {
        if (const auto header = find_header(rows, pattern, options.columns); header != rows.end()) {
            layout.header = *header;
            data = header + 1;
        }
        data = std::find_if(data, rows.end(), [&](const Row& row) {
            return pattern.may_be_data(row, !layout.header.cells.empty());
        });
    }
    if (data == rows.end()) {
        refuse(name, rows.empty()
                         ? ": the table is empty"
                         : ": its first rows hold no number; "
                           "remove any units or symbols, or give the line of its \"header\"");
    }
    if (layout.delimiter == ',' && !options.header && !options.delimiter && data != rows.begin()) {
        refuse_split_decimals(*(data - 1), *data, name);
    }
    layout.first_line = data->line;
    layout.width = pattern.width() > 0 ? pattern.width() : data->cells.size();
    return layout;
}

char find_decimal_mark(std::string_view text, const TableLayout& layout,
                       const std::vector<std::size_t>& columns, const std::string& name) {
    // Semicolons are used where the comma is the decimal mark, so there 1.234 is the doubtful form.
    const char usual = layout.delimiter == ';' ? ',' : '.';
    const char other = usual == ',' ? '.' : ',';
    if (text.find(layout.delimiter == ',' ? '"' : other) == std::string_view::npos) {
        return usual;
    }
    std::string doubt;
    RowReader reader(text, layout.delimiter);
    for (Row row; reader.next(row);) {
        if (row.comment || row.line < layout.first_line || row.cells.size() < layout.width) {
            continue;
        }
        for (const std::size_t column : columns) {
            const std::string_view cell = row.cells[column];
            const bool fits_usual = parse_number(cell, usual).has_value();
            if (fits_usual != parse_number(cell, other).has_value()) {
                return fits_usual ? usual : other;
            }
            if (fits_usual && doubt.empty() && cell.find(other) != std::string_view::npos) {
                doubt = gantry::text(name, ':', row.line, ": in ", cell, ", \"", other,
                                     "\" may be a decimal mark or a thousands mark; set "
                                     "\"decimal\" to \".\" or \",\"");
            }
        }
    }
    if (!doubt.empty()) {
        refuse(doubt);
    }
    return usual;
}

}  // namespace gantry::io
