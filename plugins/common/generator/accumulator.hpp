// The running result of a REDUCE at one grid point, and its combination across threads.
#pragma once

#include "generator/function.hpp"

namespace gantry::generator {

// A value at an inner point.
struct Sample {
    std::string value;
    std::string position;
    std::string live;
};

class Accumulator {
public:
    // One of the variables that hold the state.
    struct Part {
        gantry_type type;
        std::string name;
    };

    Accumulator(Function& function, Id reduce);

    // Samples must come in the order of their positions.
    void add(const std::vector<Sample>& samples);
    // Takes in another thread's parts. Either thread would get the same result.
    void merge(const std::vector<std::string>& others);
    void reset();

    // A long float sum is added up in short runs. Their total is kept apart
    // from `begin_runs` to `end_runs`.
    [[nodiscard]] bool is_float_sum() const;
    void begin_runs();
    void end_run();
    void end_runs();

    [[nodiscard]] const std::vector<Part>& parts() const { return parts_; }
    [[nodiscard]] std::string result() const;

private:
    [[nodiscard]] bool finds_position() const { return parts_.size() == 2; }
    [[nodiscard]] std::string combined(const std::string& a, const std::string& b) const;
    [[nodiscard]] std::string beats(const std::string& a, const std::string& b) const;

    Function* function_;
    gantry_combine combine_;
    gantry_type type_;
    std::vector<Part> parts_;
    std::string total_;
};

// The threads that share a grid point: `lanes` of them, a power of two, `stride` apart.
struct Team {
    int64_t lanes = 1;
    int64_t stride = 1;
    std::string lane;
};

// Leaves each thread with its team's results. Every thread of the block must come here.
void combine_team(Function& function, const Team& team, std::vector<Accumulator>& accumulators);

}  // namespace gantry::generator
