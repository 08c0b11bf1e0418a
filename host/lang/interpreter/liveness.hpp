// Finds where each variable's value is last needed. The interpreter lets go of it there, so that
// an array that only feeds others is never stored, and so that its memory can be written over.
#pragma once

#include <set>
#include <unordered_map>
#include <unordered_set>

#include "lang/syntax/tree.hpp"

namespace gantry::lang {

using NameSet = std::set<NameId>;
using Names = std::vector<NameId>;

// The parameters of a function and the names that it binds.
NameSet locals_of(const tree::Def& def);

struct Liveness {
    struct Loop {
        Names bound;  // Anywhere in it.
        Names dead_between_steps;
        bool uses_items = true;  // False for a `for` whose variable is never read.
    };

    // `kept` are needed after the program ends.
    Liveness(const Module& module, const NameSet& kept);

    std::unordered_map<const tree::Statement*, Names> dead_after;
    std::unordered_map<const tree::Block*, Names> dead_on_entry;
    std::unordered_map<const tree::Statement*, Loop> loops;
    std::unordered_set<const tree::Expression*> last_reads;
};

}  // namespace gantry::lang
