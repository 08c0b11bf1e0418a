#include "generator/accumulator.hpp"

#include <algorithm>

#include "generator/operations.hpp"

namespace gantry::generator {
namespace {

// Where the parts of some accumulators lie in shared memory, `slots` of each.
class Board {
public:
    static constexpr int64_t slot_bytes = 8;

    Board(Function& function, std::span<Accumulator> accumulators, int64_t slots)
        : function_(function), accumulators_(accumulators), slots_(slots) {}

    void write(const std::string& slot) {
        visit(slot, [&](Accumulator& accumulator, const std::vector<std::string>& elements) {
            for (size_t part = 0; part < elements.size(); ++part) {
                function_.line("$0 = $1;", elements[part], accumulator.parts()[part].name);
            }
        });
    }

    void read(const std::string& slot) {
        visit(slot, [&](Accumulator& accumulator, const std::vector<std::string>& elements) {
            for (size_t part = 0; part < elements.size(); ++part) {
                function_.line("$0 = $1;", accumulator.parts()[part].name, elements[part]);
            }
        });
    }

    void merge(const std::string& slot) {
        visit(slot, [](Accumulator& accumulator, const std::vector<std::string>& elements) {
            accumulator.merge(elements);
        });
    }

private:
    template <typename Visitor>
    void visit(const std::string& slot, const Visitor& visitor) {
        int64_t offset = 0;
        for (Accumulator& accumulator : accumulators_) {
            std::vector<std::string> elements;
            for (const Accumulator::Part& part : accumulator.parts()) {
                elements.push_back(
                    fill("$0[$1]", function_.shared_array(part.type, offset, slots_), slot));
                offset += slots_ * slot_bytes;
            }
            visitor(accumulator, elements);
        }
    }

