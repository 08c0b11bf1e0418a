// A library in this process. It is never unloaded, since GPU libraries do not survive that.
#pragma once

#include <filesystem>
#include <string>

namespace boost::dll {
class shared_library;
}

namespace gantry {

class SharedLibrary {
public:
    enum class Binding { now, on_first_call };

    // `file` is absolute. Throws a verdict that reads on from the file's name.
    explicit SharedLibrary(const std::filesystem::path& file, Binding binding = Binding::now);

    // Null if it has none.
    [[nodiscard]] void* symbol(const std::string& name) const;

private:
    const boost::dll::shared_library* library_;
};

}  // namespace gantry
