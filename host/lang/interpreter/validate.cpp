#include "lang/interpreter/validate.hpp"

#include <map>

#include "base/nearest.hpp"
#include "lang/interpreter/liveness.hpp"
#include "lang/interpreter/visit.hpp"
#include "lang/library/library.hpp"

namespace gantry::lang {
namespace {

class Validator {
public:
    Validator(const Module& module, const std::set<std::string>& given)
        : module_(module), defined_(given) {
        NameSet assigned;
        note_bindings(module.body, assigned, true);
        for (NameId name = 0; name < std::ssize(module.names); ++name) {
            if (assigned.contains(name) || given.contains(module.names[name])) {
                fixed_.erase(name);
            } else if (auto builtin = library::builtin(module.names[name])) {
                fixed_.emplace(name, std::move(*builtin));
            }
        }
    }

    void check(const tree::Block& block, const NameSet& locals) const {
        for_each_statement(block, [&](const tree::Statement& statement) {
            for_each_evaluated(statement, [&](const tree::Expression& part) {
                at(part.place, [&] { check(part, locals); });
            });
            if (const auto* def = std::get_if<tree::Def>(&statement.form)) {
                check(def->body, locals_of(*def));
            }
        });
    }

    void check_output(const std::string& name) const {
        if (!defined_.contains(name)) {
            refuse(module_.source.name, ": the output '", name, "' is never set by the program",
                   hint(name));
        }
    }

private:
    void at(Place place, const std::function<void()>& action) const try {
        action();
    } catch (const Error& error) {
        throw PlacedError(error.fault(), module_.source, place, error.what());
    }

    void note_bindings(const tree::Block& block, NameSet& assigned, bool is_top_level) {
        for_each_statement(block, [&](const tree::Statement& statement) {
            const auto* import = std::get_if<tree::Import>(&statement.form);
            for_each_bound(statement, [&](NameId name) {
                if (is_top_level) {
                    defined_.insert(module_.names[name]);
                }
                if (import == nullptr || !is_top_level) {
                    assigned.insert(name);
                }
            });
            if (import != nullptr) {
                at(statement.place,
                   [&] { fixed_.insert_or_assign(import->name, library::imported(import->path)); });
            } else if (const auto* def = std::get_if<tree::Def>(&statement.form)) {
                note_bindings(def->body, assigned, false);
            }
        });
    }

    void check(const tree::Expression& part, const NameSet& locals) const {
        if (const auto* name = std::get_if<tree::Name>(&part.form)) {
            const std::string& spelled = module_.names[name->id];
            if (!locals.contains(name->id) && !defined_.contains(spelled) &&
                !library::builtin(spelled)) {
                refuse(library::unknown_name_problem(spelled), hint(spelled));
            }
        } else if (std::holds_alternative<tree::Attribute>(part.form)) {
            fixed_value(part, locals);
        }
    }

    // The value of a name such as `np` or `np.fft`, if it cannot change.
    std::optional<Value> fixed_value(const tree::Expression& part, const NameSet& locals) const {
        if (const auto* name = std::get_if<tree::Name>(&part.form)) {
            const auto found = fixed_.find(name->id);
            if (found != fixed_.end() && !locals.contains(name->id)) {
                return found->second;
            }
        } else if (const auto* attribute = std::get_if<tree::Attribute>(&part.form)) {
            const auto object = fixed_value(*attribute->object, locals);
            if (object && object->is<ObjectPtr>()) {
                return library::attribute(*object, attribute->name);
            }
        }
        return std::nullopt;
    }

    [[nodiscard]] std::string hint(const std::string& name) const {
        const std::string_view nearest = nearest_word(name, {defined_.begin(), defined_.end()});
        return nearest.empty() ? "" : text("; did you mean '", nearest, "'?");
    }

    const Module& module_;
    std::set<std::string> defined_;  // At the top level.
    std::map<NameId, Value> fixed_;
};

}  // namespace

void validate(const Module& module, const std::set<std::string>& given,
              const std::vector<std::string>& outputs) {
    const Validator validator(module, given);
    validator.check(module.body, {});
    for (const std::string& output : outputs) {
        validator.check_output(output);
    }
}

}  // namespace gantry::lang
