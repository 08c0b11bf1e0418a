// Tables of numbers in text: .csv, .tsv and .txt.
#pragma once

#include <optional>
#include <string>
#include <variant>
#include <vector>

#include "base/host_array.hpp"
#include "io/draft.hpp"

namespace gantry::io {

// A name in the header, or a position that counts from 0, or from the end if negative.
using Column = std::variant<std::string, std::int64_t>;

// Whatever is not given is worked out from the text.
struct TableOptions {
    std::vector<Column> columns;
    std::optional<char> delimiter;  // ' ' stands for any run of blanks.
    std::optional<char> decimal;
    std::optional<std::int64_t> header;  // The line that names the columns; 0 if none does.
};

// float64, shaped (rows, columns), or (rows,) if there is one column. Messages start with `name`.
HostArray read_table(std::string_view text, const TableOptions& options, const std::string& name);

// Refuses an array that is no table, or that `header`, unless it is empty, does not fit.
void check_table(DType dtype, const Shape& shape, const std::vector<std::string>& header,
                 const std::string& name);

// Each number has the fewest digits that read back as the same number.
void write_table(Draft& draft, const HostArray& array, char delimiter,
                 const std::vector<std::string>& header);

// The text as a cell that a spreadsheet shows as it is, and never takes for a formula.
std::string text_cell(std::string_view text);

}  // namespace gantry::io
