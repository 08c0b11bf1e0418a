#include <array>
#include <boost/algorithm/string/replace.hpp>
#include <charconv>
#include <cmath>

#include "io/elements.hpp"
#include "io/table/numbers.hpp"
#include "io/table/table.hpp"

namespace gantry::io {
namespace {

std::int64_t width_of(const Shape& shape) { return shape.size() == 2 ? shape[1] : 1; }

template <typename Element>
void append_number(std::string& text, Element value) {
    if constexpr (std::is_floating_point_v<Element>) {
        value = std::isnan(value) ? std::abs(value) : value;
    }
    std::array<char, 32> digits{};
    text.append(digits.data(),
                std::to_chars(digits.data(), digits.data() + digits.size(), +value).ptr);
}

}  // namespace

void check_table(DType dtype, const Shape& shape, const std::vector<std::string>& header,
                 const std::string& name) {
    if (is_complex(dtype)) {
        refuse(name, ": a table cannot hold complex numbers; write .real and .imag, or use .npy");
    }
    if (shape.size() > 2) {
        refuse(name, ": a table cannot hold the shape ", shape_text(shape),
               "; reshape it to two dimensions, or use .npy");
    }
    if (!header.empty() && std::ssize(header) != width_of(shape)) {
        refuse(name, ": \"columns\" has ", header.size(), " names, but the array has ",
               width_of(shape), " columns");
    }
}

void write_table(Draft& draft, const HostArray& array, char delimiter,
                 const std::vector<std::string>& header) {
    constexpr std::size_t flush_bytes = 1 << 20;
    std::string text;
    for (const std::string& title : header) {
        text += text_cell(title);
        text += &title == &header.back() ? '\n' : delimiter;
    }
    const std::int64_t width = width_of(array.shape);
    visit_elements(array, [&]<typename Element>(std::span<Element> elements) {
        if constexpr (!is_complex_element<Element>) {
            std::int64_t column = 0;
            for (const Element value : elements) {
                append_number(text, value);
                column = column + 1 == width ? 0 : column + 1;
                text += column == 0 ? '\n' : delimiter;
                if (text.size() >= flush_bytes) {
                    draft.append(text);
                    text.clear();
                }
            }
        }
    });
    draft.append(text);
}

std::string text_cell(std::string_view text) {
    std::string cell(text);
    if (cell.find_first_of("=+-@\t\r") == 0 && !is_number(cell)) {
        cell.insert(0, 1, '\'');
    }
    if (cell.find_first_of(",;|\"# \t\r\n") == std::string::npos) {
        return cell;
    }
    return '"' + boost::replace_all_copy(cell, "\"", "\"\"") + '"';
}

}  // namespace gantry::io
