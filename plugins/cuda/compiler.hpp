// Compiles CUDA source with NVRTC, which is loaded only when the disk cache has no answer.
#pragma once

#include <string>
#include <vector>

#include "gantry/ext/source.h"
#include "gpus.hpp"

namespace gantry::cuda {

struct Compilation {
    std::string source;
    std::vector<std::string> options;
    std::vector<std::string> entries;  // As the source spells them.
    bool minimal = true;  // Uses no textures and no runtime API, and so compiles sooner.
    bool cached = true;
};

struct Binary {
    std::vector<std::string> symbols;  // The entries' names in the image.
    std::string image;                 // A cubin, or PTX for a GPU that is newer than NVRTC.
};

// Thread-safe.
Binary compile(const gantry_host& host, const Gpu& gpu, const Compilation& compilation);

// With checks of the entry's parameters, so that a mismatch is a compiler error.
Compilation compilation_of(const gantry_source& source);

}  // namespace gantry::cuda
