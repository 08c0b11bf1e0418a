// The spellings in which CUDA and OpenCL C differ. Everything else is written once.
#pragma once

#include <span>

#include "generator/generate.hpp"
#include "generator/writer.hpp"

namespace gantry::generator {

inline constexpr int64_t warp_size = 32;

// Whether threads can shuffle values within a warp and order their writes across blocks.
inline bool has_ptx(const Target& target) { return target.compute_capability >= 70; }

// Of NVIDIA's GPUs, only those made for computing centres have. Others are taken to.
inline bool has_quick_float64(const Target& target) {
    return target.compute_capability % 10 == 0 && target.compute_capability != 120;
}

// Put before a source only if `name` occurs after it, so it may use those listed earlier.
struct Definition {
    const char* name;
    const char* text;
};

struct Dialect {
    std::vector<Definition> definitions;
    const char* header;          // Of a function, from its threads, name and blocks per unit.
    const char* static_shared;   // Declares `shared`, from its number of 8-byte words.
    const char* dynamic_shared;  // Null if there is no such thing.
    const char* vector_type;     // From the element's type and the width.
    const char* vector_lane;     // From the vector, and the lane in decimal and in hexadecimal.
    const char* vector_value;    // From the vector's type and its lanes.
    std::vector<std::string> options;
};

// `registers` is the most that a thread should have, or 0 to leave that to the compiler.
Dialect dialect_for(const Target& target, bool fast_math, int64_t registers);

// The definitions that `source` needs.
std::string prelude(const Dialect& dialect, const std::string& source);

}  // namespace gantry::generator
