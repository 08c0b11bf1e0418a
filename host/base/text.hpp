#pragma once

#include <sstream>
#include <string>
#include <string_view>

namespace gantry {

// The pieces, streamed one after another.
template <typename... Pieces>
std::string text(const Pieces&... pieces) {
    std::ostringstream stream;
    (stream << ... << pieces);
    return std::move(stream).str();
}

template <typename Range>
std::string joined(const Range& items, std::string_view separator = ", ") {
    std::ostringstream stream;
    std::string_view before;
    for (const auto& item : items) {
        stream << before << item;
        before = separator;
    }
    return std::move(stream).str();
}

}  // namespace gantry
