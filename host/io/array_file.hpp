// Arrays in files of any format, which a file's ending names.
#pragma once

#include <filesystem>
#include <optional>

#include "io/npz.hpp"
#include "io/picture.hpp"
#include "io/table/table.hpp"

namespace gantry::io {

enum class Format { npy, npz, table, png, raw };

// Refuses an unknown ending.
Format format_of(const std::filesystem::path& path);

struct ArraySource {
    std::filesystem::path path;
    std::optional<std::string> key;  // In a .npz archive.
    std::optional<DType> dtype;      // What a raw file holds, or what any other is converted to.
    std::optional<Shape> shape;      // One extent may be -1.
    TableOptions table;
};

// `name` is the program's name for it, which is the key to look for if none is given.
HostArray read_array(const ArraySource& source, const std::string& name);
// The same without its elements, which are not read if that can be avoided.
HostArray describe_array(const ArraySource& source, const std::string& name);

struct ArrayTarget {
    std::filesystem::path path;
    PictureStyle picture;
    std::vector<std::string> header;  // Of a table.
};

// Refuses an array that the target's format cannot hold.
void check_fits(const ArrayTarget& target, DType dtype, const Shape& shape);

// Only a .npz archive takes more than one array.
void write_arrays(Draft& draft, const ArrayTarget& target, const std::vector<NamedArray>& arrays);

}  // namespace gantry::io
