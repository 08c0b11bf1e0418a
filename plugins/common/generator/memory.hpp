// Loads and stores, merged into vectors wherever alignment can be proved.
#pragma once

#include "generator/points.hpp"

namespace gantry::generator {

// The element `base + offset` of a buffer.
struct Address {
    std::uint64_t buffer = 0;
    std::string base;
    int64_t offset = 0;
    int64_t multiple = 1;  // Of which `base` is known to be one.
    std::string guard;     // Where it is false, a load gives 1 and touches no memory.
};

// Where a load or store goes at `point`, moved by `moved` elements unless that is empty.
Address address_of(Function& function, const gantry_instruction& access, const Point& point,
                   const std::string& moved = "");

// Returns the name of each value.
std::vector<std::string> load(Function& function, const std::vector<Address>& addresses);

void store(Function& function, const std::vector<Address>& addresses,
           const std::vector<std::string>& values);

void combine_atomically(Function& function, gantry_combine combine, const Address& address,
                        const std::string& value);

}  // namespace gantry::generator
