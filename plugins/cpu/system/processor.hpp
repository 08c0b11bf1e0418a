// What the plugin asks of the processor itself.
#pragma once

#include <xmmintrin.h>

#include <string>

namespace gantry::cpu {

std::string processor_name();

enum class InstructionSet { sse2, avx2, avx512 };  // avx2 includes FMA.

// The best one that both the processor and the operating system support.
InstructionSet instruction_set();

// Rounds to nearest and keeps subnormals while it lives, whatever the embedding program has set.
// Threads that start meanwhile inherit that.
class StandardRounding {
public:
    StandardRounding() : saved_(_mm_getcsr()) {
        if (differs()) {
            _mm_setcsr(_MM_MASK_MASK);
        }
    }
    StandardRounding(const StandardRounding&) = delete;
    StandardRounding& operator=(const StandardRounding&) = delete;
    ~StandardRounding() {
        if (differs()) {
            _mm_setcsr(saved_);
        }
    }

private:
    [[nodiscard]] bool differs() const { return (saved_ & ~_MM_EXCEPT_MASK) != _MM_MASK_MASK; }

    unsigned saved_;
};

}  // namespace gantry::cpu
