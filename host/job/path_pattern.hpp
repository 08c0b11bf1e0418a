// Output paths with fields in them, such as "frames/{alpha}_{frame:04}.png".
#pragma once

#include <filesystem>
#include <map>
#include <string>
#include <vector>

#include "base/json.hpp"

namespace gantry {

// What each name looks like in a path.
using Labels = std::map<std::string, std::string>;

// Takes backslashes for slashes, so that a job written on Windows runs anywhere.
std::filesystem::path portable_path(std::string text);

class PathPattern {
public:
    explicit PathPattern(const JsonNode& node);

    [[nodiscard]] std::string place() const { return node_.place(); }
    [[nodiscard]] bool uses(std::string_view field) const;
    // Refuses a field that has no label.
    [[nodiscard]] std::filesystem::path filled(const Labels& labels) const;

private:
    struct Piece {
        std::string literal;  // Comes before the field.
        std::string field;    // Empty in the last piece.
        std::size_t width = 0;
    };

    std::vector<Piece> pieces_;
    JsonNode node_;
};

}  // namespace gantry
