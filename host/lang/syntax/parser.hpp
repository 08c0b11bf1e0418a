#pragma once

#include "lang/syntax/tree.hpp"

namespace gantry::lang {

constexpr std::int64_t max_program_bytes = 16 << 20;

// Throws a PlacedError for bad syntax, and for Python that is outside the subset.
Module parse(Source source);

}  // namespace gantry::lang
