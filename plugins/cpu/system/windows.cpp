#include <windows.h>

#include <bit>
#include <new>

#include "system/system.hpp"

namespace gantry::cpu {

int usable_processors(const std::string& /*root*/) {
    DWORD_PTR process = 0;
    DWORD_PTR system = 0;
    // The masks are zero for a process that spans several groups of 64 processors.
    if (GetProcessAffinityMask(GetCurrentProcess(), &process, &system) != 0 && process != 0) {
        return std::popcount(process);
    }
    return static_cast<int>(GetActiveProcessorCount(ALL_PROCESSOR_GROUPS));
}

std::uint64_t usable_memory_bytes(const std::string& /*root*/) {
    MEMORYSTATUSEX status{sizeof status};
    GlobalMemoryStatusEx(&status);
    return status.ullTotalPhys;
}

Memory allocate_memory(std::size_t bytes) {
    void* memory = ::operator new(bytes, std::align_val_t{cache_line_bytes});
    return {static_cast<std::byte*>(memory), {bytes}};
}

void MemoryRelease::operator()(std::byte* memory) const {
    ::operator delete(memory, std::align_val_t{cache_line_bytes});
}

}  // namespace gantry::cpu
