// Stencils, several steps in each pass over memory.
#include <algorithm>

#include "generator/schedules.hpp"
#include "generator/stencil/patch_graph.hpp"

namespace gantry::generator {
namespace {

// The tile stays in registers while a loop runs over the steps.
void write_resident(Tile& tile) {
    Function& function = tile.function;
    const Stencil& stencil = tile.stencil;
    PatchGraph graph(tile, nullptr);
    std::vector<PatchGraph::NodeId> initial;
    std::vector<PatchGraph::NodeId> current;
    std::vector<PatchGraph::NodeId> next;
    for (const Offset& offset : tile.patch()) {
        for (const Id carry : stencil.carries) {
            initial.push_back(graph.need(0, stencil.at(carry).a, offset));
            current.push_back(graph.need(0, carry, offset));
            next.push_back(graph.need(0, stencil.at(carry).b, offset));
        }
    }
    for (const Id step : find_all(stencil.kernel, GANTRY_OP_STEP)) {
        graph.assign(graph.need(0, step, {}), "step");
    }
    graph.write_invariants();
    std::vector<std::string> state;
    for (size_t index = 0; index < current.size(); ++index) {
        state.push_back(
            function.variable(graph.type_of(current[index]), graph.name(initial[index])));
        graph.assign(current[index], state.back());
    }

    function.line("#pragma unroll 1");
    function.open("for (i32 step = 0; step < $0; ++step)", tile.tiling.steps);
    const std::vector<std::string> updated = graph.write_turn(next, "step");
    for (size_t index = 0; index < state.size(); ++index) {
        function.line("$0 = $1;", state[index], updated[index]);
    }
    function.close();
    tile.store_core(
        [&](Id carry, const Offset& offset) { return graph.name(graph.need(0, carry, offset)); });
}

// A loop runs over the planes, and takes each through all steps.
void write_streaming(Tile& tile) {
    Function& function = tile.function;
    const Stencil& stencil = tile.stencil;
    const Pipeline pipeline(stencil, tile.tiling.steps);
    PatchGraph graph(tile, &pipeline);
    std::vector<PatchGraph::NodeId> results;
    std::map<std::pair<Id, Offset>, size_t> result_of;
    for (const Offset& offset : tile.patch()) {
        for (const Id store : stencil.stores) {
            const Id carry = stencil.at(store).b;
            result_of[{carry, offset}] = results.size();
            results.push_back(graph.need(tile.tiling.steps, carry, offset));
        }
    }
    graph.declare_delays();
    tile.stream_by("plane");
    function.line("#pragma unroll 1");
    function.open("for (i32 turn = 0; turn < $0; ++turn)",
                  tile.tiling.axes[0].core + pipeline.warm_up());
    function.line("const i32 plane = $0 - $1 + turn;", tile.stored_begin(), pipeline.warm_up());
    const std::vector<std::string> values = graph.write_turn(results, "turn");
    tile.store_core(
        [&](Id carry, const Offset& offset) { return values[result_of.at({carry, offset})]; });
    function.close();
}

bool can_tile(const gantry_kernel& kernel) {
    // Positions are signed 32-bit numbers, with room to spare.
    const auto is_modest = [](const gantry_number& extent) { return extent.value.i < (1 << 29); };
    // The graph of a step is walked recursively.
    constexpr std::uint32_t most_instructions = 1000;
    return (kernel.flags & GANTRY_KERNEL_HUGE) == 0 &&
           kernel.instruction_count <= most_instructions &&
           std::all_of(kernel.extents, kernel.extents + kernel.rank, is_modest);
}

// Empty if the tiling needs more shared memory than there is.
std::optional<Program> tiled_program(const Stencil& stencil, const Target& target,
                                     const Tiling& tiling) {
    Function function(stencil.kernel, target, tiling.threads(), tiling.blocks_per_unit);
    Tile tile(function, stencil, tiling);
    if (tiling.streams) {
        write_streaming(tile);
    } else {
        if (const std::optional<std::string> test = tile.interior_test()) {
            function.open_if(*test);
            tile.assume_interior(true);
            write_resident(tile);
            tile.assume_interior(false);
            function.close();
            function.open("else");
        } else {
            function.open("");
        }
        write_resident(tile);
        function.close();
    }
    if (function.shared_bytes() > target.shared_bytes) {
        return std::nullopt;
    }
    Program program = single_launch(
        function, [blocks = tiling.blocks()](const gantry_scalar*) { return blocks; });
    program.repeats = tiling.steps;
    return program;
}

}  // namespace

Program stencil_passes(const gantry_kernel& kernel, const Target& target) {
    if (can_tile(kernel)) {
        const Stencil stencil(kernel);
        for (const Tiling& tiling : rank_tilings(stencil, target)) {
            if (std::optional<Program> program = tiled_program(stencil, target, tiling)) {
                return *std::move(program);
            }
        }
    }
    throw plugin::Failure(GANTRY_UNSUPPORTED, "tiles would not pay for this stencil");
}

}  // namespace gantry::generator
