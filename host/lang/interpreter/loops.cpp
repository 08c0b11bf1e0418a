// Runs loops, and decides when to try folding them (lang/values/trace.hpp) and when they are
// better run on the host (Session::works_on_host).
#include <algorithm>
#include <array>

#include "lang/interpreter/on_host.hpp"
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
constexpr std::int64_t host_steps_between_reports = 1024;
constexpr std::int64_t steps_reported_singly = 1024;

// How many steps each attempt traces. The first step of a loop often differs from the others, and
// arrays that swap may take two or three steps to come back to their places.
constexpr std::array<int, 4> periods = {1, 1, 2, 3};
// A shorter fold may hide a longer period, which would fold the whole loop.
constexpr std::int64_t fewest_steps_of_a_success = 4;
constexpr std::int64_t longest_rest = 1024;

// How many steps on single elements repay a move to the host. Inside a loop that is being traced
// it takes more, since that loop then cannot fold.
constexpr std::int64_t fewest_host_steps = 64;
constexpr std::int64_t fewest_nested_host_steps = 512;
constexpr std::int64_t bytes_worth_a_host_step = 2 << 10;
constexpr std::int64_t most_expected_steps = std::int64_t{1} << 30;

}  // namespace

class Interpreter::LoopRunner {
public:
    // `step` runs the body once, and `steps_left` says how many more there are at most.
    LoopRunner(Interpreter& interpreter, const Liveness::Loop& facts, bool has_length,
               std::function<Flow()> step, std::function<std::int64_t()> steps_left)
        : interpreter_(interpreter),
          session_(interpreter.session_),
          facts_(facts),
          step_(std::move(step)),
          steps_left_(std::move(steps_left)),
          has_length_(has_length) {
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
        drop_dead_variables();
        std::int64_t array_uses = session_.array_uses();
        while (flow_ == Flow::onward && steps_left_() > 0) {
            const bool stays_on_host =
                session_.works_on_host() && session_.array_uses() == array_uses;
            array_uses = session_.array_uses();
            if (!stays_on_host && may_fold && rest_-- <= 0 &&
                steps_left_() >= fewest_folded_steps) {
                try_to_fold(position);
            } else {
                run_step();
            }
        }
        if (interpreter_.outermost_loop_ == this) {
            session_.stop_on_host();
            session_.backend().progress(0, 0);
        }
        return flow_ == Flow::leave_function ? flow_ : Flow::onward;
    }

private:
    void report_progress() const {
        const LoopRunner& outermost = *interpreter_.outermost_loop_;
        session_.backend().progress(
            *outermost.done_,
            outermost.has_length_ ? *outermost.done_ + outermost.steps_left_() : 0);
    }

    void drop_dead_variables() {
        if (interpreter_.drops_variables()) {
            interpreter_.drop(facts_.dead_between_steps);
        }
    }

    [[nodiscard]] std::int64_t steps_that_repay_the_host(std::size_t own_traces) const {
        return session_.traces().size() > own_traces ? fewest_nested_host_steps : fewest_host_steps;
    }

    void run_step() {
        if (--interpreter_.steps_to_report_ <= 0 ||
            (interpreter_.outermost_loop_ == this && *done_ < steps_reported_singly)) {
            interpreter_.steps_to_report_ =
                session_.works_on_host() ? host_steps_between_reports : steps_between_reports;
            report_progress();
        }
        session_.add_element_steps(1);
        if (!session_.works_on_host() && session_.element_steps() > steps_that_repay_the_host(0) &&
            session_.may_work_on_host()) {
            session_.start_on_host();
        }
        flow_ = step_();
        ++*done_;
        ++interpreter_.steps_run_;
        if (flow_ == Flow::onward || flow_ == Flow::next_step) {
            flow_ = Flow::onward;
            drop_dead_variables();
        }
    }

    void try_to_fold(Variable* position) {
        const int period = periods.at(failures_ % periods.size());
        const std::int64_t rounds = trace_and_fold(period, position);
        *done_ += (rounds - 1) * period;
        failures_ = rounds > 1 && rounds * period >= fewest_steps_of_a_success ? 0 : failures_ + 1;
        const auto cycles = static_cast<std::int64_t>(failures_ / periods.size());
        rest_ = failures_ % periods.size() == 0 ? std::min(8 * cycles * cycles, longest_rest) : 0;
        if (rounds >= long_fold && steps_left_() > 0 && session_.traces().empty()) {
            session_.compute();
            report_progress();
        }
    }

