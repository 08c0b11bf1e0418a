#include "system/processor.hpp"

#include <array>
#include <cstdint>

#ifdef _MSC_VER
#include <intrin.h>
#else
#include <cpuid.h>
#endif

namespace gantry::cpu {
namespace {

using Registers = std::array<std::uint32_t, 4>;

Registers ask_processor(std::uint32_t leaf) {
    Registers answer{};
#ifdef _MSC_VER
    __cpuidex(reinterpret_cast<int*>(answer.data()), leaf, 0);
#else
    __cpuid_count(leaf, 0, answer[0], answer[1], answer[2], answer[3]);
#endif
    return answer;
}

}  // namespace

std::string processor_name() {
    const std::array<Registers, 4> brand{ask_processor(0x80000002), ask_processor(0x80000003),
                                         ask_processor(0x80000004), Registers{}};
    std::string name = reinterpret_cast<const char*>(brand.data());
    name.erase(name.find_last_not_of(' ') + 1);
    name.erase(0, name.find_first_not_of(' '));
    return name.empty() ? "x86-64 processor" : name;
}

#ifdef _MSC_VER
// Nothing that needs more is built with this compiler.
InstructionSet instruction_set() { return InstructionSet::sse2; }
#else
InstructionSet instruction_set() {
    if (!__builtin_cpu_supports("avx2") || !__builtin_cpu_supports("fma")) {
        return InstructionSet::sse2;
    }
    return __builtin_cpu_supports("avx512f") ? InstructionSet::avx512 : InstructionSet::avx2;
}
#endif

}  // namespace gantry::cpu
