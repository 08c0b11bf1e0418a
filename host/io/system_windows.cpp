#include <windows.h>

#include <algorithm>
#include <system_error>

#include "io/system.hpp"

namespace gantry::io {
namespace {

void check(bool succeeded) {
    if (!succeeded) {
        throw std::system_error(static_cast<int>(GetLastError()), std::system_category());
    }
}

HANDLE native(std::intptr_t handle) { return reinterpret_cast<HANDLE>(handle); }

std::intptr_t open_file(const std::filesystem::path& path, DWORD access, DWORD disposition) {
    constexpr DWORD sharing = FILE_SHARE_READ | FILE_SHARE_WRITE | FILE_SHARE_DELETE;
    const HANDLE handle = CreateFileW(path.c_str(), access, sharing, nullptr, disposition,
                                      FILE_ATTRIBUTE_NORMAL, nullptr);
    check(handle != INVALID_HANDLE_VALUE);
    return reinterpret_cast<std::intptr_t>(handle);
}

void delete_on_close(std::intptr_t handle, bool wanted) {
    FILE_DISPOSITION_INFO disposition{wanted};
    check(SetFileInformationByHandle(native(handle), FileDispositionInfo, &disposition,
                                     sizeof disposition));
}

OVERLAPPED position(std::int64_t offset) {
    OVERLAPPED at{};
    at.Offset = static_cast<DWORD>(offset);
    at.OffsetHigh = static_cast<DWORD>(offset >> 32);
    return at;
}

DWORD one_call(std::size_t bytes) {
    return static_cast<DWORD>(std::min<std::size_t>(bytes, 1 << 30));
}

}  // namespace

SystemFile SystemFile::open(const std::filesystem::path& path) {
    return SystemFile(open_file(path, GENERIC_READ, OPEN_EXISTING));
}

SystemFile SystemFile::create(const std::filesystem::path& path) {
    SystemFile file(open_file(path, GENERIC_WRITE | DELETE, CREATE_NEW));
    delete_on_close(file.handle_, true);
    return file;
}

SystemFile::~SystemFile() {
    if (is_open()) {
        CloseHandle(native(handle_));
    }
}

std::size_t SystemFile::read_some(std::int64_t offset, std::span<std::byte> bytes) const {
    OVERLAPPED at = position(offset);
    DWORD done = 0;
    check(ReadFile(native(handle_), bytes.data(), one_call(bytes.size()), &done, &at) ||
          GetLastError() == ERROR_HANDLE_EOF);
    return done;
}

std::size_t SystemFile::write_some(std::int64_t offset, std::span<const std::byte> bytes) const {
    OVERLAPPED at = position(offset);
    DWORD done = 0;
    check(WriteFile(native(handle_), bytes.data(), one_call(bytes.size()), &done, &at));
    return done;
}

void SystemFile::reserve(std::int64_t size) const {
    FILE_ALLOCATION_INFO allocation{};
    allocation.AllocationSize.QuadPart = size;
    SetFileInformationByHandle(native(handle_), FileAllocationInfo, &allocation, sizeof allocation);
}

void SystemFile::keep(const std::filesystem::path& /*path*/) {
    delete_on_close(handle_, false);
    check(CloseHandle(native(std::exchange(handle_, -1))));
}

std::int64_t usable_memory_bytes() {
    MEMORYSTATUSEX status{sizeof status};
    check(GlobalMemoryStatusEx(&status));
    return static_cast<std::int64_t>(status.ullTotalPhys);
}

// Windows gives large pages only to a process with a special privilege.
void prefer_large_pages(std::span<std::byte> /*memory*/) {}

}  // namespace gantry::io
