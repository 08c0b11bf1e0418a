// Opens a kernel's loops and evaluates each instruction in the outermost one that it can be in.
//
// Whatever lives across a loop is parked on the stack, and only the innermost loop brings some of
// it back into registers. AsmJit's allocator then has no reason to spill inside that loop.
#pragma once

#include <span>

#include "compiler/streams.hpp"

namespace gantry::cpu {

class LoopNest {
public:
    using Body = std::function<void()>;

    // `results` are the REDUCEs and STOREs whose operands the routine needs.
    LoopNest(Emitter& emitter, const Arguments& arguments, const Kernel& kernel,
             const Schedule& schedule, std::vector<int> results);

    // Emits the loops over `axes` round `body`, which is emitted once for each width of turn.
    // On the way in it evaluates what `users` need. `is_innermost` says that `body` has no loop.
    void loop_over(std::span<const int> axes, const std::vector<int>& users, bool is_innermost,
                   const Body& body);
    // Prepares for a loop of the caller's own, which `body` emits, and then forgets its values.
    void own_loop(const std::vector<int>& users, const Body& body);

    // Evaluates all that `users` need and that can be evaluated here.
    void evaluate_for(const std::vector<int>& users);
    const Vec& value(int at);
    void define(int at, const Vec& value);
    // Marks the values that are not to be evaluated, since the caller will define them.
    void set_supplied(Marks supplied) { supplied_ = std::move(supplied); }
    void store(const std::vector<int>& results);

    [[nodiscard]] const x86::Gp& vector_position() const;

private:
    struct Scope {
        std::vector<Vec> values;
        Marks available;  // A load becomes available before it is emitted, at its first use.
        Streams::Pointers pointers;
        std::array<Operand, GANTRY_MAX_AXES> positions;
        std::uint32_t open_axes = 0;
    };

    [[nodiscard]] Marks still_to_do(const std::vector<int>& users) const;
    [[nodiscard]] std::vector<int> inputs_of(const Marks& instructions) const;
    [[nodiscard]] bool is_ready(const Instruction& instruction) const;
    [[nodiscard]] std::size_t count_interleaved(std::span<const Instruction> stores) const;
    Vec evaluate(int at);
    Access access(const Instruction& instruction);
    void park_live_values();
    void promote_values(const Marks& to_do);
    void scalar_loop(int axis, const std::vector<int>& streams, bool is_innermost,
                     const Body& body);
    void vector_loop(const std::vector<int>& streams, bool is_innermost, const Body& body);
    void masked_turns(const x86::Gp& position, const x86::Gp& end, const Body& body);
    void overlapping_turns(const x86::Gp& position, const x86::Gp& end, const Body& body);
    void whole_turns(const x86::Gp& position, const x86::Gp& end, const Body& body);
    void turn(int lanes, const Body& body);

    Emitter& emitter_;
    const Arguments& arguments_;
    const Kernel& kernel_;
    const Schedule& schedule_;
    std::vector<int> results_;
    std::vector<int> uses_;
    Marks supplied_;
    Streams streams_;
    Scope scope_;
};

}  // namespace gantry::cpu
