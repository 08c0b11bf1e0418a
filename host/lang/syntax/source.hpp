#pragma once

#include <string>
#include <string_view>

#include "base/error.hpp"

namespace gantry::lang {

// Both count from 1. The column counts bytes.
struct Place {
    int line = 0;
    int column = 0;
};

struct Source {
    std::string name;  // What messages call it: a file's path, or "job.json: program".
    std::string text;
};

// An error whose message already says where in the program it arose.
class PlacedError : public Error {
public:
    // The message reads "name:line:column: problem", then that line, then a caret.
    PlacedError(Fault fault, const Source& source, Place place, std::string_view problem);
};

}  // namespace gantry::lang
