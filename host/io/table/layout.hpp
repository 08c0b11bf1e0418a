// Works out how a table is laid out from its first rows.
#pragma once

#include "io/table/rows.hpp"
#include "io/table/table.hpp"

namespace gantry::io {

struct TableLayout {
    char delimiter = ',';
    std::int64_t first_line = 0;  // Of the data.
    std::size_t width = 0;        // Cells in a row, empty ones at its end included.
    Row header;                   // With no cells if there is none.
};

// The positions of that name: as it is spelled, or failing that in any case.
std::vector<std::size_t> cells_named(const Row& header, const std::string& name);

TableLayout find_layout(std::string_view text, const TableOptions& options,
                        const std::string& name);

// '.' or ','. Refuses a table in which nothing tells a decimal mark from a thousands mark.
char find_decimal_mark(std::string_view text, const TableLayout& layout,
                       const std::vector<std::size_t>& columns, const std::string& name);

}  // namespace gantry::io
