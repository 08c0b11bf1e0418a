#include <algorithm>
#include <cmath>
#include <numeric>

#include "base/nearest.hpp"
#include "io/memory.hpp"
#include "io/table/layout.hpp"
#include "io/table/numbers.hpp"

namespace gantry::io {
namespace {

std::int64_t count_line_ends(std::string_view text) {
    std::int64_t count = 0;
    for (const char end : {'\n', '\r'}) {
        for (std::size_t at = text.find(end); at != std::string_view::npos;
             at = text.find(end, at + 1)) {
            count += text.substr(at).starts_with("\r\n") ? 0 : 1;
        }
    }
    return count;
}

class TableReader {
public:
    TableReader(std::string_view text, const TableOptions& options, const std::string& name)
        : text_(text), name_(name), layout_(find_layout(text, options, name)) {
        for (const Column& column : options.columns) {
            columns_.push_back(std::visit([this](const auto& c) { return position(c); }, column));
        }
        if (columns_.empty()) {
            columns_.resize(layout_.width);
            std::iota(columns_.begin(), columns_.end(), 0);
        }
        filled_.resize(columns_.size());
        decimal_ =
            options.decimal ? *options.decimal : find_decimal_mark(text, layout_, columns_, name);
    }

    HostArray read() {
        const std::int64_t most_rows =
            std::min<std::int64_t>(count_line_ends(text_), text_.size() / layout_.width) + 1;
        HostArray table = allocate_for(name_, DType::float64, {most_rows, std::ssize(columns_)});
        double* next = table.elements<double>().data();
        table.shape[0] = 0;
        RowReader reader(text_, layout_.delimiter);
        Row last;
        for (Row row; reader.next(row);) {
            if (row.comment || row.line < layout_.first_line) {
                continue;
            }
            check_width(row);
            for (std::size_t i = 0; i < columns_.size(); ++i) {
                const std::string_view cell = row.cells[columns_[i]];
                const std::optional<double> value = parse_number(cell, decimal_);
                if (!value) {
                    refuse_cell(row, columns_[i]);
                }
                *next++ = *value;
                filled_[i] |= cell.size();
            }
            ++table.shape[0];
            std::swap(last, row);
        }
        refuse_totals(last, table);
        return table;
    }

    // Margins and delimiters at the ends of lines leave columns with no name and no value.
    void drop_blank_edges(HostArray& table) const {
        const auto is_blank = [&](std::size_t i) { return filled_[i] == 0 && title(i).empty(); };
        std::size_t first = 0;
        std::size_t end = columns_.size();
        while (end > 1 && is_blank(end - 1)) {
            --end;
        }
        while (first + 1 < end && is_blank(first)) {
            ++first;
        }
        const std::size_t kept = end - first;
        double* const cells = table.elements<double>().data();
        for (std::size_t i = 0; kept < columns_.size() && i < kept * table.shape[0]; ++i) {
            cells[i] = cells[i / kept * columns_.size() + first + i % kept];
        }
        table.shape[1] = static_cast<std::int64_t>(kept);
    }

private:
    [[nodiscard]] std::string_view title(std::size_t column) const {
        return column < layout_.header.cells.size() ? layout_.header.cells[column] : "";
    }

    [[nodiscard]] std::size_t position(std::int64_t index) const {
        const auto width = static_cast<std::int64_t>(layout_.width);
        if (index < -width || index >= width) {
            refuse(name_, ": has ", width, " columns, counted from 0, and so no column ", index);
        }
        return index < 0 ? index + width : index;
    }

    [[nodiscard]] std::size_t position(const std::string& wanted) const {
        const std::vector<std::string_view>& titles = layout_.header.cells;
        if (titles.empty()) {
            refuse(name_, ": has no header to name the column \"", wanted,
                   "\"; give its position, counted from 0");
        }
        const std::string place = text(name_, ':', layout_.header.line, ": ");
        const std::vector<std::size_t> found = cells_named(layout_.header, wanted);
        if (found.empty()) {
            refuse(place, "no column is named \"", wanted, "\"; ", suggestion(wanted, titles));
        }
        if (found.size() > 1) {
            refuse(place, found.size(), " columns are named \"", wanted, "\"; give its position");
        }
        const std::size_t column = found.front();
        if (column >= layout_.width || !title(layout_.width).empty() || names_too_few()) {
            refuse(place, "the header has ", titles.size(), " cells, but rows have ", layout_.width,
                   "; make them agree, or give positions in \"columns\"");
        }
        return column;
    }

