// A library on disk that this process could load, read without running it.
#pragma once

#include <filesystem>

#include "loader/binary.hpp"
#include "loader/os.hpp"

namespace gantry {

class BinaryFile {
public:
    // Throws a verdict that reads on from the file's name.
    explicit BinaryFile(std::filesystem::path path);

    [[nodiscard]] const std::filesystem::path& path() const { return path_; }
    [[nodiscard]] const Binary& binary() const { return binary_; }

    // What this file imports from the library called `name`.
    [[nodiscard]] std::vector<std::string> imports_from(std::string_view name) const;
    // Throws a verdict that names the first of `functions` that it lacks.
    void require_exports(const std::vector<std::string>& functions) const;

private:
    std::filesystem::path path_;
    os::Mapping mapping_;
    Binary binary_;
};

}  // namespace gantry
