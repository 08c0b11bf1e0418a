#include "base/nearest.hpp"

#include <algorithm>
#include <cctype>
#include <numeric>

#include "base/text.hpp"

namespace gantry {
namespace {

std::size_t edit_distance(std::string_view a, std::string_view b) {
    const auto lower = [](unsigned char letter) { return std::tolower(letter); };
    std::vector<std::size_t> row(b.size() + 1);
    std::iota(row.begin(), row.end(), 0);
    for (const char letter : a) {
        std::size_t diagonal = row[0]++;
        for (std::size_t j = 0; j < b.size(); ++j) {
            const std::size_t replaced = diagonal + (lower(letter) == lower(b[j]) ? 0 : 1);
            diagonal = row[j + 1];
            row[j + 1] = std::min({replaced, row[j] + 1, diagonal + 1});
        }
    }
    return row.back();
}

}  // namespace

std::string_view nearest_word(std::string_view word, const std::vector<std::string_view>& known) {
    constexpr std::size_t longest_word = 200;
    if (word.size() > longest_word) {
        return {};
    }
    std::string_view nearest;
    std::size_t least = std::min<std::size_t>(word.size() / 2, 3) + 1;
    for (const std::string_view candidate : known) {
        if (const std::size_t distance = edit_distance(word, candidate); distance < least) {
            least = distance;
            nearest = candidate;
        }
    }
    return nearest;
}

std::string suggestion(std::string_view word, const std::vector<std::string_view>& known) {
    constexpr std::size_t most_listed = 24;
    if (const std::string_view nearest = nearest_word(word, known); !nearest.empty()) {
        return text("did you mean \"", nearest, "\"?");
    }
    if (known.empty()) {
        return "there are none";
    }
    const std::vector listed(known.begin(), known.begin() + std::min(known.size(), most_listed));
    return text("the choices are ", joined(listed), known.size() > most_listed ? ", ..." : "");
}

}  // namespace gantry
