// The arithmetic on Python numbers in one traced step of a loop. Running it again tells, without
// the interpreter, what numbers later steps give to the arrays and how many take the same path.
#pragma once

#include <vector>

#include "graph/loop.hpp"
#include "lang/values/scalar.hpp"

namespace gantry::lang {

class Tape {
public:
    explicit Tape(std::int64_t serial) : serial_(serial) {}

    // The tape of a loop being traced that `scalar` is on; null if there is none.
    static Tape* holding(const Scalar& scalar);

    // Puts on the tape a number that one step hands to the next. Inputs come first.
    void add_input(Scalar& scalar);
    Scalar record(NumberFunction function, const Scalar& a, const Scalar& b, Number result);
    // Later steps take the same path only if this number is the same in them.
    void pin(const Scalar& scalar);
    void pin_argument(const graph::Node& node);
    graph::NodePtr argument(const Scalar& scalar, DType type, gantry_scalar value);

    struct Replay {
        std::int64_t steps = 0;  // The traced one too.
        std::vector<Number> outputs;
        std::vector<Number> samples;  // Of each step in turn.
        std::vector<graph::TracedStep::Argument> arguments;
    };
    // `outputs` holds what the traced step made of each input, in the order they were added.
    Replay replay(const std::vector<const Scalar*>& outputs,
                  const std::vector<const Scalar*>& sampled, std::int64_t most_steps);

    // Turns the argument nodes into constants, with their values in the traced step.
    void close();

private:
    struct Entry {
        NumberFunction function = nullptr;  // Null for an input or a constant.
        int a = 0, b = 0;
        Number traced;
        bool pinned = false;
    };
    struct Argument {
        int entry;
        graph::NodePtr node;
    };

    int find_or_add(const Entry& entry);
    int entry_for(const Scalar& scalar);
    bool run_step(std::vector<Number>& values, std::vector<gantry_scalar>& converted) const;

    std::int64_t serial_;
    std::vector<Entry> entries_;
    std::vector<int> inputs_;
    std::vector<Argument> arguments_;
};

// As assigning a Python number to an array of that real type does.
gantry_scalar to_element(const Number& number, DType type);

bool identical(const Number& a, const Number& b);

}  // namespace gantry::lang
