// Turns a kernel and its schedule into machine code for one box of points.
#pragma once

#include <memory>
#include <string>

#include "schedule/schedule.hpp"
#include "vector/calls.hpp"

namespace gantry::cpu {

// A routine's one argument.
struct Frame {
    Box box;
    std::byte* const* buffers = nullptr;
    const gantry_scalar* scalars = nullptr;
    std::byte* scratch = nullptr;

    // For a reduction in chunks. Each turn of the grid's loops has a record of every REDUCE.
    std::byte* totals = nullptr;      // Records whose earlier sweeps are complete.
    std::byte* partials = nullptr;    // Records to add this chunk to.
    std::int64_t first_position = 0;  // Of the chunk, among the inner points.
    std::int64_t starts_records = 0;
    // Set by a sweep, and read by a merge: how much of `partials` is in use.
    std::int64_t used_bytes = 0;
};

// The part of a kernel that a routine does.
struct Phase {
    enum class Kind : std::uint8_t {
        whole,  // Everything, over all the inner points.
        sweep,  // One sweep over a chunk. After the last sweep comes the final part.
        merge,  // Adds one sweep's `partials` to `totals`.
    };
    Kind kind = Kind::whole;
    int sweep = 0;
};

struct Routine {
    std::shared_ptr<void> code;
    std::int64_t scratch_bytes_per_inner_point = 0;
    std::int64_t record_bytes = 0;

    void operator()(Frame& frame) const { reinterpret_cast<void (*)(Frame*)>(code.get())(&frame); }
};

// Lanes past the end of a row may be stored to the scratch too.
constexpr std::int64_t scratch_spare_points = 32;

// It must outlive its routines. Any thread may use it.
class Compiler {
public:
    explicit Compiler(MathLibrary math);
    ~Compiler();

    // The kernel has no INSIDE or SHIFT. Appends the assembly to `listing`, if there is one.
    Routine compile(const Kernel& kernel, const Schedule& schedule, Phase phase,
                    std::string* listing);

private:
    struct Runtime;

    MathLibrary math_;
    std::unique_ptr<Runtime> runtime_;
};

}  // namespace gantry::cpu
