#include "job/path_pattern.hpp"

#include <algorithm>
#include <charconv>

#include "base/nearest.hpp"
#include "base/path.hpp"

namespace gantry {
namespace {

std::size_t parse_width(std::string_view format, const JsonNode& node) {
    constexpr std::size_t widest = 20;
    if (format.ends_with('d')) {
        format.remove_suffix(1);
    }
    std::size_t width = 0;
    const char* const begin = format.data();
    const char* const end = begin + format.size();
    if (!format.starts_with('0') || std::from_chars(begin, end, width).ptr != end ||
        width > widest) {
        node.refuse("the only format that a field takes pads it with zeros, as in {frame:04}");
    }
    return width;
}

}  // namespace

std::filesystem::path portable_path(std::string text) {
    std::ranges::replace(text, '\\', '/');
    return to_path(text);
}

PathPattern::PathPattern(const JsonNode& node) : pieces_(1), node_(node) {
    for (std::string_view rest = node.as_string(); !rest.empty();) {
        Piece& piece = pieces_.back();
        const bool doubled = rest.starts_with("{{") || rest.starts_with("}}");
        if (doubled || (rest[0] != '{' && rest[0] != '}')) {
            piece.literal += rest[0];
            rest.remove_prefix(doubled ? 2 : 1);
            continue;
        }
        const std::size_t close = rest.find('}');
        if (close == std::string_view::npos || close < 2 || rest[1] == ':') {
            node.refuse("braces must hold a name, as in {index}; write {{ or }} for a plain one");
        }
        const std::string_view inside = rest.substr(1, close - 1);
        piece.field = inside.substr(0, inside.find(':'));
        if (piece.field.size() < inside.size()) {
            piece.width = parse_width(inside.substr(piece.field.size() + 1), node);
        }
        rest.remove_prefix(close + 1);
        pieces_.emplace_back();
    }
}

bool PathPattern::uses(std::string_view field) const {
    return std::ranges::find(pieces_, field, &Piece::field) != pieces_.end();
}

std::filesystem::path PathPattern::filled(const Labels& labels) const {
    std::string path;
    for (const auto& [literal, field, width] : pieces_) {
        path += literal;
        if (field.empty()) {
            continue;
        }
        const auto label = labels.find(field);
        if (label == labels.end()) {
            std::vector<std::string_view> known;
            for (const auto& entry : labels) {
                known.emplace_back(entry.first);
            }
            node_.refuse("unknown field {", field, "}; ", suggestion(field, known));
        }
        path.append(width - std::min(width, label->second.size()), '0') += label->second;
    }
    return portable_path(std::move(path));
}

}  // namespace gantry