    Function& function_;
    std::span<Accumulator> accumulators_;
    int64_t slots_;
};

void combine_by_shuffles(int64_t lanes, std::span<Accumulator> accumulators) {
    for (int64_t distance = lanes / 2; distance > 0; distance /= 2) {
        for (Accumulator& accumulator : accumulators) {
            std::vector<std::string> others;
            for (const Accumulator::Part& part : accumulator.parts()) {
                others.push_back(shuffle(part.type, part.name, fill("THREAD ^ $0", distance)));
            }
            accumulator.merge(others);
        }
    }
}

void combine_warps(Function& function, const Team& team, std::span<Accumulator> accumulators) {
    const int64_t warps = team.lanes / warp_size;
    Board board(function, accumulators, function.threads / warp_size);
    function.open("if (THREAD % $0 == 0)", warp_size);
    board.write(fill("THREAD / $0", warp_size));
    function.close();
    function.line("BARRIER;");
    board.read(fill("THREAD / $0 * $1 + THREAD % $1", team.lanes, warps));
    combine_by_shuffles(warps, accumulators);
}

void combine_by_halving(Function& function, const Team& team, std::span<Accumulator> accumulators) {
    Board board(function, accumulators, function.threads);
    board.write("THREAD");
    function.line("BARRIER;");
    function.open("for (u32 apart = $0; apart > 0; apart /= 2)", team.lanes / 2);
    function.open("if ($0 < apart)", team.lane);
    board.merge(fill("THREAD + apart * $0", team.stride));
    board.write("THREAD");
    function.close();
    function.line("BARRIER;");
    function.close();
    board.read(fill("THREAD - $0 * $1", team.lane, team.stride));
}

}  // namespace

Accumulator::Accumulator(Function& function, Id reduce)
    : function_(&function),
      combine_(function.kernel.instructions[reduce].combine),
      type_(function.kernel.instructions[function.kernel.instructions[reduce].a].type) {
    parts_.push_back({type_, function.variable(type_, identity(combine_, type_))});
    // If nothing beats the identity, every value equals it and the first one wins.
    if (combine_ == GANTRY_COMBINE_ARGMIN || combine_ == GANTRY_COMBINE_ARGMAX) {
        parts_.push_back({function.index_type(), function.variable(function.index_type(), "0")});
    }
}

std::string Accumulator::combined(const std::string& a, const std::string& b) const {
    const bool is_extreme = combine_ >= GANTRY_COMBINE_MIN;
    if (is_extreme && type_ == GANTRY_FLOAT32 && function_->target.compute_capability >= 80) {
        return fill("$0_f32($1, $2)", seeks_least(combine_) ? "least" : "greatest", a, b);
    }
    return operation(*function_, op_of(combine_), type_, type_, {a, b});
}

// A NaN beats any number, and nothing beats a NaN.
std::string Accumulator::beats(const std::string& a, const std::string& b) const {
    return fill("(!($0 $2 $1) & ($1 == $1))", a, b, seeks_least(combine_) ? ">=" : "<=");
}

void Accumulator::add(const std::vector<Sample>& samples) {
    const std::string& best = parts_[0].name;
    if (finds_position()) {
        for (const Sample& sample : samples) {
            function_->line("if ($0) { $1 = $2; $3 = $4; }",
                            both(sample.live, beats(sample.value, best)), best, sample.value,
                            parts_[1].name, sample.position);
        }
        return;
    }
    std::vector<std::string> values;
    values.reserve(2 * samples.size());
    for (const Sample& sample : samples) {
        values.push_back(sample.live.empty()
                             ? sample.value
                             : function_->let(type_, fill("$0 ? $1 : $2", sample.live, sample.value,
                                                          identity(combine_, type_))));
    }
    for (size_t next = 0; next + 1 < values.size(); next += 2) {
        values.push_back(function_->let(type_, combined(values[next], values[next + 1])));
    }
    function_->line("$0 = $1;", best, combined(best, values.back()));
}

void Accumulator::merge(const std::vector<std::string>& others) {
    const std::string& best = parts_[0].name;
    const std::string other = function_->snapshot(type_, others[0]);
    if (!finds_position()) {
        function_->line("$0 = $1;", best, combined(best, other));
        return;
    }
    const std::string position = function_->snapshot(parts_[1].type, others[1]);
    function_->line("if ($0 || (!$1 && $2 < $3)) { $4 = $5; $3 = $2; }", beats(other, best),
                    beats(best, other), position, parts_[1].name, best, other);
}

void Accumulator::reset() {
    function_->line("$0 = $1;", parts_[0].name, identity(combine_, type_));
    if (finds_position()) {
        function_->line("$0 = 0;", parts_[1].name);
    }
}

bool Accumulator::is_float_sum() const {
    return combine_ == GANTRY_COMBINE_SUM && gantry_type_is_float(type_) != 0;
}

void Accumulator::begin_runs() {
    if (is_float_sum()) {
        total_ = function_->variable(type_, "0");
    }
}

void Accumulator::end_run() {
    if (!is_float_sum()) {
        return;
    }
    // Kahan's sum: the next run starts from what this addition lost, unless that is not a number.
    const std::string& run = parts_[0].name;
    const std::string sum = function_->snapshot(type_, fill("$0 + $1", total_, run));
    const std::string lost = function_->snapshot(type_, fill("$0 - ($1 - $2)", run, sum, total_));
    function_->line("$0 = $1 - $1 == 0 ? $1 : 0;", run, lost);
    function_->line("$0 = $1;", total_, sum);
}

void Accumulator::end_runs() {
    if (is_float_sum()) {
        function_->line("$0 += $1;", parts_[0].name, total_);
    }
}

std::string Accumulator::result() const {
    return function_->snapshot(finds_position() ? gantry_type{GANTRY_INT64} : type_,
                               parts_.back().name);
}

void combine_team(Function& function, const Team& team, std::vector<Accumulator>& accumulators) {
    const bool shuffles =
        has_ptx(function.target) && team.stride == 1 && function.threads % warp_size == 0;
    if (shuffles) {
        combine_by_shuffles(std::min(team.lanes, warp_size), accumulators);
    }
    if (team.lanes <= (shuffles ? warp_size : 1)) {
        return;
    }
    constexpr int64_t modest_bytes = 32768;
    const int64_t slots = shuffles ? function.threads / warp_size : function.threads;
    const size_t together = std::max<int64_t>(
        std::min(modest_bytes, function.shared_limit()) / (2 * slots * Board::slot_bytes), 1);
    for (size_t done = 0; done < accumulators.size(); done += together) {
        if (function.shared_bytes() != 0) {
            function.line("BARRIER;");
        }
        const std::span some =
            std::span(accumulators).subspan(done, std::min(together, accumulators.size() - done));
        (shuffles ? combine_warps : combine_by_halving)(function, team, some);
    }
}

}  // namespace gantry::generator
