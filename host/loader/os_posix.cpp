#include <dlfcn.h>
#include <fcntl.h>
#include <link.h>
#include <sys/mman.h>
#include <unistd.h>

#include <cstdlib>
#include <fstream>
#include <sstream>

#include "loader/names.hpp"
#include "loader/os.hpp"

namespace gantry::os {
namespace {

void read_loader_config(const Path& file, int depth, std::vector<Path>& folders) {
    std::ifstream stream(file);
    for (std::string line; depth < 4 && std::getline(stream, line);) {
        std::istringstream words(line.substr(0, line.find('#')));
        std::string word;
        words >> word;
        if (word.starts_with('/')) {
            folders.emplace_back(word);
        } else if (word == "include" && words >> word) {
            const std::vector<Path> files = expand(file.parent_path(), word);
            for (auto included = files.rbegin(); included != files.rend(); ++included) {
                read_loader_config(*included, depth + 1, folders);
            }
        }
    }
}

Path user_folder(const char* variable, const char* under_home) {
    if (Path folder = environment(variable); folder.is_absolute()) {
        return folder;
    }
    const Path home = environment("HOME");
    return home.is_absolute() ? home / under_home : Path();
}

// The loader keeps names as they were given, and gives the program none.
Path file_of(const link_map& library) {
    std::error_code ignored;
    return *library.l_name == 0 ? std::filesystem::read_symlink("/proc/self/exe", ignored)
                                : std::filesystem::absolute(library.l_name, ignored);
}

}  // namespace

std::string environment(const std::string& name) {
    const char* value = std::getenv(name.c_str());
    return value == nullptr ? "" : value;
}

const std::vector<Path>& library_folders() {
    static const std::vector<Path> folders = [] {
        std::vector<Path> found;
        read_loader_config("/etc/ld.so.conf", 0, found);
        found.insert(found.end(), {"/usr/lib/x86_64-linux-gnu", "/usr/lib64", "/lib64", "/usr/lib",
                                   "/lib", "/usr/lib/wsl/lib", "/run/opengl-driver/lib"});
        return found;
    }();
    return folders;
}

std::vector<std::string> environment_library_folders() { return {"lib"}; }
std::string site_packages_pattern() { return "lib/python3*/site-packages"; }

Path user_config_folder() { return user_folder("XDG_CONFIG_HOME", ".config"); }
Path user_cache_folder() { return user_folder("XDG_CACHE_HOME", ".cache"); }

Mapping map_file(const Path& file) {
    const std::size_t size = std::filesystem::file_size(file);
    if (size == 0) {
        return {};
    }
    const int descriptor = open(file.c_str(), O_RDONLY | O_CLOEXEC);
    if (descriptor < 0) {
        throw std::system_error(errno, std::generic_category());
    }
    void* start = mmap(nullptr, size, PROT_READ, MAP_PRIVATE, descriptor, 0);
    const int failure = errno;
    close(descriptor);
    if (start == MAP_FAILED) {
        throw std::system_error(failure, std::generic_category());
    }
    return {{static_cast<const char*>(start), size},
            {start, [size](void* mapped) { munmap(mapped, size); }}};
}

Path held_library(const std::string& name) {
    void* handle = dlopen(name.c_str(), RTLD_LAZY | RTLD_NOLOAD);
    if (handle == nullptr) {
        return {};
    }
    link_map* library = nullptr;
    const Path file = dlinfo(handle, RTLD_DI_LINKMAP, &library) == 0 ? file_of(*library) : Path();
    dlclose(handle);
    return file;
}

Path interposing_library(const std::string& symbol) {
    return file_at(dlsym(RTLD_DEFAULT, symbol.c_str()));
}

Path file_at(const void* address) {
    Dl_info info;
    void* library = nullptr;
    if (address == nullptr || dladdr1(address, &info, &library, RTLD_DL_LINKMAP) == 0) {
        return {};
    }
    return file_of(*static_cast<link_map*>(library));
}

int load_flags(bool bind_now) { return RTLD_LOCAL | (bind_now ? RTLD_NOW : RTLD_LAZY); }

std::string load_failure(const std::error_code& code) {
    const char* message = dlerror();
    return message == nullptr ? code.message() : message;
}

}  // namespace gantry::os
