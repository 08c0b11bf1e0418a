#include "generator/quick_rounding.hpp"

#include <cmath>
#include <optional>

#include "gantry/evaluate.h"
#include "generator/operations.hpp"

namespace gantry::generator {
namespace {

std::optional<double> fixed_value(const Function& function, Id id) {
    const gantry_instruction& instruction = function.kernel.instructions[id];
    if (instruction.op == GANTRY_OP_CONSTANT && is_fixed(instruction.first)) {
        return gantry_to_double(instruction.type, instruction.first.value);
    }
    return std::nullopt;
}

// Patterns of the operands.
struct Recipe {
    const char* value;
    const char* is_ordinary;  // So that no step of it overflows or underflows.
};

Recipe recipe_for(const Function& function, const gantry_instruction& instruction) {
    if (instruction.type == GANTRY_FLOAT64) {
        return {"fma(fma(-$1, $0 * (1 / $1), $0), 1 / $1, $0 * (1 / $1))",
                "within($0, 1e-150, 1e150) & within($1, 1e-100, 1e100)"};
    }
    if (instruction.op == GANTRY_OP_SQRT) {
        return {"quick_root($0)", "(f32_to_bits($0) - 0x0d000000u <= 0x727fffffu)"};
    }
    if (fixed_value(function, instruction.a) == 1.0) {
        return {"quick_inverse($1)", "within($1, 1e-30f, 1e30f)"};
    }
    return {"quick_quotient($0, $1)", "within($0, 1e-22f, 1e22f) & within($1, 1e-15f, 1e15f)"};
}

}  // namespace

bool has_quick_rounding(const Function& function, const gantry_instruction& instruction) {
    if (gantry_type_is_float(instruction.type) == 0 || !has_ptx(function.target) ||
        function.fast_math()) {
        return false;
    }
    if (instruction.op != GANTRY_OP_DIVIDE) {
        return instruction.op == GANTRY_OP_SQRT && instruction.type == GANTRY_FLOAT32;
    }
    // The float64 recipe starts from an exact inverse, which pays only if all points share it.
    if (instruction.type == GANTRY_FLOAT64 &&
        function.kernel.instructions[instruction.b].varies != 0) {
        return false;
    }
    // The compiler turns division by a power of two into a product.
    int exponent = 0;
    return std::frexp(fixed_value(function, instruction.b).value_or(0), &exponent) != 0.5;
}

std::vector<std::string> round_quickly(Function& function, const gantry_instruction& instruction,
                                       const std::vector<std::vector<std::string>>& operands) {
    const Recipe recipe = recipe_for(function, instruction);
    std::vector<std::string> values;
    std::vector<std::string> checks;
    for (const std::vector<std::string>& each : operands) {
        values.push_back(
            function.variable(instruction.type, fill(recipe.value, each.front(), each.back())));
        checks.push_back(fill(recipe.is_ordinary, each.front(), each.back()));
    }
    function.open("if (!($0))", join(checks, " & "));
    for (size_t at = 0; at < values.size(); ++at) {
        function.line(
            "$0 = $1;", values[at],
            operation(function, instruction.op, instruction.type, instruction.type, operands[at]));
    }
    function.close();
    return values;
}

}  // namespace gantry::generator
