#include "compiler/sweeps.hpp"

#include <algorithm>
#include <cstddef>
#include <map>

#include "vector/operations.hpp"
#include "vector/reduction.hpp"

namespace gantry::cpu {
namespace {

using asmjit::imm;

// A value that costs more than this is kept for later sweeps instead of being evaluated again.
constexpr double least_kept_cost = 6;
constexpr std::size_t most_kept_values = 8;
constexpr std::int64_t past_every_end = INT64_MAX / 2;

// An ARGMIN or ARGMAX finds the extreme itself on the way, for a MIN or MAX to share.
int accumulated_by(const Kernel& kernel, int at) {
    const Instruction& reduce = kernel.code[at];
    for (const int other : kernel.find(GANTRY_OP_REDUCE)) {
        const Instruction& finder = kernel.code[other];
        if (finder.a == reduce.a && finder.stage == reduce.stage &&
            ((finder.combine == GANTRY_COMBINE_ARGMIN && reduce.combine == GANTRY_COMBINE_MIN) ||
             (finder.combine == GANTRY_COMBINE_ARGMAX && reduce.combine == GANTRY_COMBINE_MAX))) {
            return other;
        }
    }
    return at;
}

// For each value that is worth keeping in a row of the scratch, the sweep that evaluates it.
std::map<int, int> choose_kept_values(const Kernel& kernel, int axis) {
    std::map<int, int> kept;
    Marks known(kernel.code.size());
    for (int sweep = 0; sweep + 1 < kernel.sweeps; ++sweep) {
        std::vector<int> later;
        for (int next = sweep + 1; next < kernel.sweeps; ++next) {
            std::ranges::copy(kernel.results_of(next), std::back_inserter(later));
        }
        const Marks evaluated = kernel.needed_by(kernel.results_of(sweep), known);
        const Marks wanted = kernel.needed_by(later, evaluated);
        for (int at = 0; at < kernel.size() && kept.size() < most_kept_values; ++at) {
            const Instruction& value = kernel.code[at];
            if (!evaluated[at] || !wanted[at] || known[at] || !varies_along(value, axis) ||
                gantry_type_bytes(value.type) < 4) {
                continue;
            }
            const Marks inputs = kernel.needed_by({at}, known);
            double cost = cost_of(value);
            for (int input = 0; input < at; ++input) {
                cost += inputs[input] && !known[input] && varies_along(kernel.code[input], axis)
                            ? cost_of(kernel.code[input])
                            : 0;
            }
            if (cost > least_kept_cost) {
                kept[at] = sweep;
                known[at] = true;
            }
        }
    }
    return kept;
}

class Sweeps {
public:
    Sweeps(Emitter& emitter, const Arguments& arguments, const Kernel& kernel,
           const Schedule& schedule)
        : emitter_(emitter),
          cc_(emitter.cc),
          arguments_(arguments),
          kernel_(kernel),
          schedule_(schedule),
          across_lanes_(schedule.reduces_across_lanes(kernel)),
          is_uniform_(across_lanes_ || schedule.lanes == 1) {
        for (const int at : kernel.find(GANTRY_OP_REDUCE)) {
            if (const Instruction& reduce = kernel.code[at]; accumulated_by(kernel, at) == at) {
                const Reduction code(emitter, reduce.combine, kernel.code[reduce.a].type,
                                     across_lanes_);
                accumulators_.push_back({at, reduce.stage - 1, record_bytes_, code});
                record_bytes_ += code.record_bytes(is_uniform_, schedule.lanes);
            }
        }
    }

    Routine whole() {
        if (across_lanes_ && kernel_.rank() == kernel_.grid_rank + 1) {
            kept_ = choose_kept_values(kernel_, schedule_.vector_axis);
        }
        over_grid(kernel_.all_results(), [&](LoopNest& nest) {
            for (int sweep = 0; sweep < kernel_.sweeps; ++sweep) {
                run_sweep(nest, sweep, [&](const Accumulator& each, const Partial& finished) {
                    define(nest, each, finished);
                });
            }
            run_final_part(nest);
        });
        return {.scratch_bytes_per_inner_point = 8 * std::ssize(kept_)};
    }

