// Each block takes a run of consecutive points, and each thread a few packs of them.
#include <algorithm>

#include "generator/evaluate.hpp"
#include "generator/operations.hpp"
#include "generator/schedules.hpp"

namespace gantry::generator {
namespace {

// Also says how many rows of `axes` make a strip.
Share choose_share(const gantry_kernel& kernel, const Target& target, Axes& axes) {
    const int64_t points = PointCount(kernel, axes).typical();
    Share share{.threads = block_threads(target, is_repeated(kernel) ? 128 : 256)};
    // The points of a loop finish at different times, so the fewer that a warp has, the better.
    if (is_repeated(kernel) || points < target.units * share.threads) {
        return share;
    }
    const int64_t most = power_of_two_down(
        std::min(unrolled_cost / 2 / cost(kernel), 2 * points / (target.units * threads_per_unit)));
    share.width = std::min(packed_width(kernel, axes), most);
    axes.rows = strip_rows(kernel, axes, share.width, most / share.width);
    share.packs = std::max<int64_t>(std::min<int64_t>(most, 4) / share.width / axes.rows, 1);
    return share;
}

// A loop whose state is in variables, one for each CARRY.
class Loop {
public:
    Loop(Function& function, const Point& point)
        : function_(function), point_(point), carries_(find_all(function.kernel, GANTRY_OP_CARRY)) {
        Ids initial;
        for (const Id carry : carries_) {
            initial.push_back(at(carry).a);
            updates_.push_back(at(carry).b);
        }
        evaluate(function, initial, {point});
        hoist(function, updates_, {point}, [](const auto& each) { return each.stage == 0; });
        for (const Id carry : carries_) {
            state_.push_back(
                function.variable(at(carry).type, value_at(function, at(carry).a, point)));
        }
    }

    void run() {
        const std::string repeats = number(GANTRY_INT64, function_.kernel.repeats);
        const bool can_settle = find_all(function_.kernel, GANTRY_OP_STEP).empty();
        // Asking whether anything changed costs about as much as a short step.
        const int64_t burst = std::clamp<int64_t>(unrolled_cost / 8 / cost(function_.kernel), 1, 4);
        const std::string left = function_.variable(GANTRY_INT64, repeats);
        function_.open("for (; $0 > 0 && $0 % $1 != 0; --$0)", left, burst);
        step(fill("$0 - $1", repeats, left));
        function_.close();
        function_.open("for (; $0 > 0; $0 -= $1)", left, burst);
        for (int64_t done = 0; done < burst; ++done) {
            function_.open("");
            const std::string settled = step(fill("$0 - $1 + $2", repeats, left, done));
            if (can_settle && done == burst - 1 && !settled.empty()) {
                function_.line("if ($0) break;", settled);
            }
            function_.close();
        }
        function_.close();
        bind_state();
    }

private:
    [[nodiscard]] const gantry_instruction& at(Id id) const {
        return function_.kernel.instructions[id];
    }

    void bind_state() {
        for (size_t index = 0; index < carries_.size(); ++index) {
            const Id carry = carries_[index];
            assign(function_, carry, point_, function_.snapshot(at(carry).type, state_[index]));
        }
    }

    // Returns the condition that the step changed nothing.
    std::string step(const std::string& steps_done) {
        bind_state();
        for (const Id id : find_all(function_.kernel, GANTRY_OP_STEP)) {
            assign(function_, id, point_, function_.snapshot(GANTRY_INT32, steps_done));
        }
        evaluate(function_, updates_, {point_});
        std::vector<std::string> same;
        for (size_t index = 0; index < carries_.size(); ++index) {
            const gantry_type type = at(carries_[index]).type;
            const std::string next = value_at(function_, updates_[index], point_);
            function_.line("$0 = $1;", state_[index], next);
            same.push_back(fill("($0 == $1)", to_word(type, next),
                                to_word(type, value_at(function_, carries_[index], point_))));
        }
        return join(same, " & ");
    }

    Function& function_;
    Point point_;
    Ids carries_;
    Ids updates_;
    std::vector<std::string> state_;
};

// A thread's share, all of whose packs lie before the end.
void run_share(Function& function, Axes axes, const Share& share, const std::string& first) {
    const std::vector<Pack> packs = take_packs(function, axes, share, first, "", share.packs);
    if (is_repeated(function.kernel)) {
        Loop(function, packs.front().points.front()).run();
    }
    run_stores(function, find_all(function.kernel, GANTRY_OP_STORE), packs);
}

}  // namespace

Program elementwise(const gantry_kernel& kernel, const Target& target) {
    Axes axes = grid_axes(kernel);
    const Share share = choose_share(kernel, target, axes);
    const PointCount count(kernel, axes);
    Function function(kernel, target, share.threads);
    const std::string end = function.point_count(axes);
    const std::string start = function.let_index("$0 * $1", function.block(), share.points());
    const std::string first = function.let_index("$0 + THREAD * $1", start, share.width);
    const auto divides = [&](int64_t size) {
        return size == 1 || (count.fixed() && count.typical() % size == 0);
    };

    if (divides(share.points()) || (share.packs == 1 && divides(share.width))) {
        function.open("if ($0 < $1)", first, end);
        run_share(function, axes, share, first);
        function.close();
    } else {
        function.open("if ($0 + $1 <= $2)", start, share.points(), end);
        run_share(function, axes, share, first);
        function.close();
        function.open("else for ($0 next = $1 + THREAD; next < $2; next += $3)",
                      type_name(function.index_type()), start, end, share.threads);
        run_share(function, axes, {}, "next");
        function.close();
    }
    return single_launch(function, [count, share](const gantry_scalar* scalars) {
        return divide_up(count.at_launch(scalars), share.points());
    });
}

}  // namespace gantry::generator
