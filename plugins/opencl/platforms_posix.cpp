// The loader starts all drivers in one call, so a crash in it would name none of them. Each is
// therefore started alone first, and the loader then finds it already running.
#include <unistd.h>

#include <algorithm>
#include <atomic>
#include <cstdlib>
#include <cstring>
#include <filesystem>
#include <fstream>
#include <list>
#include <map>
#include <sstream>

#include "platforms.hpp"

namespace gantry::opencl {
namespace {

namespace fs = std::filesystem;

constexpr const char* vendors_variable = "OCL_ICD_VENDORS";
constexpr const char* files_variable = "OCL_ICD_FILENAMES";
constexpr const char* nvidia_library = "libnvidia-opencl.so.1";

struct Registration {
    std::string source;  // The .icd file, or else the library itself.
    std::string library;
};

// How every object of a driver begins, by cl_khr_icd.
struct DispatchTable {
    decltype(&clGetPlatformIDs) platform_ids;
    decltype(&clGetPlatformInfo) platform_info;
    decltype(&clGetDeviceIDs) device_ids;
};

std::string variable(const char* name) {
    const char* value = std::getenv(name);
    return value == nullptr ? "" : value;
}

fs::path default_folder() {
    const std::string moved = variable("OPENCL_VENDOR_PATH");
    return moved.empty() ? "/etc/OpenCL/vendors" : moved;
}

// A folder, one .icd file, or a library.
fs::path vendors() {
    const std::string named = variable(vendors_variable);
    return named.empty() ? default_folder() : fs::path(named);
}

Registration read_registration(const fs::path& file) {
    std::ifstream stream(file);
    std::string line;
    std::getline(stream, line);
    return {file, line};
}

std::vector<Registration> registrations() {
    std::vector<Registration> found;
    const fs::path place = vendors();
    std::error_code error;
    if (fs::is_directory(place, error)) {
        for (const fs::directory_entry& entry : fs::directory_iterator(place, error)) {
            if (entry.path().extension() == ".icd") {
                found.push_back(read_registration(entry.path()));
            }
        }
        std::ranges::sort(found, {}, &Registration::source);
    } else if (place.extension() == ".icd") {
        const fs::path registered = default_folder() / place;
        found.push_back(read_registration(fs::exists(registered, error) ? registered : place));
    } else if (place.filename().string().find(".so") != std::string::npos) {
        found.push_back({place, place});
    }
    std::istringstream libraries(variable(files_variable));
    for (std::string library; std::getline(libraries, library, ':');) {
        found.push_back({library, library});
    }
    return found;
}

// The host checks the file before it runs, and never takes it from the current directory.
auto* function_finder_of(const gantry_host& host, const std::string& library) {
    char message[2048] = "";
    gantry_error error{message, sizeof message};
    void* address = nullptr;
    if (host.library_symbol(host.context, library.c_str(), "clGetExtensionFunctionAddress",
                            &address, &error) != GANTRY_OK) {
        throw Failure(GANTRY_UNAVAILABLE, message);
    }
    return reinterpret_cast<void*(CL_API_CALL*)(const char*)>(address);
}

// Asks all that the loader is going to.
std::vector<cl_platform_id> start_driver(const gantry_host& host, const std::string& library) {
    if (library.empty() || library.ends_with('\r') || library.ends_with(' ')) {
        throw Failure(GANTRY_UNAVAILABLE,
                      "its first line must be a library's name, with no blank or CR after it");
    }
    const auto platform_ids = reinterpret_cast<decltype(&clGetPlatformIDs)>(
        function_finder_of(host, library)("clIcdGetPlatformIDsKHR"));
    if (platform_ids == nullptr) {
        throw Failure(GANTRY_UNAVAILABLE, library + " is not an installable OpenCL driver");
    }
    cl_uint count = 0;
    std::vector<cl_platform_id> platforms;
    if (platform_ids(0, nullptr, &count) == CL_SUCCESS && count > 0) {
        platforms.resize(count);
        check(platform_ids(count, platforms.data(), nullptr), "list platforms");
    }
    for (cl_platform_id platform : platforms) {
        const DispatchTable& table = **reinterpret_cast<const DispatchTable* const*>(platform);
        text_info(table.platform_info, platform, CL_PLATFORM_EXTENSIONS);
        table.device_ids(platform, CL_DEVICE_TYPE_ALL, 0, nullptr, &count);
    }
    return platforms;
}

// Sets the loader's two variables; an empty value removes one. Other threads of a program that
// embeds the host may be reading the environment, and setenv would free or shift it under them.
// So a whole new one takes its place, and neither is ever freed.
void set_loader_variables(const std::string& vendors, const std::string& files) {
    static auto* const kept = new std::list<std::pair<std::list<std::string>, std::vector<char*>>>;
    auto& [added, entries] = kept->emplace_back();
    for (char** entry = environ; entry != nullptr && *entry != nullptr; ++entry) {
        const std::string_view name(*entry, std::strcspn(*entry, "="));
        if (name != vendors_variable && name != files_variable) {
            entries.push_back(*entry);
        }
    }
    for (const auto& [name, value] :
         {std::pair(vendors_variable, vendors), std::pair(files_variable, files)}) {
        if (!value.empty()) {
            entries.push_back(added.emplace_back(name + ('=' + value)).data());
        }
    }
    entries.push_back(nullptr);
    std::atomic_thread_fence(std::memory_order_release);
    environ = entries.data();
}

// The environment is the only way to tell the loader which drivers to start. It reads it once.
std::vector<Platform> loader_platforms_of(const gantry_host& host,
                                          const std::vector<std::string>& libraries) {
    std::string name = fs::temp_directory_path() / "gantry-icd-XXXXXX";
    if (mkdtemp(name.data()) == nullptr) {
        throw Failure(GANTRY_UNAVAILABLE, "cannot make a folder like " + name + "; set TMPDIR");
    }
    const std::string vendors_before = variable(vendors_variable);
    const std::string files_before = variable(files_variable);
    const std::shared_ptr<void> restorer(nullptr, [&](void*) {
        set_loader_variables(vendors_before, files_before);
        std::error_code ignored;
        fs::remove_all(name, ignored);
    });
    for (std::size_t i = 0; i < libraries.size(); ++i) {
        std::ofstream(fs::path(name) / (std::to_string(i) + ".icd")) << libraries[i] << '\n';
    }
    // The loader in NVIDIA's toolkit joins folder and file name with no slash of its own.
    set_loader_variables(name + '/', "");
    return loader_platforms(host);
}

std::string quoted_for_shell(const std::string& word) {
    std::string quoted = "'";
    for (const char letter : word) {
        quoted += letter == '\'' ? "'\\''" : std::string(1, letter);
    }
    return quoted + "'";
}

// Containers usually bring NVIDIA's library without the file that registers it.
void point_out_unregistered_nvidia(const gantry_host& host, const gantry_device_visitor& visitor,
                                   const std::vector<Registration>& registered) {
    const auto is_nvidia = [](const Registration& driver) {
        return driver.library.find("nvidia-opencl") != std::string::npos;
    };
    if (std::ranges::any_of(registered, is_nvidia) ||
        host.starting_driver(host.context, nvidia_library) == 0) {
        return;
    }
    try {
        function_finder_of(host, nvidia_library);
    } catch (const Failure&) {
        return;
    }
    const std::string folder = fs::is_directory(vendors()) ? vendors() : default_folder();
    const std::string cure = "run, as root if need be: mkdir -p " + quoted_for_shell(folder) +
                             " && echo " + nvidia_library + " > " +
                             quoted_for_shell(folder + "/nvidia.icd");
    visitor.problem(visitor.context, "NVIDIA's OpenCL driver is installed but not registered",
                    cure.c_str());
}

}  // namespace

std::vector<Platform> start_drivers(const gantry_host& host, const gantry_device_visitor& visitor) {
    const std::vector<Registration> registered = registrations();
    point_out_unregistered_nvidia(host, visitor, registered);

    std::vector<std::string> sound;
    std::map<cl_platform_id, std::string> sources;
    for (const auto& [source, library] : registered) {
        if (host.starting_driver(host.context, source.c_str()) == 0) {
            continue;
        }
        try {
            const std::vector<cl_platform_id> started = start_driver(host, library);
            for (cl_platform_id platform : started) {
                sources.emplace(platform, source);
            }
            visitor.fact(visitor.context, ("driver " + source).c_str(), "library",
                         (library + (started.empty() ? " (it offers no platform)" : "")).c_str());
            sound.push_back(library);
        } catch (const Failure& failure) {
            visitor.problem(visitor.context, (source + " is unusable: " + failure.what()).c_str(),
                            "install that driver again, or remove that file");
        }
    }

    std::vector<Platform> platforms = sound.size() == registered.size()
                                          ? loader_platforms(host)
                                          : loader_platforms_of(host, sound);
    if (platforms.empty() && registered.empty()) {
        throw Failure(GANTRY_UNAVAILABLE,
                      "no OpenCL driver is installed (" + vendors().string() +
                          " has no .icd file); install your GPU's, or PoCL for the CPU");
    }
    for (Platform& platform : platforms) {
        if (const auto source = sources.find(platform.id); source != sources.end()) {
            platform.driver = source->second;
        }
    }
    // The loader's order changes from one version to the next, and the ids of devices should not.
    std::ranges::stable_sort(platforms, {}, &Platform::driver);
    return platforms;
}

}  // namespace gantry::opencl
