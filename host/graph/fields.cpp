#include "graph/fields.hpp"

#include <algorithm>

#include "graph/build.hpp"
#include "graph/changing.hpp"
#include "graph/walk.hpp"
#include "graph/widen.hpp"

namespace gantry::graph {
namespace {

constexpr std::int64_t most_components = 9;
constexpr std::size_t most_fields = 20;
constexpr std::size_t most_field_dimensions = 3;
// An axis holds components only if the rest of the array is this much larger.
constexpr std::int64_t fewest_points = 64;

// How one carried array is cut into fields.
struct Cut {
    Shape shape;
    int axis = GANTRY_NONE;  // Of the components: the first, the last, or none.

    [[nodiscard]] std::int64_t count() const { return axis == GANTRY_NONE ? 1 : shape[axis]; }
    [[nodiscard]] Layout component(std::int64_t number) const {
        const Layout all = Layout::c_order(shape);
        return axis == GANTRY_NONE ? all : all.at(axis, number);
    }
    // Where a component lies in a field.
    [[nodiscard]] Layout in(const Shape& field) const {
        return {component(0).shape, c_order_strides(field)};
    }
    [[nodiscard]] NodePtr joined(std::span<const NodePtr> fields) const {
        Nodes parts;
        for (const NodePtr& field : fields) {
            parts.push_back(view(field, in(field->shape)));
        }
        return axis == GANTRY_NONE ? parts.front() : stack(std::move(parts), axis);
    }
};

Cut cut_of(const Node& array) {
    for (const int axis : {0, array.rank() - 1}) {
        if (array.rank() > 1 && array.shape[axis] <= most_components &&
            array.size / array.shape[axis] >= fewest_points) {
            return {array.shape, axis};
        }
    }
    return {array.shape};
}

// The least shape that holds every component, if it is about the shape of each.
std::optional<Shape> field_for(const std::vector<Cut>& cuts) {
    Shape least = cuts.front().component(0).shape;
    Shape field = least;
    for (const Cut& cut : cuts) {
        const Shape shape = cut.component(0).shape;
        if (shape.size() != field.size() || shape.empty() || shape.size() > most_field_dimensions) {
            return std::nullopt;
        }
        for (std::size_t axis = 0; axis < shape.size(); ++axis) {
            least[axis] = std::min(least[axis], shape[axis]);
            field[axis] = std::max(field[axis], shape[axis]);
            if (field[axis] - least[axis] > most_stencil_radius) {
                return std::nullopt;
            }
        }
    }
    return field;
}

class StepWidener final : public Widener {
public:
    StepWidener(const Shape& field, Changing& changing) : Widener(field), changing_(changing) {}

    std::unordered_map<NodePtr, NodePtr> definitions;

private:
    bool must_rewrite(const NodePtr& node) override { return changing_.contains(node); }
    bool may_copy(const NodePtr& /*node*/) override { return true; }
    NodePtr definition_of(const NodePtr& node) override {
        const auto found = definitions.find(node);
        return found != definitions.end() ? found->second : node;
    }

    Changing& changing_;
};

// A step that touches only a small part of its arrays is best left to do just that, and one that
// is already arithmetic on whole arrays needs no help.
bool could_gain(const TracedStep& step, Changing& changing, std::int64_t points) {
    Nodes next;
    for (const auto& carried : step.carried) {
        next.push_back(carried.next);
    }
    bool is_plain = true;
    bool sweeps_the_field = false;
    const auto changes = [&](const NodePtr& node) {
        return node->kind != Kind::placeholder && changing.contains(node);
    };
    for (const NodePtr& node : in_program_order(next, changes)) {
        if (changes(node) && node->kind != Kind::argument) {
            is_plain = is_plain && node->kind == Kind::elementwise;
            sweeps_the_field =
                sweeps_the_field || (node->kind != Kind::update && node->size > points / 4);
        }
    }
    return sweeps_the_field && !is_plain;
}

}  // namespace

std::optional<FieldStep> as_fields(const TracedStep& step) {
    std::vector<Cut> cuts;
    std::size_t count = 0;
    for (const auto& carried : step.carried) {
        cuts.push_back(cut_of(*carried.next));
        count += cuts.back().count();
    }
    const std::optional<Shape> field = count <= most_fields ? field_for(cuts) : std::nullopt;
    Changing changing(step);
    if (!field || !could_gain(step, changing, element_count(*field))) {
        return std::nullopt;
    }

    StepWidener widener(*field, changing);
    TracedStep result{step.first_serial, {}, step.arguments};
    for (std::size_t array = 0; array < cuts.size(); ++array) {
        const NodePtr& placeholder = step.carried[array].placeholder;
        Nodes fields;
        for (std::int64_t number = 0; number < cuts[array].count(); ++number) {
            NodePtr first =
                update(integer_constant(placeholder->type, 0, *field), cuts[array].in(*field),
                       view(placeholder->operands[0], cuts[array].component(number)));
            fields.push_back(make_node(Kind::placeholder, first->type, *field, {first}));
            fields.back()->open = true;
            changing.add(fields.back());
            result.carried.push_back({fields.back()});
        }
        widener.definitions[placeholder] = cuts[array].joined(fields);
    }
    auto carried = result.carried.begin();
    for (std::size_t array = 0; array < cuts.size(); ++array) {
        for (std::int64_t number = 0; number < cuts[array].count(); ++number, ++carried) {
            // The padding of a smaller array keeps its zeros, so that it breeds no slow numbers.
            const NodePtr next =
                widener.widen(update(carried->placeholder, cuts[array].in(*field),
                                     view(step.carried[array].next, cuts[array].component(number))),
                              widener.whole());
            if (!next) {
                return std::nullopt;
            }
            carried->next = broadcast(next, *field);
        }
    }
    return FieldStep{std::move(result), [cuts](const Nodes& fields) {
                         Nodes arrays;
                         std::span<const NodePtr> rest = fields;
                         for (const Cut& cut : cuts) {
                             arrays.push_back(cut.joined(rest.first(cut.count())));
                             rest = rest.subspan(cut.count());
                         }
                         return arrays;
                     }};
}

}  // namespace gantry::graph
