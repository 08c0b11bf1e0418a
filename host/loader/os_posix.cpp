#include <dlfcn.h>
#include <fcntl.h>
#include <link.h>
#include <sys/mman.h>
#include <unistd.h>

#include <algorithm>
#include <cstdlib>
#include <set>

#include "loader/bytes.hpp"
#include "loader/names.hpp"
#include "loader/os.hpp"

namespace gantry::os {
namespace {

struct CacheEntry {
    std::uint32_t kind, name, path, unused;
    std::uint64_t hardware;
};

// The loader's own index, which knows folders that no configuration file names.
void add_cached_folders(const std::vector<std::string>& names, std::vector<Path>& folders) {
    constexpr std::uint32_t x86_64_library = 0x303;
    constexpr std::uint64_t header_size = 48;
    static const Mapping file = map_file("/etc/ld.so.cache");
    const Bytes cache = Bytes(file.bytes).from(file.bytes.find("glibc-ld.so.cache1.1"));
    for (std::uint64_t i = 0; i < cache.u32(20); ++i) {
        const auto entry = cache.at<CacheEntry>(header_size + i * sizeof(CacheEntry));
        const auto matches = [name = cache.name(entry.name)](const std::string& wanted) {
            return name_matches(wanted, name);
        };
        if (entry.kind == x86_64_library && entry.hardware == 0 &&
            std::ranges::any_of(names, matches)) {
            folders.push_back(Path(cache.name(entry.path)).parent_path());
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

std::vector<Path> library_folders(const std::vector<std::string>& names) {
    std::vector<Path> folders;
    try {
        add_cached_folders(names, folders);
    } catch (const std::runtime_error&) {
        // Some systems keep no index.
        folders.clear();
    }
    folders.insert(folders.end(), {held_library("libc.so.6").parent_path(), "/usr/lib64",
                                   "/usr/lib", "/usr/local/lib", "/run/opengl-driver/lib"});
    std::set<Path> seen{Path()};
    std::erase_if(folders, [&](const Path& folder) { return !seen.insert(folder).second; });
    return folders;
}

std::vector<std::string> environment_library_folders() { return {"lib"}; }
std::string site_packages_pattern() { return "lib/python3*/site-packages"; }

Path user_config_folder() { return user_folder("XDG_CONFIG_HOME", ".config"); }
Path user_cache_folder() { return user_folder("XDG_CACHE_HOME", ".cache"); }

std::vector<Path> names_in(const Path& folder) {
    std::vector<Path> names;
    std::error_code error;
    for (std::filesystem::directory_iterator entry(folder, error), end; !error && entry != end;
         entry.increment(error)) {
        names.push_back(entry->path().filename());
    }
    return names;
}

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
