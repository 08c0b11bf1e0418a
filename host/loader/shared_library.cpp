#include "loader/shared_library.hpp"

#include <boost/dll/shared_library.hpp>
#include <map>
#include <mutex>

#include "base/error.hpp"
#include "loader/os.hpp"

namespace gantry {
namespace {

struct LoadedLibraries {
    std::mutex mutex;
    std::map<boost::dll::shared_library::native_handle_t, boost::dll::shared_library> by_handle;
};

const boost::dll::shared_library* keep_for_ever(const boost::dll::shared_library& library) {
    static auto* const loaded = new LoadedLibraries;
    const std::scoped_lock lock(loaded->mutex);
    const auto handle = library.native();
    return &loaded->by_handle.try_emplace(handle, library).first->second;
}

}  // namespace

SharedLibrary::SharedLibrary(const std::filesystem::path& file, Binding binding) {
    const auto mode =
        static_cast<boost::dll::load_mode::type>(os::load_flags(binding == Binding::now));
    std::error_code error;
    boost::dll::shared_library library(std::filesystem::path(file).make_preferred(), mode, error);
    if (error) {
        fail(Fault::device_unfit, "could not be loaded: ", os::load_failure(error));
    }
    library_ = keep_for_ever(library);
}

void* SharedLibrary::symbol(const std::string& name) const {
    return library_->has(name) ? &library_->get<char>(name) : nullptr;
}

}  // namespace gantry
