#include "lang/syntax/source.hpp"

#include <algorithm>

namespace gantry::lang {
namespace {

constexpr std::size_t shown_either_side = 80;

bool continues_character(char byte) { return (byte & 0xC0) == 0x80; }

std::string_view line_at(std::string_view rest, int line) {
    for (; line > 1; --line) {
        const std::size_t end = rest.find('\n');
        rest = end == std::string_view::npos ? "" : rest.substr(end + 1);
    }
    return rest.substr(0, rest.find('\n'));
}

std::size_t character_start(std::string_view line, std::size_t offset) {
    while (offset > 0 && offset < line.size() && continues_character(line[offset])) {
        --offset;
    }
    return std::min(offset, line.size());
}

// The line, cut down if it is long, with a caret below the byte at `offset`.
std::string excerpt(std::string_view line, std::size_t offset) {
    offset = character_start(line, offset);
    const std::size_t first = character_start(line, offset - std::min(offset, shown_either_side));
    const std::size_t last = character_start(line, offset + shown_either_side);
    std::string shown = first > 0 ? "    ..." : "    ";
    std::string caret(shown.size(), ' ');
    for (std::size_t at = first; at < last; ++at) {
        const char byte = line[at];
        const bool is_control = byte != '\t' && (byte == 0x7F || (byte & 0xE0) == 0);
        shown += is_control ? '?' : byte;
        if (at < offset && !continues_character(byte)) {
            caret += byte == '\t' ? '\t' : ' ';
        }
    }
    return text(shown, last < line.size() ? "..." : "", '\n', caret, '^');
}

}  // namespace

PlacedError::PlacedError(Fault fault, const Source& source, Place place, std::string_view problem)
    : Error(fault, text(source.name, ':', place.line, ':', place.column, ": ", problem, '\n',
                        excerpt(line_at(source.text, place.line), std::max(place.column - 1, 0)))) {
}

}  // namespace gantry::lang