    Routine one_sweep(int sweep) {
        cc_.mov(arguments_.field(offsetof(Frame, used_bytes)), 0);
        over_grid(kernel_.results_of(sweep), [&](LoopNest& nest) {
            const x86::Gp totals = current_record(offsetof(Frame, totals));
            for (const Accumulator& each : accumulators_) {
                if (each.sweep < sweep) {
                    define(nest, each, record_of(each, totals));
                }
            }
            if (sweep == kernel_.sweeps) {
                run_final_part(nest);
            } else {
                run_sweep(nest, sweep, [&](const Accumulator& each, const Partial& finished) {
                    record(each, finished);
                });
            }
            cc_.add(arguments_.field(offsetof(Frame, used_bytes)), record_bytes_);
        });
        return {.record_bytes = record_bytes_};
    }

    Routine merge(int sweep) {
        emitter_.lanes = is_uniform_ ? 1 : schedule_.lanes;
        const x86::Gp totals = emitter_.general(arguments_.field(offsetof(Frame, totals)));
        const x86::Gp partials = emitter_.general(arguments_.field(offsetof(Frame, partials)));
        const x86::Gp end = emitter_.general(arguments_.field(offsetof(Frame, used_bytes)));
        cc_.add(end, totals);
        emitter_.loop(totals, end, [&] {
            for (const Accumulator& each : accumulators_) {
                if (each.sweep == sweep) {
                    each.code.add_to_record(record_of(each, totals), record_of(each, partials));
                }
            }
            cc_.add(totals, record_bytes_);
            cc_.add(partials, record_bytes_);
        });
        return {};
    }

private:
    struct Accumulator {
        int at;
        int sweep;
        int record_offset;
        Reduction code;
    };

    void over_grid(const std::vector<int>& results, const std::function<void(LoopNest&)>& body) {
        LoopNest nest(emitter_, arguments_, kernel_, schedule_, results);
        nest.loop_over(schedule_.loop_order(0, kernel_.grid_rank), results, false,
                       [&] { body(nest); });
    }

    void define(LoopNest& nest, const Accumulator& each, const Partial& finished) const {
        for (const int at : kernel_.find(GANTRY_OP_REDUCE)) {
            if (accumulated_by(kernel_, at) == each.at) {
                nest.define(
                    at, at == each.at ? each.code.result(finished) : each.code.extreme(finished));
            }
        }
    }

    x86::Gp current_record(std::size_t field) {
        const x86::Gp address = emitter_.general(arguments_.field(field));
        cc_.add(address, arguments_.field(offsetof(Frame, used_bytes)));
        return address;
    }

    [[nodiscard]] Partial record_of(const Accumulator& each, const x86::Gp& record) const {
        return each.code.record_at(x86::ptr(record, each.record_offset), is_uniform_,
                                   schedule_.lanes);
    }

    void record(const Accumulator& each, const Partial& finished) {
        const Partial target = record_of(each, current_record(offsetof(Frame, partials)));
        const asmjit::Label add = cc_.newLabel();
        const asmjit::Label done = cc_.newLabel();
        cc_.cmp(arguments_.field(offsetof(Frame, starts_records)), 0);
        cc_.je(add);
        each.code.begin_record(target, finished);
        cc_.jmp(done);
        cc_.bind(add);
        each.code.add_to_record(target, finished);
        cc_.bind(done);
    }

    // The start of each kept value's row.
    std::map<int, x86::Gp> find_rows(int sweep, const Marks& needed) {
        std::map<int, x86::Gp> rows;
        int row = 0;
        for (const auto& [at, first_sweep] : kept_) {
            if (first_sweep <= sweep && needed[at]) {
                const x86::Gp start =
                    emitter_.general(arguments_.number(kernel_.extents[schedule_.vector_axis]));
                cc_.add(start, scratch_spare_points - 1);
                cc_.and_(start, -8);
                cc_.imul(start, start, 8 * row);
                cc_.add(start, arguments_.field(offsetof(Frame, scratch)));
                rows[at] = start;
            }
            ++row;
        }
        return rows;
    }

