// Atomic sums at computed places, as in a histogram, queue up when the places are few. So each
// block keeps its own totals for the first elements in shared memory, and adds them in at the end.
#include <algorithm>

#include "generator/evaluate.hpp"
#include "generator/memory.hpp"
#include "generator/operations.hpp"
#include "generator/schedules.hpp"

namespace gantry::generator {
namespace {

bool is_tally(const gantry_kernel& kernel, const gantry_instruction& instruction) {
    if (instruction.op != GANTRY_OP_STORE || instruction.combine != GANTRY_COMBINE_SUM ||
        is_direct(instruction)) {
        return false;
    }
    return std::ranges::all_of(std::span(kernel.views[instruction.target].strides, kernel.rank),
                               is_zero);
}

class Tally {
public:
    Tally(Function& function, Id store, int64_t bytes)
        : function_(function), store_(function.kernel.instructions[store]), type_(store_.type) {
        if (gantry_type_is_float(type_) == 0) {
            // Shared memory adds 32-bit integers much faster than anything else.
            type_ = only_counts() ? gantry_type{GANTRY_UINT32} : word_type(type_);
        }
        bins_ = bytes / gantry_type_bytes(type_);
        array_ = function.shared_array(type_, function.shared_bytes(), bins_);
        open_bins();
        function.line("$0[bin] = 0;", array_);
        function.close();
    }

    void add(const Point& point) {
        const std::string place = value_at(function_, store_.a, point);
        const std::string value = value_at(function_, store_.b, point);
        function_.open_if(store_.c == GANTRY_NONE ? "" : value_at(function_, store_.c, point));
        function_.open("if ((u64)$0 < $1)", place, bins_);
        function_.line("shared_sum_$0($1 + $2, ($0)$3);", type_name(type_), array_, place, value);
        function_.close();
        function_.open("else");
        add_to_buffer(place, value);
        function_.close();
        function_.close();
    }

    // Bins past the buffer's end are still zero.
    void flush() {
        open_bins();
        function_.open("if ($0[bin] != 0)", array_);
        add_to_buffer("bin", array_ + "[bin]");
        function_.close();
        function_.close();
    }

private:
    [[nodiscard]] bool only_counts() const {
        const gantry_instruction& value = function_.kernel.instructions[store_.b];
        return function_.index_type() == GANTRY_UINT32 && value.op == GANTRY_OP_CONSTANT &&
               is_fixed(value.first) && value.first.value.i == 1;
    }

    void open_bins() {
        function_.open("for (u32 bin = THREAD; bin < $0; bin += $1)", bins_, function_.threads);
    }

    void add_to_buffer(const std::string& place, const std::string& value) {
        combine_atomically(function_, store_.combine, address_of(function_, store_, {}, place),
                           value);
    }

    Function& function_;
    const gantry_instruction& store_;
    gantry_type type_;
    int64_t bins_ = 0;
    std::string array_;
};

}  // namespace

std::optional<Program> tallying(const gantry_kernel& kernel, const Target& target) {
    constexpr size_t most_tallies = 8;
    constexpr int64_t modest_bytes = 32768;
    const Axes axes = grid_axes(kernel);
    const PointCount count(kernel, axes);
    const Ids stores = find_all(kernel, GANTRY_OP_STORE);
    const Ids tallied = find_all(kernel, [&](const auto& each) { return is_tally(kernel, each); });
    const Share share{.threads = block_threads(target, 512),
                      .packs = 4 * cost(kernel) < unrolled_cost ? 4 : 1};
    if (tallied.empty() || tallied.size() > most_tallies || count.typical() < 4 * share.points()) {
        return std::nullopt;
    }
    Ids others;
    std::ranges::set_difference(stores, tallied, std::back_inserter(others));

    Function function(kernel, target, share.threads);
    const int64_t bytes =
        power_of_two_down(std::min(modest_bytes, function.shared_limit()) / std::ssize(tallied));
    std::vector<Tally> tallies;
    tallies.reserve(tallied.size());
    for (const Id store : tallied) {
        tallies.emplace_back(function, store, bytes);
    }
    function.line("BARRIER;");
    const std::string end = function.point_count(axes);
    const std::string next =
        function.variable(function.index_type(), fill("BLOCK * $0 + THREAD", share.points()));
    function.open("for (; $0 < $1; $0 += BLOCKS * $2)", next, end, share.points());
    const std::vector<Pack> packs = take_packs(function, axes, share, next, end, 1);
    evaluate(function, stores, all_points(packs));
    for (const Pack& pack : packs) {
        function.open_if(pack.live);
        run_stores(function, others, pack.points);
        for (Tally& tally : tallies) {
            tally.add(pack.points.front());
        }
        function.close();
    }
    function.close();
    function.line("BARRIER;");
    std::ranges::for_each(tallies, &Tally::flush);
    return single_launch(
        function, [count, share, most = 4 * target.units](const gantry_scalar* scalars) {
            return std::min(divide_up(count.at_launch(scalars), 2 * share.points()), most);
        });
}

}  // namespace gantry::generator
