// Runs a program's Python on the host. Work on arrays only adds to the graph.
#pragma once

#include <map>

#include "lang/interpreter/foreign.hpp"
#include "lang/interpreter/liveness.hpp"
#include "lang/values/session.hpp"
#include "lang/values/trace.hpp"

namespace gantry::lang {

using NamedValues = std::map<std::string, Value>;

class Interpreter {
public:
    // All must outlive it, as must this thread's session.
    Interpreter(const Module& module, const Liveness& liveness, const ForeignFunctions& foreign);
    Interpreter(const Interpreter&) = delete;
    Interpreter& operator=(const Interpreter&) = delete;
    ~Interpreter();

    // Runs the program with these variables set, and gives the last values of `outputs`.
    NamedValues run(NamedValues given, const std::vector<std::string>& outputs);

private:
    class Function;
    class LoopRunner;
    class OnHost;
    class Unmasker;

    enum class Flow { onward, leave_loop, next_step, leave_function };

    // variables.cpp
    Variable& variable(NameId name) { return *places_[name]; }
    [[nodiscard]] bool is_local(NameId name) const { return places_[name] != &globals_[name]; }
    // A variable that is set, or else a built-in; null if there is neither.
    const Value* find(NameId name);
    Value read(const tree::Expression& expression, NameId name);
    // Without a copy if it is a variable that stays set; otherwise it is put in `holder`.
    const Value& borrow(const tree::Expression& expression, Value& holder);
    void drop(const Names& names);
    // In a loop on the host, letting go of variables early would gain nothing.
    [[nodiscard]] bool drops_variables() const {
        return !session_.works_on_host() || outermost_loop_ == nullptr;
    }
    void assign(const tree::Expression& target, Value value);

    // expressions.cpp
    Value evaluate(const tree::Expression& expression);
    Values evaluate_items(std::span<const tree::Expression> items);
    bool holds(const tree::Expression& condition);
    template <typename Form>
    Value value_of(const Form& form, const tree::Expression& whole);

    // statements.cpp
    Flow execute(const tree::Block& block);
    template <typename Form>
    Flow perform(const Form& form, const tree::Statement& whole);

    // masked.cpp. False, with nothing done, if the statement has another form.
    bool assign_through_mask(const tree::Expression& target, std::optional<BinaryOperator> op,
                             const tree::Expression& value);

    // loops.cpp
    bool is_unrolled(const Liveness::Loop& loop, std::int64_t length);
    Flow run_for(const tree::For& loop, const tree::Statement& whole);
    Flow run_while(const tree::While& loop, const tree::Statement& whole);

    // function.cpp
    Value define(const tree::Def& def);

    const Module& module_;
    const Liveness& liveness_;
    const ForeignFunctions& foreign_;
    Session& session_;
    // These three are by NameId.
    std::vector<Variable> globals_;
    std::vector<Variable> builtins_;  // As they are met.
    std::vector<Variable*> places_;   // A local of the running function, or else the global.
    Function* running_ = nullptr;
    Value returned_;
    std::unique_ptr<OnHost> on_host_;
    const LoopRunner* outermost_loop_ = nullptr;
    std::unordered_map<const Liveness::Loop*, std::int64_t> unrolled_lengths_;
    std::int64_t steps_run_ = 0;  // Of all loops; a long fold counts for fewer than it has.
    std::int64_t steps_to_report_ = 0;
    bool keeps_values_ = false;  // Even at their last reads.
};

}  // namespace gantry::lang
