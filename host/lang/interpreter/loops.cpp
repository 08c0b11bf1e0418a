// Runs loops, and decides when to try folding them; see lang/values/trace.hpp.
#include <algorithm>
#include <array>

#include "lang/interpreter/interpreter.hpp"
#include "lang/values/conversion.hpp"

namespace gantry::lang {
namespace {

// A shorter loop is unrolled, which lets its steps fuse with each other and with their
// surroundings. That gains most where the loop's variable picks slices.
constexpr std::int64_t fewest_folded_steps = 4;
constexpr std::int64_t fewest_folded_steps_using_items = 17;

// A `while` has no known length, and is folded this many steps at a time.
constexpr std::int64_t while_steps_at_a_time = 1 << 16;
// After a fold this long the work is started, so that its tables do not pile up.
constexpr std::int64_t long_fold = 1 << 12;

constexpr std::int64_t steps_between_reports = 16;
constexpr std::int64_t steps_reported_singly = 1024;

// How many steps each attempt traces. The first step of a loop often differs from the others, and
// arrays that swap may take two or three steps to come back to their places.
constexpr std::array<int, 4> periods = {1, 1, 2, 3};
// A shorter fold may hide a longer period, which would fold the whole loop.
constexpr std::int64_t fewest_steps_of_a_success = 4;
constexpr std::int64_t longest_rest = 1024;

}  // namespace

class Interpreter::LoopRunner {
public:
    // `step` runs the body once, and `steps_left` says how many more there are at most.
    LoopRunner(Interpreter& interpreter, const tree::Statement& loop, std::function<Flow()> step,
               std::function<std::int64_t()> steps_left)
        : interpreter_(interpreter),
          facts_(interpreter.liveness_.loops.at(&loop)),
          step_(std::move(step)),
          steps_left_(std::move(steps_left)),
          has_length_(std::holds_alternative<tree::For>(loop.form)) {
        if (interpreter.outermost_loop_ == nullptr) {
            interpreter.outermost_loop_ = this;
        }
    }
    LoopRunner(const LoopRunner&) = delete;
    LoopRunner& operator=(const LoopRunner&) = delete;
    ~LoopRunner() {
        if (interpreter_.outermost_loop_ == this) {
            interpreter_.outermost_loop_ = nullptr;
        }
    }

    // `position` is a variable of the loop's own, if it has one. `done` counts the steps.
    Flow run(std::int64_t& done, bool may_fold, Variable* position) {
        done_ = &done;
        interpreter_.drop(facts_.dead_between_steps);
        while (flow_ == Flow::onward && steps_left_() > 0) {
            if (may_fold && rest_-- <= 0 && steps_left_() >= fewest_folded_steps) {
                try_to_fold(position);
            } else {
                run_step();
            }
        }
        if (interpreter_.outermost_loop_ == this) {
            interpreter_.session_.backend().progress(0, 0);
        }
        return flow_ == Flow::leave_function ? flow_ : Flow::onward;
    }

private:
    void report_progress() const {
        const LoopRunner& outermost = *interpreter_.outermost_loop_;
        interpreter_.session_.backend().progress(
            *outermost.done_,
            outermost.has_length_ ? *outermost.done_ + outermost.steps_left_() : 0);
    }

    void run_step() {
        if (++interpreter_.steps_run_ % steps_between_reports == 0 ||
            (interpreter_.outermost_loop_ == this && *done_ < steps_reported_singly)) {
            report_progress();
        }
        flow_ = step_();
        ++*done_;
        if (flow_ == Flow::onward || flow_ == Flow::next_step) {
            flow_ = Flow::onward;
            interpreter_.drop(facts_.dead_between_steps);
        }
    }

    void try_to_fold(Variable* position) {
        const int period = periods.at(failures_ % periods.size());
        const std::int64_t rounds = trace_and_fold(period, position);
        *done_ += (rounds - 1) * period;
        failures_ = rounds > 1 && rounds * period >= fewest_steps_of_a_success ? 0 : failures_ + 1;
        const auto cycles = static_cast<std::int64_t>(failures_ / periods.size());
        rest_ = failures_ % periods.size() == 0 ? std::min(8 * cycles * cycles, longest_rest) : 0;
        if (rounds >= long_fold && steps_left_() > 0 && interpreter_.session_.traces().empty()) {
            interpreter_.session_.compute();
            report_progress();
        }
    }

    std::int64_t trace_and_fold(int period, Variable* position) {
        std::vector<Variable*> variables;
        for (const NameId name : facts_.bound) {
            variables.push_back(&interpreter_.variable(name));
        }
        if (position != nullptr) {
            variables.push_back(position);
        }
        const std::int64_t most_rounds = steps_left_() / period;
        Trace trace(variables);
        for (int step = 0; step < period; ++step) {
            run_step();
            if (flow_ != Flow::onward || trace.is_abandoned()) {
                return 1;
            }
        }
        return trace.fold(most_rounds);
    }

    Interpreter& interpreter_;
    const Liveness::Loop& facts_;
    std::function<Flow()> step_;
    std::function<std::int64_t()> steps_left_;
    bool has_length_;
    std::int64_t* done_ = nullptr;
    Flow flow_ = Flow::onward;
    std::size_t failures_ = 0;
    std::int64_t rest_ = 0;  // Steps to run before the next attempt.
};

auto Interpreter::run_for(const tree::For& loop, const tree::Statement& whole) -> Flow {
    const Value items = evaluate(loop.items);
    session_.move_to(loop.items.place);
    begin_iteration(items);
    const bool uses_items = liveness_.loops.at(&whole).uses_items;
    const bool may_fold =
        session_.fuses() && (!uses_items || items.items() == nullptr) &&
        length_of(items) >= (uses_items ? fewest_folded_steps_using_items : fewest_folded_steps);

    std::int64_t done = 0;
    Variable position = Value::integer(0);
    const auto step = [&] {
        if (uses_items) {
            Scalar& current = *position->edit<Scalar>();
            assign(loop.target, item_of(items, current));
            current = advance(current, Scalar(std::int64_t{1}));
        }
        return execute(loop.body);
    };
    // A list may grow while the loop runs.
    LoopRunner runner(*this, whole, step, [&] { return length_of(items) - done; });
    return runner.run(done, may_fold, uses_items ? &position : nullptr);
}

auto Interpreter::run_while(const tree::While& loop, const tree::Statement& whole) -> Flow {
    const auto step = [&] { return holds(loop.condition) ? execute(loop.body) : Flow::leave_loop; };
    std::int64_t done = 0;
    LoopRunner runner(*this, whole, step, [] { return while_steps_at_a_time; });
    return runner.run(done, session_.fuses(), nullptr);
}

}  // namespace gantry::lang
