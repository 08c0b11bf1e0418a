// A kernel's "grid", "block" or "shared_bytes": an integer, or an expression over its arguments.
#pragma once

#include "custom/call.hpp"
#include "lang/syntax/tree.hpp"

namespace gantry::custom {

class Formula {
public:
    // Refuses bad syntax, and names that are not in `signature`.
    Formula(const JsonNode& node, const Signature& signature);

    // Refuses a result outside [least, most].
    [[nodiscard]] std::int64_t value(const Call& call, std::int64_t least, std::int64_t most) const;

private:
    std::string place_;
    lang::Module module_;
};

}  // namespace gantry::custom
