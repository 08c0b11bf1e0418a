#pragma once

#include <optional>

#include "core/kernel_writer.hpp"
#include "stencil/passes.hpp"

namespace gantry::cpu {

// For each instruction of a stencil.
struct Placement {
    std::vector<int> field;       // That holds it, or GANTRY_NONE.
    std::vector<int> first_pass;  // In which it can be evaluated.
};

// Fields, each with the instruction whose value it gets.
using Outputs = std::vector<std::pair<int, int>>;

struct Cut {
    int axis = 0;
    std::int64_t position = 0;

    auto operator<=>(const Cut&) const = default;
};

// Writes the plain kernel for one box of a pass, moving each SHIFT down to the loads beneath it.
class RegionWriter {
public:
    RegionWriter(const Kernel& stencil, const Placement& placement, int pass, const Box& box);

    // If no one kernel serves the whole box, says where to cut it.
    std::optional<Cut> write(const Outputs& outputs);
    // Adds the taps that the kernel uses to those of its pass.
    Region finish(const std::vector<Field>& fields, std::vector<Tap>& taps) const;

private:
    using Offset = std::array<std::int64_t, 3>;

    int value(int at, const Offset& offset);
    int evaluate(int at, Offset offset);
    int compute(Instruction instruction, const Offset& offset);
    int inside(const Instruction& instruction, const Offset& offset);
    int load(Instruction instruction, const Offset& offset);
    gantry_view view_of(int field, const Offset& offset, bool is_written);
    std::int64_t unwrapped(int axis, const Offset& offset);
    void cut_at(int axis, std::int64_t position);
    [[nodiscard]] std::optional<bool> truth_of(int written) const;

    const Kernel& stencil_;
    const Placement& placement_;
    int pass_;
    Box box_;
    Extents extents_;
    Kernel kernel_;
    KernelWriter writer_;
    std::vector<Tap> taps_;
    std::map<std::pair<int, Offset>, int> written_;
    std::vector<Cut> new_cuts_;              // That the leaf being written needs.
    std::vector<std::pair<Cut, int>> cuts_;  // Each with the written value that needs it.
};

}  // namespace gantry::cpu
