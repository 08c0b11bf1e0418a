// NumPy's .npz format: a ZIP archive of .npy files.
#pragma once

#include <optional>
#include <vector>

#include "io/draft.hpp"
#include "io/input_file.hpp"

namespace gantry::io {

// With no `key`, reads the archive's only array, or else the one called `usual_key`.
HostArray read_npz(const InputFile& file, const std::optional<std::string>& key,
                   const std::string& usual_key);

struct NamedArray {
    std::string name;
    const HostArray* array;
};

void write_npz(Draft& draft, const std::vector<NamedArray>& arrays);

}  // namespace gantry::io