    std::int64_t trace_and_fold(int period, Variable* position) {
        if (session_.works_on_host()) {
            session_.stop_on_host();
        }
        drop_dead_variables();
        std::vector<Variable*> variables;
        for (const NameId name : facts_.bound) {
            variables.push_back(&interpreter_.variable(name));
        }
        if (position != nullptr) {
            variables.push_back(position);
        }
        std::int64_t most_rounds = steps_left_() / period;
        const std::int64_t array_uses = session_.array_uses();
        const std::int64_t steps_before = interpreter_.steps_run_;
        Trace trace(variables);
        for (int step = 0; step < period; ++step) {
            run_step();
            if (flow_ != Flow::onward || trace.is_abandoned()) {
                return 1;
            }
        }
        // With those of the loops inside.
        const std::int64_t steps_in_a_round =
            std::min(interpreter_.steps_run_ - steps_before, most_expected_steps);
        if (session_.array_uses() == array_uses && session_.may_work_on_host()) {
            const std::int64_t enough =
                steps_that_repay_the_host(1) + (trace.adopted_bytes() / bytes_worth_a_host_step);
            // A `while` is expected to go on for as long again.
            const std::int64_t expected =
                steps_in_a_round *
                std::min(has_length_ ? most_rounds : *done_, most_expected_steps);
            if (expected >= enough) {
                session_.start_on_host();
                session_.add_element_steps(std::min(expected, most_expected_steps));
                return 1;
            }
            most_rounds = std::min(most_rounds, enough);
        }
        const std::int64_t rounds = trace.fold(most_rounds);
        interpreter_.steps_run_ += steps_in_a_round * std::min(rounds - 1, long_fold);
        return rounds;
    }

    Interpreter& interpreter_;
    Session& session_;
    const Liveness::Loop& facts_;
    std::function<Flow()> step_;
    std::function<std::int64_t()> steps_left_;
    bool has_length_;
    std::int64_t* done_ = nullptr;
    Flow flow_ = Flow::onward;
    std::size_t failures_ = 0;
    std::int64_t rest_ = 0;  // Steps to run before the next attempt.
};

// Unrolled at many lengths, a loop would compile new kernels for each.
bool Interpreter::is_unrolled(const Liveness::Loop& loop, std::int64_t length) {
    if (length < fewest_folded_steps || !loop.uses_items) {
        return length < fewest_folded_steps;
    }
    return length < fewest_folded_steps_using_items &&
           unrolled_lengths_.try_emplace(&loop, length).first->second == length;
}

auto Interpreter::run_for(const tree::For& loop, const tree::Statement& whole) -> Flow {
    const Value items = evaluate(loop.items);
    session_.move_to(loop.items.place);
    begin_iteration(items);
    const Liveness::Loop& facts = liveness_.loops.at(&whole);
    const std::int64_t length = length_of(items);
    const bool may_fold = session_.fuses() && (!facts.uses_items || items.items() == nullptr) &&
                          !is_unrolled(facts, length);

    std::int64_t done = 0;
    Variable position = Value::integer(0);
    const Range* range = items.as<Range>();
    const auto step = [&] {
        Scalar& current = *position->edit<Scalar>();
        if (range != nullptr && session_.works_on_host()) {
            Element item;
            item.set_python(range->at(done));
            on_host_->assign(loop.target, item);
            current.set(done + 1);
        } else if (facts.uses_items) {
            assign(loop.target, item_of(items, current));
            current = advance(current, Scalar(std::int64_t{1}));
        }
        return execute(loop.body);
    };
    // A list may grow while the loop runs.
    const auto steps_left = [&] { return (range != nullptr ? length : length_of(items)) - done; };
    LoopRunner runner(*this, facts, true, std::cref(step), std::cref(steps_left));
    return runner.run(done, may_fold, facts.uses_items ? &position : nullptr);
}

auto Interpreter::run_while(const tree::While& loop, const tree::Statement& whole) -> Flow {
    const auto step = [&] { return holds(loop.condition) ? execute(loop.body) : Flow::leave_loop; };
    std::int64_t done = 0;
    LoopRunner runner(*this, liveness_.loops.at(&whole), false, step,
                      [] { return while_steps_at_a_time; });
    return runner.run(done, session_.fuses(), nullptr);
}

}  // namespace gantry::lang
