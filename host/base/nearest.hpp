#pragma once

#include <string>
#include <string_view>
#include <vector>

namespace gantry {

// The known word that is the fewest edits from `word`, ignoring case. Empty if none is close.
std::string_view nearest_word(std::string_view word, const std::vector<std::string_view>& known);

// Ends a message about an unknown word: `did you mean "a"?`, or else `the choices are a, b`.
std::string suggestion(std::string_view word, const std::vector<std::string_view>& known);

}  // namespace gantry
