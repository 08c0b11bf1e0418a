#pragma once

#include "lang/syntax/tree.hpp"

namespace gantry::lang {

// Throws a PlacedError for bad syntax, and for Python that is outside the subset.
Module parse(Source source);

}  // namespace gantry::lang
