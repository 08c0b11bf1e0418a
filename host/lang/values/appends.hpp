// What a traced step appends to lists that are older than it. When the loop folds, each appended
// array becomes a row of a table that the loop fills, and the tape gives the Python numbers.
#pragma once

#include "lang/values/tape.hpp"
#include "lang/values/value.hpp"

namespace gantry::lang {

class Appends {
public:
    // Call just before an item is added to `list`.
    void note(const List& list);

    // When the step is over: for how many steps in all the lists can be filled this way.
    std::int64_t prepare(std::int64_t trace_serial);
    [[nodiscard]] std::vector<const Scalar*> numbers() const;
    // Adds the tables to what the loop carries.
    void add_tables(graph::TracedStep& step, std::int64_t steps) const;
    // `samples` holds the numbers of each step in turn.
    void fill_lists(std::span<const graph::NodePtr> tables, std::span<const Number> samples,
                    std::int64_t steps) const;

private:
    struct Grown {
        List list;
        std::size_t old_length;
    };
    struct Item {
        List list;
        Value value;
    };

    std::vector<Grown> grown_;
    std::vector<Item> items_;
};

}  // namespace gantry::lang
