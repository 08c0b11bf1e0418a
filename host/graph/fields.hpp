// Recasts a loop's step as arithmetic on fields: arrays of one shape, each read at a point or near
// it. Slices and edge assignments are widened, staggered grids are padded to the largest, and an
// array with a short axis of components is split into one field for each.
#pragma once

#include "graph/loop.hpp"

namespace gantry::graph {

struct FieldStep {
    TracedStep step;  // Carries the fields.
    // The arrays that the original step carried, from the fields' values.
    std::function<Nodes(const Nodes& fields)> arrays_from;
};

// Nothing if the step has no such form, or would gain nothing by it.
std::optional<FieldStep> as_fields(const TracedStep& step);

}  // namespace gantry::graph
