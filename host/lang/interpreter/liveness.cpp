#include "lang/interpreter/liveness.hpp"

#include <algorithm>
#include <boost/dynamic_bitset.hpp>
#include <map>
#include <ranges>
#include <utility>

#include "lang/interpreter/visit.hpp"

namespace gantry::lang {
namespace {

NameSet operator|(NameSet a, const NameSet& b) {
    a.insert(b.begin(), b.end());
    return a;
}

// A bit for each of the program's names, since these sets may be large and are often copied.
using Live = boost::dynamic_bitset<>;

Live operator|(Live live, const NameSet& names) {
    for (const NameId name : names) {
        live.set(name);
    }
    return live;
}

Live operator-(Live live, const NameSet& names) {
    for (const NameId name : names) {
        live.reset(name);
    }
    return live;
}

NameSet read_by(const tree::Statement& statement) {
    NameSet names;
    for_each_evaluated(statement, [&](const tree::Expression& part) {
        if (const auto* name = std::get_if<tree::Name>(&part.form)) {
            names.insert(name->id);
        }
    });
    return names;
}

NameSet bound_by(const tree::Statement& statement) {
    NameSet names;
    for_each_bound(statement, [&](NameId name) { names.insert(name); });
    return names;
}

NameSet gathered(const tree::Block& block, NameSet (*names_of)(const tree::Statement&)) {
    NameSet names;
    for_each_statement(block,
                       [&](const tree::Statement& statement) { names.merge(names_of(statement)); });
    return names;
}

// As `i, a[i] = ...` does.
bool may_read_what_it_binds(const tree::Statement& statement) {
    const auto* assign = std::get_if<tree::Assign>(&statement.form);
    return assign != nullptr && (assign->targets.size() > 1 ||
                                 std::holds_alternative<tree::Tuple>(assign->targets[0].form));
}

// One function's body, or the top level, from its end to its start.
class Scope {
public:
    // The names in `exempt` are never let go of.
    Scope(Liveness& result, NameSet exempt) : result_(result), exempt_(std::move(exempt)) {}

    // Gives the names that are live as the block starts. `held` may have values then.
    Live block(const tree::Block& block, Live live, const NameSet& held) {
        for (const tree::Statement& statement : std::views::reverse(block)) {
            step_back(statement, live);
        }
        if (recording_) {
            result_.dead_on_entry[&block] = dead(held, live);
        }
        return live;
    }

private:
    struct Exits {
        Live after_break, after_continue;
    };

    [[nodiscard]] Names dead(const NameSet& held, const Live& live) const {
        Names names;
        std::ranges::copy_if(held, std::back_inserter(names), [&](NameId name) {
            return !live.test(name) && !exempt_.contains(name);
        });
        return names;
    }

    void note_dead_after(const tree::Statement& statement, const NameSet& held, const Live& live) {
        if (Names names = recording_ ? dead(held, live) : Names{}; !names.empty()) {
            result_.dead_after[&statement] = std::move(names);
        }
    }

    // A value that is read once in a statement, and is not needed after it, is handed over.
    void note_last_reads(const tree::Statement& statement, const Live& live) {
        if (!recording_) {
            return;
        }
        std::multimap<NameId, const tree::Expression*> reads;
        for_each_evaluated(statement, [&](const tree::Expression& part) {
            if (const auto* name = std::get_if<tree::Name>(&part.form)) {
                reads.emplace(name->id, &part);
            }
        });
        for (const auto& [name, part] : reads) {
            if (reads.count(name) == 1 && !live.test(name) && !exempt_.contains(name)) {
                result_.last_reads.insert(part);
            }
        }
    }

    void step_back(const tree::Statement& statement, Live& live) {
        const NameSet read = read_by(statement);
        if (const auto* branch = std::get_if<tree::If>(&statement.form)) {
            const NameSet held =
                read | gathered(branch->body, read_by) | gathered(branch->otherwise, read_by) |
                gathered(branch->body, bound_by) | gathered(branch->otherwise, bound_by);
            live = block(branch->body, live, held) | block(branch->otherwise, live, held);
            note_last_reads(statement, live);
        } else if (const auto* for_loop = std::get_if<tree::For>(&statement.form)) {
            live = loop(statement, for_loop->body, live);
        } else if (const auto* while_loop = std::get_if<tree::While>(&statement.form)) {
            live = loop(statement, while_loop->body, live);
        } else if (std::holds_alternative<tree::Break>(statement.form)) {
            live = exits_.back().after_break;
        } else if (std::holds_alternative<tree::Continue>(statement.form)) {
            live = exits_.back().after_continue;
        } else {
            if (std::holds_alternative<tree::Return>(statement.form)) {
                live.reset();
            }
            const NameSet bound = bound_by(statement);
            note_dead_after(statement, read | bound, live);
            live = std::move(live) - bound;
            if (!may_read_what_it_binds(statement)) {
                note_last_reads(statement, live);
            }
        }
        live = std::move(live) | read;
    }

    // Gives the names that are live between steps.
    Live loop(const tree::Statement& statement, const tree::Block& body, const Live& after) {
        const auto* for_loop = std::get_if<tree::For>(&statement.form);
        const NameSet targets = bound_by(statement);
        const bool has_plain_target =
            for_loop != nullptr && std::holds_alternative<tree::Name>(for_loop->target.form);
        const NameSet read_each_step = has_plain_target ? NameSet{} : read_by(statement);
        const NameSet bound = targets | gathered(body, bound_by);
        const NameSet held = bound | read_by(statement) | gathered(body, read_by);
        const auto through_body = [&](const Live& between) {
            exits_.push_back({after, between});
            Live live = block(body, between, held);
            exits_.pop_back();
            return live;
        };

        // What a step reads before it binds it does not depend on later steps, so one pass finds
        // it.
        const bool recording = std::exchange(recording_, false);
        const Live between = after | read_each_step | (through_body(after) - targets);
        recording_ = recording;
        if (recording_) {
            const Live in_body = through_body(between);
            if (for_loop == nullptr) {
                note_last_reads(statement, in_body | after);
            }
            result_.loops[&statement] = {{bound.begin(), bound.end()},
                                         dead(held, between),
                                         !has_plain_target || dead(targets, in_body).empty()};
            note_dead_after(statement, held, after);
        }
        return between;
    }

    Liveness& result_;
    NameSet exempt_;
    std::vector<Exits> exits_;
    bool recording_ = true;
};

}  // namespace

NameSet locals_of(const tree::Def& def) {
    NameSet names = gathered(def.body, bound_by);
    for (const auto& parameter : def.parameters) {
        names.insert(parameter.name);
    }
    return names;
}

Liveness::Liveness(const Module& module, const NameSet& kept) {
    const Live none(module.names.size());
    NameSet read_by_functions;
    for_each_statement(module.body, [&](const tree::Statement& statement) {
        if (const auto* def = std::get_if<tree::Def>(&statement.form)) {
            const NameSet own = locals_of(*def);
            NameSet globals = gathered(def->body, read_by);
            std::erase_if(globals, [&](NameId name) { return own.contains(name); });
            Scope(*this, globals).block(def->body, none, own);
            read_by_functions = std::move(read_by_functions) | globals;
        }
    });
    NameSet all;
    for (NameId name = 0; name < std::ssize(module.names); ++name) {
        all.insert(name);
    }
    Scope(*this, read_by_functions).block(module.body, none | kept, all);
}

}  // namespace gantry::lang
