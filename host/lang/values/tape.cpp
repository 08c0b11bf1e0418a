#include "lang/values/tape.hpp"

#include <algorithm>

#include "gantry/evaluate.h"
#include "lang/values/session.hpp"
#include "lang/values/trace.hpp"

namespace gantry::lang {
namespace {

// Bounds the tables of arguments, so that a loop of any length runs in constant memory.
constexpr std::int64_t most_replayed_steps = 1 << 16;

}  // namespace

Tape* Tape::holding(const Scalar& scalar) {
    if (scalar.tape_ != 0) {
        for (Trace* trace : session().traces()) {
            if (trace->tape().serial_ == scalar.tape_) {
                return &trace->tape();
            }
        }
    }
    return nullptr;
}

void Tape::add_input(Scalar& scalar) {
    inputs_.push_back(static_cast<int>(entries_.size()));
    entries_.push_back({.traced = scalar.read()});
    scalar.tape_ = serial_;
    scalar.entry_ = inputs_.back();
}

// Equal entries are shared, so that the planner sees x[i] and x[i] as the same place.
int Tape::find_or_add(const Entry& entry) {
    constexpr int most_searched = 64;
    const int count = static_cast<int>(entries_.size());
    const int first = std::max(static_cast<int>(inputs_.size()), count - most_searched);
    for (int position = first; position < count; ++position) {
        const Entry& known = entries_[position];
        if (known.function == entry.function && known.a == entry.a && known.b == entry.b &&
            identical(known.traced, entry.traced)) {
            return position;
        }
    }
    entries_.push_back(entry);
    return count;
}

int Tape::entry_for(const Scalar& scalar) {
    return scalar.tape_ == serial_ ? scalar.entry_ : find_or_add({.traced = scalar.read()});
}

Scalar Tape::record(NumberFunction function, const Scalar& a, const Scalar& b, Number result) {
    Scalar scalar(result);
    scalar.tape_ = serial_;
    scalar.entry_ = find_or_add({function, entry_for(a), entry_for(b), result});
    return scalar;
}

void Tape::pin(const Scalar& scalar) { entries_[scalar.entry_].pinned = true; }

void Tape::pin_argument(const graph::Node& node) {
    for (const Argument& argument : arguments_) {
        if (argument.node.get() == &node) {
            entries_[argument.entry].pinned = true;
        }
    }
}

graph::NodePtr Tape::argument(const Scalar& scalar, DType type, gantry_scalar value) {
    for (const Argument& argument : arguments_) {
        if (argument.entry == scalar.entry_ && argument.node->type == type) {
            return argument.node;
        }
    }
    return arguments_.emplace_back(Argument{scalar.entry_, graph::open_argument(type, value)}).node;
}

// False if the step would take another path or fail; the interpreter then runs it for real.
bool Tape::run_step(std::vector<Number>& values, std::vector<gantry_scalar>& converted) const try {
    for (std::size_t position = 0; position < entries_.size(); ++position) {
        const Entry& entry = entries_[position];
        Number& value = values[position];
        if (entry.function != nullptr) {
            value = entry.function(values[entry.a], values[entry.b]);
        }
        if (value.index() != entry.traced.index() ||
            (entry.pinned && !identical(value, entry.traced))) {
            return false;
        }
    }
    for (const Argument& argument : arguments_) {
        converted.push_back(to_element(values[argument.entry], argument.node->type));
    }
    return true;
} catch (const Error&) {
    return false;
}

Tape::Replay Tape::replay(const std::vector<const Scalar*>& outputs,
                          const std::vector<const Scalar*>& sampled, std::int64_t most_steps) {
    std::vector<int> sources;
    std::vector<int> sampled_entries;
    Replay result{1};
    for (const Scalar* number : sampled) {
        sampled_entries.push_back(entry_for(*number));
        result.samples.push_back(number->number_);
    }
    if (entries_.empty()) {
        result.steps = most_steps;
    }
    most_steps = std::min(most_steps, most_replayed_steps);
    for (const Scalar* output : outputs) {
        sources.push_back(entry_for(*output));
        result.outputs.push_back(output->number_);
    }
    std::vector<Number> values(entries_.size());
    std::ranges::transform(entries_, values.begin(), &Entry::traced);
    std::vector<gantry_scalar> converted;
    converted.reserve(arguments_.size());
    for (const Argument& argument : arguments_) {
        converted.push_back(argument.node->value);
    }
    for (; result.steps < most_steps; ++result.steps) {
        for (std::size_t input = 0; input < inputs_.size(); ++input) {
            values[inputs_[input]] = result.outputs[input];
        }
        if (!run_step(values, converted)) {
            break;
        }
        for (std::size_t output = 0; output < sources.size(); ++output) {
            result.outputs[output] = values[sources[output]];
        }
        for (const int entry : sampled_entries) {
            result.samples.push_back(values[entry]);
        }
    }
    for (std::size_t column = 0; column < arguments_.size(); ++column) {
        const graph::NodePtr& node = arguments_[column].node;
        if (entries_[arguments_[column].entry].pinned) {
            graph::become_constant(*node, node->value);
            continue;
        }
        HostArray table = HostArray::allocate(node->type, {result.steps});
        for (std::int64_t step = 0; step < result.steps; ++step) {
            gantry_store(abi_type(node->type), table.data.get(), step,
                         converted[(step * arguments_.size()) + column]);
        }
        result.arguments.push_back({node, std::move(table)});
    }
    return result;
}

void Tape::close() {
    for (const Argument& argument : arguments_) {
        graph::become_constant(*argument.node, argument.node->value);
    }
    arguments_.clear();
}

}  // namespace gantry::lang