    Vec in_row(const LoopNest& nest, int at, const x86::Gp& row) {
        const gantry_type type = kernel_.code[at].type;
        const Vec model{.emitter = &emitter_,
                        .type = type,
                        .wide = is_wide(type),
                        .count = emitter_.part_count(is_wide(type))};
        return Emitter::lying_at(model, x86::ptr(row, nest.vector_position(), model.wide ? 3 : 2));
    }

    void run_sweep(LoopNest& nest, int sweep,
                   const std::function<void(const Accumulator&, const Partial&)>& deliver) {
        const std::vector<int> users = kernel_.results_of(sweep);
        Marks supplied(kernel_.code.size());
        for (const auto& [at, first_sweep] : kept_) {
            supplied[at] = first_sweep < sweep;
        }
        nest.set_supplied(supplied);
        nest.evaluate_for(users);
        const std::map<int, x86::Gp> rows = find_rows(sweep, kernel_.needed_by(users, supplied));
        std::vector<std::pair<const Accumulator*, Partial>> running;
        for (const Accumulator& each : accumulators_) {
            if (each.sweep == sweep) {
                running.emplace_back(&each, each.code.start());
            }
        }
        const x86::Gp fed = emitter_.general(imm(0));
        nest.loop_over(schedule_.loop_order(kernel_.grid_rank, kernel_.rank()), users, true, [&] {
            for (const auto& [at, row] : rows) {
                if (supplied[at]) {
                    nest.define(at, in_row(nest, at, row));
                }
            }
            nest.evaluate_for(users);
            for (const auto& [at, row] : rows) {
                if (!supplied[at]) {
                    emitter_.assign(in_row(nest, at, row), nest.value(at));
                }
            }
            for (const auto& [each, partial] : running) {
                each->code.feed(partial, nest.value(kernel_.code[each->at].a), fed);
            }
            nest.store(users);
            if (users.size() == 1 && running.size() == 1 && rows.empty()) {
                leave_if_settled(nest, running[0].first->code, running[0].second);
            }
            const Operand count = emitter_.active_lanes ? Operand(*emitter_.active_lanes)
                                                        : Operand(imm(emitter_.lanes));
            cc_.emit(Inst::kIdAdd, fed, across_lanes_ ? count : Operand(imm(1)));
        });
        for (const auto& [each, partial] : running) {
            deliver(*each,
                    each->code.finish(partial, arguments_.field(offsetof(Frame, first_position))));
        }
    }

    void leave_if_settled(const LoopNest& nest, const Reduction& code, const Partial& running) {
        if (code.can_settle()) {
            const asmjit::Label go_on = cc_.newLabel();
            code.jump_unless_settled(running, go_on);
            cc_.mov(nest.vector_position(), past_every_end);
            cc_.bind(go_on);
        }
    }

    void run_final_part(LoopNest& nest) const {
        const std::vector<int> stores = kernel_.results_of(kernel_.sweeps);
        nest.evaluate_for(stores);
        nest.store(stores);
    }

    Emitter& emitter_;
    x86::Compiler& cc_;
    const Arguments& arguments_;
    const Kernel& kernel_;
    const Schedule& schedule_;
    bool across_lanes_;
    bool is_uniform_;  // Whether a turn of the grid's loops is a single point.
    std::vector<Accumulator> accumulators_;
    int record_bytes_ = 0;
    std::map<int, int> kept_;
};

}  // namespace

Routine generate_sweeps(Emitter& emitter, const Arguments& arguments, const Kernel& kernel,
                        const Schedule& schedule, Phase phase) {
    Sweeps sweeps(emitter, arguments, kernel, schedule);
    switch (phase.kind) {
        case Phase::Kind::whole: return sweeps.whole();
        case Phase::Kind::sweep: return sweeps.one_sweep(phase.sweep);
        default: return sweeps.merge(phase.sweep);
    }
}

}  // namespace gantry::cpu
