// Writes the code for a kernel's instructions at several points at once. A value is computed once
// for all the points that it does not vary between, and is reused for as long as it is in scope.
#pragma once

#include "generator/points.hpp"

namespace gantry::generator {

// Computes `roots` and all that they need, loads first. Any REDUCE, CARRY or STEP must be assigned.
void evaluate(Function& function, const Ids& roots, const Points& points);

// Computes only the part of that work which passes `invariant`, ahead of a loop.
void hoist(Function& function, const Ids& roots, const Points& points,
           const InstructionTest& invariant);

// The name of a value that has been computed or assigned.
std::string value_at(const Function& function, Id id, const Point& point);
void assign(Function& function, Id id, const Point& point, const std::string& value);

// Computes and carries out `stores`.
void run_stores(Function& function, const Ids& stores, const Points& points);
// Stores only for the packs that are live, but computes for all together.
void run_stores(Function& function, const Ids& stores, const std::vector<Pack>& packs);

// The value of an instruction that touches no memory and no other point.
std::string compute(Function& function, const gantry_instruction& instruction, const Point& point,
                    const std::vector<std::string>& operands);

}  // namespace gantry::generator
