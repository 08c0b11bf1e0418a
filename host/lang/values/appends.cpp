#include "lang/values/appends.hpp"

#include <algorithm>

#include "graph/build.hpp"

namespace gantry::lang {
namespace {

constexpr std::size_t most_items_per_step = 16;
// A table lives for as long as any of its rows does.
constexpr std::int64_t most_table_bytes = 16 << 20;

// Whether no other value could tell if it were swapped for a copy.
bool can_become_a_row(const Array& array) {
    return array.size() > 0 && array.rank() < max_dimensions &&
           (array.is_scalar() ||
            (array.storage().use_count() == 1 && array.imaginary_storage().use_count() <= 1 &&
             array.is_writable() && array.layout().is_c_order()));
}

}  // namespace

void Appends::note(const List& list) {
    if (std::ranges::none_of(grown_, [&](const Grown& known) { return known.list.is(list); })) {
        grown_.push_back({list, list.length()});
    }
}

std::int64_t Appends::prepare(std::int64_t trace_serial) {
    std::int64_t most_steps = INT64_MAX;
    for (const auto& [list, old_length] : grown_) {
        const std::size_t count = list.length() - old_length;
        if (list.was_read_since(trace_serial) || items_.size() + count > most_items_per_step) {
            return 1;
        }
        most_steps = std::min<std::int64_t>(most_steps, (most_items - old_length) / count);
        for (Value& value : list.items_from(old_length)) {
            if (const auto* array = value.as<Array>();
                array != nullptr && can_become_a_row(*array)) {
                most_steps = std::min(most_steps,
                                      most_table_bytes / byte_size(array->dtype()) / array->size());
                // Apart from any variable, whose storage the loop may carry.
                value = array->copy();
            } else if (!value.is<Scalar>()) {
                return 1;
            }
            items_.push_back({list, value});
        }
    }
    return most_steps;
}

std::vector<const Scalar*> Appends::numbers() const {
    std::vector<const Scalar*> numbers;
    for (const Item& item : items_) {
        if (const auto* number = item.value.as<Scalar>()) {
            numbers.push_back(number);
        }
    }
    return numbers;
}

void Appends::add_tables(graph::TracedStep& step, std::int64_t steps) const {
    for (const Item& item : items_) {
        const auto* array = item.value.as<Array>();
        if (array == nullptr) {
            continue;
        }
        HostArray starts = HostArray::allocate(DType::int64, {steps});
        std::ranges::generate(
            starts.elements<std::int64_t>(),
            [&, row = std::int64_t{0}]() mutable { return row++ * array->size(); });
        const graph::NodePtr start = graph::open_argument(DType::int64, {});
        step.arguments.push_back({start, std::move(starts)});

        const auto row = graph::Layout::c_order(array->shape());
        const auto add_table = [&](const graph::NodePtr& values) {
            const graph::NodePtr table = graph::open_placeholder(
                graph::uninitialised(values->type, row.with_axis(0, steps).shape));
            step.carried.push_back({table, graph::update(table, row, values, start)});
        };
        add_table(array->read());
        if (is_complex(array->dtype())) {
            add_table(array->read_imaginary());
        }
    }
}

void Appends::fill_lists(std::span<const graph::NodePtr> tables, std::span<const Number> samples,
                         std::int64_t steps) const {
    std::vector<Array> arrays;
    for (auto part = tables.begin(); const Item& item : items_) {
        if (const auto* array = item.value.as<Array>()) {
            const graph::NodePtr& real = *part++;
            arrays.emplace_back(real, is_complex(array->dtype()) ? *part++ : nullptr);
        }
    }
    for (const auto& [list, old_length] : grown_) {
        list.cut_to(old_length);
    }
    auto sample = samples.begin();
    for (std::int64_t step = 0; step < steps; ++step) {
        auto table = arrays.begin();
        for (const auto& [list, value] : items_) {
            if (const auto* array = value.as<Array>()) {
                const Array row = table->viewed(table->layout().at(0, step));
                list.append(array->is_scalar() ? row.as_scalar_in_place() : row);
                ++table;
            } else {
                list.append(Scalar(*sample++));
            }
        }
    }
}

}  // namespace gantry::lang
