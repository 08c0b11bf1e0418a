#include <windows.h>

#include "base/path.hpp"
#include "base/text.hpp"
#include "loader/os.hpp"

namespace gantry::os {
namespace {

// The longest that a path or a variable can be.
constexpr DWORD longest_text = 32768;

// `fill(buffer, capacity)` returns the length that it wrote.
template <typename Fill>
Path wide_text(const Fill& fill) {
    std::wstring buffer(longest_text, 0);
    buffer.resize(fill(buffer.data(), longest_text));
    return buffer;
}

Path file_of(HMODULE module) {
    return wide_text([module](wchar_t* buffer, DWORD capacity) {
        return module == nullptr ? 0 : GetModuleFileNameW(module, buffer, capacity);
    });
}

Path user_folder(const char* variable) {
    const Path folder = to_path(environment(variable));
    return folder.is_absolute() ? folder : Path();
}

[[noreturn]] void throw_last_error() {
    throw std::system_error(static_cast<int>(GetLastError()), std::system_category());
}

}  // namespace

std::string environment(const std::string& name) {
    return to_utf8(wide_text([&](wchar_t* buffer, DWORD capacity) {
        return GetEnvironmentVariableW(to_path(name).c_str(), buffer, capacity);
    }));
}

std::vector<Path> library_folders(const std::vector<std::string>& /*names*/) {
    return {wide_text(GetSystemDirectoryW)};
}

std::vector<std::string> environment_library_folders() { return {"Library/bin", "bin"}; }
std::string site_packages_pattern() { return "Lib/site-packages"; }

Path user_config_folder() { return user_folder("APPDATA"); }
Path user_cache_folder() { return user_folder("LOCALAPPDATA"); }

// MinGW's directory_iterator fails on a path of more than 260 characters.
std::vector<Path> names_in(const Path& folder) {
    std::vector<Path> names;
    WIN32_FIND_DATAW entry{};
    const HANDLE search = FindFirstFileW((folder / "*").c_str(), &entry);
    if (search == INVALID_HANDLE_VALUE) {
        return names;
    }
    const std::unique_ptr<void, decltype(&FindClose)> closer(search, FindClose);
    do {
        if (const Path name = entry.cFileName; name != "." && name != "..") {
            names.push_back(name);
        }
    } while (FindNextFileW(search, &entry) != 0);
    return names;
}

Mapping map_file(const Path& file) {
    using Handle = std::unique_ptr<void, decltype(&CloseHandle)>;
    const HANDLE opened =
        CreateFileW(file.c_str(), GENERIC_READ, FILE_SHARE_READ | FILE_SHARE_DELETE, nullptr,
                    OPEN_EXISTING, FILE_ATTRIBUTE_NORMAL, nullptr);
    if (opened == INVALID_HANDLE_VALUE) {
        throw_last_error();
    }
    const Handle handle(opened, CloseHandle);
    LARGE_INTEGER size{};
    if (GetFileSizeEx(opened, &size) != 0 && size.QuadPart == 0) {
        return {};
    }
    const Handle mapping(CreateFileMappingW(opened, nullptr, PAGE_READONLY, 0, 0, nullptr),
                         CloseHandle);
    const void* start = mapping ? MapViewOfFile(mapping.get(), FILE_MAP_READ, 0, 0, 0) : nullptr;
    if (start == nullptr) {
        throw_last_error();
    }
    return {{static_cast<const char*>(start), static_cast<std::size_t>(size.QuadPart)},
            {start, UnmapViewOfFile}};
}

Path held_library(const std::string& name) {
    return file_of(GetModuleHandleW(to_path(name).c_str()));
}

// Each import names its DLL, so no other library can interpose.
Path interposing_library(const std::string& /*symbol*/) { return {}; }

Path file_at(const void* address) {
    HMODULE module = nullptr;
    if (address != nullptr) {
        GetModuleHandleExW(
            GET_MODULE_HANDLE_EX_FLAG_FROM_ADDRESS | GET_MODULE_HANDLE_EX_FLAG_UNCHANGED_REFCOUNT,
            static_cast<LPCWSTR>(address), &module);
    }
    return file_of(module);
}

int load_flags(bool /*bind_now*/) {
    return LOAD_LIBRARY_SEARCH_DLL_LOAD_DIR | LOAD_LIBRARY_SEARCH_SYSTEM32;
}

std::string load_failure(const std::error_code& code) {
    const char* meaning = nullptr;
    switch (code.value()) {
        case ERROR_MOD_NOT_FOUND: meaning = "a library that it needs is missing"; break;
        case ERROR_PROC_NOT_FOUND: meaning = "a library that it needs lacks a function"; break;
        case ERROR_BAD_EXE_FORMAT: meaning = "it or a library that it needs is not 64-bit"; break;
        case ERROR_DLL_INIT_FAILED: meaning = "its start-up code failed"; break;
        default: return text(code.message(), " (Windows error ", code.value(), ')');
    }
    return text(meaning, " (Windows error ", code.value(), ')');
}

}  // namespace gantry::os