    // Then nothing says which of the columns is the one without a name.
    [[nodiscard]] bool names_too_few() const {
        RowReader reader(text_, layout_.delimiter);
        Row row;
        while (reader.next(row) && row.line < layout_.first_line) {
        }
        return !is_blank_after(row, layout_.header.cells.size());
    }

    static bool is_blank_after(const Row& row, std::size_t width) {
        return std::all_of(row.cells.begin() + std::min(width, row.cells.size()), row.cells.end(),
                           [](std::string_view cell) { return cell.empty(); });
    }

    void check_width(const Row& row) const {
        if (row.cells.size() < layout_.width || !is_blank_after(row, layout_.width)) {
            refuse(name_, ':', row.line, ": has ", row.cells.size(),
                   row.cells.size() == 1 ? " cell" : " cells", ", but other rows have ",
                   layout_.width, "; complete it, or remove it if it is a note");
        }
    }

    // Its label is in a column that is not read, so it would pass for one more row of data.
    void refuse_totals(const Row& last, const HostArray& table) const {
        const auto is_label = [](std::string_view cell) {
            return same_word(cell, "total") || same_word(cell, "sum") ||
                   same_word(cell, "grand total");
        };
        if (table.shape[0] < 3 || std::ranges::none_of(last.cells, is_label)) {
            return;
        }
        const std::span<double> cells = table.elements<double>();
        for (std::size_t column = 0; column < columns_.size(); ++column) {
            const double total = cells[cells.size() - columns_.size() + column];
            double sum = 0;
            for (std::size_t i = column; i + columns_.size() < cells.size(); i += columns_.size()) {
                sum += std::isnan(cells[i]) ? 0 : cells[i];
            }
            if (std::abs(sum - total) < 1e-3 * std::abs(total)) {
                refuse(name_, ':', last.line, ": holds the totals of the rows above; remove it");
            }
        }
    }

    [[noreturn]] void refuse_cell(const Row& row, std::size_t column) const {
        constexpr std::size_t longest_shown = 40;
        const std::string_view cell = row.cells[column];
        const std::string label =
            title(column).empty() ? text(column) : text('"', title(column), '"');
        const std::string cure =
            is_number(cell) ? text(" with the decimal mark \"", decimal_, "\" that is used above")
            : row.line == layout_.first_line && layout_.header.cells.empty()
                ? text("; if this line names the columns, set \"header\": ", row.line,
                       ", and else correct it or list the other columns in \"columns\"")
                : "; correct it, or list the other columns in \"columns\"";
        refuse(name_, ':', row.line, ": \"", cell.substr(0, longest_shown), "\" in column ", label,
               " is not a number", cure);
    }

    std::string_view text_;
    const std::string& name_;
    TableLayout layout_;
    std::vector<std::size_t> columns_;
    std::vector<std::size_t> filled_;  // For each of them, 0 if all its cells are empty.
    char decimal_ = '.';
};

}  // namespace

HostArray read_table(std::string_view text, const TableOptions& options,
                     const std::string& name) try {
    if (text.find('\0') != std::string_view::npos) {
        refuse(name, ": is not a text file; save the table as CSV in UTF-8");
    }
    if (text.ends_with('\x1A')) {
        text.remove_suffix(1);  // The end-of-file mark of DOS.
    }
    TableReader reader(text, options, name);
    HostArray table = reader.read();
    if (options.columns.empty()) {
        reader.drop_blank_edges(table);
    }
    if (table.shape[1] == 1) {
        table.shape.pop_back();
    }
    return table;
} catch (const RowTooWide& row) {
    refuse(name, ':', row.line, ": has more cells than the limit of ", RowTooWide::max_cells,
           "; put one number on each line, or save it as .npy");
}

}  // namespace gantry::io
